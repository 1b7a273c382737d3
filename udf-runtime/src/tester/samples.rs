//! The tester's inputs with their answers, for running in engines.

use udf_schema::Type;

use super::Plan;
use super::calls::{Calls, grows_with_a_number};
use super::generate::Reach;
use super::search::{REACHES, seeded};
use super::subject::{BoundCall, MOST_YIELDED, Row, Subject, spelled};
use super::trial::shown;
use super::watch::{Watch, hushed};
use crate::error::Error;
use crate::registry::Function;
use crate::resolve::{Argument, Call};
use crate::value::Value;

/// One call and what it gives. It may change in any release.
#[allow(missing_docs)]
pub struct Sample {
    pub call: Call,
    /// Columns, then constants.
    pub arguments: Vec<Argument>,
    /// As in `name(chararray, '^a')`.
    pub spelled: String,
    /// The type of a result, or of a table function's row.
    pub output: Type,
    /// A table function's columns.
    pub columns: Vec<String>,
    pub cases: Vec<Case>,
    pub tolerance: Option<f64>,
}

/// One row, or an aggregate's group. A table function's answer is a bag.
#[allow(missing_docs)]
pub struct Case {
    pub rows: Vec<Row>,
    pub shown: String,
    pub answer: Result<Value<'static>, Error>,
}

const MOST_DRAWS: usize = 300;

pub(super) fn draw(
    function: &Function,
    position: usize,
    plan: &Plan,
    (seed, watch): (u64, &Watch),
    is_wanted: &dyn Fn(&[Argument]) -> bool,
) -> Vec<Sample> {
    let overload = &function.overloads()[position];
    let (mut rng, mut calls) = (seeded(function, overload, seed), Calls::new(function, overload, plan));
    // Neither has one right answer: a query can give an order only to an aggregate that is declared `ordered`.
    if overload.is_volatile() || plan.is_ordered != function.is_ordered() {
        return Vec::new();
    }
    let examples = calls.of_examples();
    // An engine takes a moment for each call, and next to none for a row.
    let (most_calls, mut samples) = (examples.len() + plan.rounds.div_ceil(12), Vec::<Sample>::new());
    let mut examples = examples.into_iter();
    for _ in 0..MOST_DRAWS {
        let (arguments, example) = match examples.next() {
            Some((arguments, row)) => (arguments, Some(row)),
            None if plan.has_only_examples || samples.len() >= most_calls => break,
            None => (calls.random(&mut rng, false), None),
        };
        let Some(call) = calls.resolve(&arguments).ok().flatten().filter(|_| is_wanted(&arguments)) else { continue };
        let name = spelled(&call, &arguments);
        let earlier = samples.iter().position(|sample| sample.spelled == name);
        if earlier.is_some() && example.is_none() {
            continue;
        }
        watch.starting(name.clone());
        let subject = match hushed(|| Subject::new(call, arguments)) {
            Ok(subject) => subject,
            Err(error) => {
                calls.learn_from(&error.to_string());
                continue;
            }
        };
        let is_unsafe = plan.has_only_examples || hushed(|| grows_with_a_number(&subject, &mut rng));
        let reaches = REACHES.into_iter().cycle().take(plan.rounds.div_ceil(4));
        let reaches = reaches.map(|reach| if is_unsafe && reach == Reach::Extreme { Reach::Medium } else { reach });
        let batches = reaches.map(|reach| calls.rows(&mut rng, &subject, reach)).chain(example.map(|row| vec![row]));
        let cases: Vec<Case> = batches.flat_map(|rows| cases(&subject, rows, watch)).collect();
        if !cases.iter().any(|case| case.answer.as_ref().is_ok_and(|answer| !answer.is_null())) {
            continue;
        }
        if let Some(earlier) = earlier {
            samples[earlier].cases.extend(cases);
            continue;
        }
        let Subject { call, arguments, bound, .. } = subject;
        let columns = match &bound {
            BoundCall::Table(table) => table.columns().iter().map(|column| column.name().clone()).collect(),
            _ => Vec::new(),
        };
        let (output, tolerance) = (bound.output().clone(), plan.tolerance);
        samples.push(Sample { call, arguments, spelled: name, output, columns, cases, tolerance });
    }
    samples
}

/// An aggregate also gets the shorter groups, so that a difference shows on few rows.
fn cases(subject: &Subject, rows: Vec<Row>, watch: &Watch) -> Vec<Case> {
    let groups: Vec<&[Row]> = match subject.bound {
        BoundCall::Aggregate(_) => {
            [1, 2, 3].into_iter().filter_map(|count| rows.get(..count)).chain([&rows[..]]).collect()
        }
        _ => rows.chunks(1).collect(),
    };
    let case = |group: &[Row]| {
        watch.starting(format!("{} on {}", spelled(&subject.call, &subject.arguments), shown(group)));
        let answer = hushed(|| subject.run_plain(&Vec::from_iter(group))).map(|mut answers| answers.remove(0));
        // It may never end.
        let is_cut_short = matches!((&subject.bound, &answer), (BoundCall::Table(_), Ok(Value::Bag(rows))) if rows.len() == MOST_YIELDED);
        (!is_cut_short).then(|| Case { rows: group.to_vec(), shown: shown(group), answer })
    };
    groups.into_iter().filter(|group| !group.is_empty()).filter_map(case).collect()
}
