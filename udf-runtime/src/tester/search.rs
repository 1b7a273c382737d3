//! Looks for a fault in one overload.

use fastrand::Rng;
use udf_schema::Type;

use super::calls::{Calls, grows_with_a_number};
use super::generate::Reach;
use super::shrink::shrink;
use super::subject::{Row, Subject, spelled};
use super::trial::{Fault, Law, Trial, shown};
use super::watch::{Watch, hushed};
use super::{Finding, Plan, Verdict, laws};
use crate::error::ErrorKind;
use crate::registry::{Function, Overload};
use crate::resolve::Argument;

/// The rounds that one call gets before another is drawn.
pub(super) const REACHES: [Reach; 3] = [Reach::Small, Reach::Medium, Reach::Extreme];
/// Most random calls of a fussy function are refused, and most rows of an untyped one.
const MOST_REFUSED_CALLS: usize = 300;
const MOST_BARREN_ROUNDS: usize = 90;
/// A law makes its own random choices, so a smaller input gets several chances to break it.
const SHRINKING_SEEDS: u64 = 12;

/// The lines that show a failure.
type Failure = Vec<String>;

pub(super) fn test(function: &Function, position: usize, plan: &Plan, seed: u64, watch: &Watch) -> Finding {
    let overload = &function.overloads()[position];
    let rng = seeded(function, overload, seed);
    let calls = Calls::new(function, overload, plan);
    let mut search = Search { plan, watch, calls, rng, tally: Tally::default() };
    let (verdict, details) = match search.run() {
        Err(failure) => (Verdict::Failed, failure),
        Ok(()) if search.tally.fruitful_rounds > 0 => (Verdict::Passed, Vec::new()),
        Ok(()) => (Verdict::NotExercised, search.tally.reasons(function.name())),
    };
    Finding { function: function.clone(), position, verdict, details }
}

/// An overload's inputs do not depend on which others are tested.
pub(super) fn seeded(function: &Function, overload: &Overload, seed: u64) -> Rng {
    let name = format!("{}({})", function.name(), overload.signature());
    Rng::with_seed(name.bytes().fold(seed, |seed, byte| Rng::with_seed(seed ^ u64::from(byte)).u64(..)))
}

#[derive(Default)]
struct Tally {
    fruitful_rounds: usize,
    barren_rounds: usize,
    refused_calls: usize,
    call_error: Option<String>,
    row_error: Option<String>,
}

impl Tally {
    fn reasons(self, name: &str) -> Vec<String> {
        let (reason, error) = match (self.barren_rounds, self.refused_calls) {
            (0, 0) => ("it is to be tested on only its examples, and has none", None),
            (0, _) => ("no call that was tried could be bound", self.call_error),
            _ => ("every row that was tried gave null, no rows or an error", self.row_error),
        };
        let advice = format!("show a call of literals that works, as `{name}(..)` in its help text or as an example");
        [reason.to_owned()].into_iter().chain(error.map(|error| format!("such as: {error}"))).chain([advice]).collect()
    }
}

struct Search<'a> {
    plan: &'a Plan,
    watch: &'a Watch,
    calls: Calls<'a>,
    rng: Rng,
    tally: Tally,
}

impl Search<'_> {
    fn run(&mut self) -> Result<(), Failure> {
        let examples = self.calls.of_examples();
        for (arguments, row) in &examples {
            self.test_call(arguments.clone(), Some(row))?;
        }
        if self.calls.has_constants() && !self.plan.has_only_examples {
            // Binding is cheap beside running, so `new` sees more constants than the rounds have time for.
            for _ in 0..self.plan.rounds {
                let arguments = self.calls.random(&mut self.rng, false);
                self.bind(arguments)?;
            }
        }
        let (rounds, patience) = (self.plan.rounds, self.plan.rounds.div_ceil(24));
        while self.tally.fruitful_rounds < rounds
            && self.tally.barren_rounds < MOST_BARREN_ROUNDS.saturating_mul(patience)
            && self.tally.refused_calls < MOST_REFUSED_CALLS.saturating_mul(patience)
        {
            let arguments = match self.rng.choice(&examples) {
                Some((arguments, _)) if self.plan.has_only_examples => arguments.clone(),
                None if self.plan.has_only_examples => break,
                _ => {
                    // Only in the later rounds, so that a fault is shown on the plainest types.
                    let is_narrowed = self.tally.fruitful_rounds > rounds / 2 && self.rng.bool();
                    self.calls.random(&mut self.rng, is_narrowed)
                }
            };
            self.test_call(arguments, None)?;
        }
        Ok(())
    }

    fn bind(&mut self, arguments: Vec<Argument>) -> Result<Option<Subject>, Failure> {
        if let Ok(Some(call)) = self.calls.resolve(&arguments) {
            self.watch.starting(spelled(&call, &arguments));
            match Subject::new(call, arguments) {
                Ok(subject) => return Ok(Some(subject)),
                Err(error) if error.kind() == ErrorKind::Panic => {
                    let violation = "binding it panics; to refuse a call, return an error";
                    return Err([violation.to_owned()].into_iter().chain(Fault::from(error).0).collect());
                }
                Err(error) => {
                    self.calls.learn_from(&error.to_string());
                    self.tally.call_error.get_or_insert_with(|| error.to_string());
                }
            }
        }
        self.tally.refused_calls += 1;
        Ok(None)
    }

    fn test_call(&mut self, arguments: Vec<Argument>, example: Option<&Row>) -> Result<(), Failure> {
        let Some(subject) = self.bind(arguments)? else { return Ok(()) };
        for reach in REACHES {
            let is_unsafe = reach == Reach::Extreme
                && (self.plan.has_only_examples || hushed(|| grows_with_a_number(&subject, &mut self.rng)));
            let mut rows = self.calls.rows(&mut self.rng, &subject, if is_unsafe { Reach::Medium } else { reach });
            rows.extend(example.cloned());
            self.test_rows(&subject, rows)?;
        }
        Ok(())
    }

    fn test_rows(&mut self, subject: &Subject, rows: Vec<Row>) -> Result<(), Failure> {
        self.watch.starting(format!("{} on {}", spelled(&subject.call, &subject.arguments), shown(&rows)));
        let trial = Trial::new(subject, self.plan, &rows);
        let trial = trial.map_err(|fault| self.failure(subject, &laws::RUNS, (rows.clone(), fault)))?;
        for law in laws::of(subject.call.function().kind()) {
            if let Err(fault) = (law.test)(&trial, &mut self.rng) {
                return Err(self.failure(subject, law, (rows.clone(), fault)));
            }
        }
        if trial.has_evidence() {
            self.tally.fruitful_rounds += 1;
        } else {
            self.tally.barren_rounds += 1;
            let error = trial.refused.first().map(|(_, error)| error.clone());
            let error = error.or_else(|| trial.expected(&trial.all()).err());
            self.tally.row_error = self.tally.row_error.take().or(error.map(|error| error.to_string()));
        }
        Ok(())
    }

    fn failure(&self, subject: &Subject, law: &'static Law, failing: (Vec<Row>, Fault)) -> Failure {
        let test = |law: &Law, rows: &[Row]| match Trial::new(subject, self.plan, rows) {
            Ok(trial) => (0..SHRINKING_SEEDS).find_map(|seed| (law.test)(&trial, &mut Rng::with_seed(seed)).err()),
            Err(fault) => (law.violation == laws::RUNS.violation).then_some(fault),
        };
        let types: Vec<&Type> = subject.types().filter(|_| !self.plan.has_only_examples).collect();
        let (law, (rows, Fault(lines))) = hushed(|| {
            // A simpler law may have held on these rows only by chance, and it would name the cause better.
            let mut simpler =
                laws::of(subject.call.function().kind()).take_while(|other| other.violation != law.violation);
            let simplest = simpler.find_map(|other| Some((other, test(other, &failing.0)?)));
            let (law, fault) = simplest.unwrap_or((law, failing.1));
            (law, shrink((failing.0, fault), &types, |rows| test(law, rows)))
        });
        let call = format!("call:     {}", spelled(&subject.call, &subject.arguments));
        [law.violation.to_owned(), call, format!("rows:     {}", shown(&rows))].into_iter().chain(lines).collect()
    }
}
