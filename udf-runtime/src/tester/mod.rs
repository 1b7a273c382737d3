//! Checks that each function's answer depends only on the logical values of its arguments.
//!
//! Hosts slice arrays, leave junk under nulls, choose encodings and batch sizes, and split an aggregate's rows as they
//! please. The tester does all of that to seeded inputs, and reports a small input on which two answers differ.
//!
//! ```standalone_crate
//! use udf_runtime::prelude::*;
//!
//! /// The text after the first `@`, as in `domain('ann@example.org')`.
//! #[udf]
//! fn domain(address: &str) -> Option<&str> {
//!     Some(address.split_once('@')?.1)
//! }
//!
//! udf_runtime::tester::check();
//! ```

mod aggregate_laws;
mod calls;
mod compare;
mod encode;
mod example;
mod generate;
#[cfg(all(test, feature = "arrow-kernels"))]
mod kernels_fuzz;
mod laws;
mod report;
mod samples;
mod search;
mod shrink;
mod subject;
mod trial;
mod watch;

use example::Example;
pub use report::{Finding, Report, Verdict};
#[doc(hidden)]
pub use samples::{Case, Sample};
use watch::Watch;

use crate::error::Error;
use crate::registry::{Function, Registry};
use crate::resolve::Argument;

/// Tests every linked function, for use in a `#[test]`.
///
/// # Panics
/// With the report, if a function fails or cannot be exercised.
#[track_caller]
pub fn check() {
    match Registry::linked() {
        Ok(registry) => Tester::new(&registry).check(),
        Err(error) => panic!("{error}"),
    }
}

/// A test of a registry's functions, with its settings. The same settings always give the same inputs.
#[derive(Clone, Debug)]
#[must_use]
pub struct Tester<'a> {
    registry: &'a Registry,
    seed: u64,
    rounds: usize,
    examples: Vec<String>,
    settings: Vec<(String, Setting)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Setting {
    Only,
    Skip,
    OnlyExamples,
    Ordered,
    Tolerance(f64),
}

/// The settings as they bear on one function.
#[derive(Default)]
struct Plan {
    rounds: usize,
    examples: Vec<Example>,
    has_only_examples: bool,
    is_ordered: bool,
    tolerance: Option<f64>,
}

impl<'a> Tester<'a> {
    /// A test of every function of `registry`.
    pub fn new(registry: &'a Registry) -> Self {
        Self { registry, seed: 0, rounds: 24, examples: Vec::new(), settings: Vec::new() }
    }

    /// Chooses other inputs. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets how many batches of random rows each overload gets. The default is 24.
    pub fn rounds(self, rounds: usize) -> Self {
        Self { rounds, ..self }
    }

    /// Tests this function, and any other named so, and not the rest.
    pub fn only(self, name: &str) -> Self {
        self.with(name, Setting::Only)
    }

    /// Passes over this function, as `check(skip)` in its source does unless [`only`](Self::only) names it.
    pub fn skip(self, name: &str) -> Self {
        self.with(name, Setting::Skip)
    }

    /// Adds a call of literals, such as `matches('abc', '^a')`, for constants that `new` accepts and realistic rows.
    ///
    /// A call in backticks in a function's help text does the same.
    pub fn example(mut self, call: &str) -> Self {
        self.examples.push(call.to_owned());
        self
    }

    /// Gives this function only its examples and nulls, where other arguments could take too much time or memory.
    pub fn only_examples(self, name: &str) -> Self {
        self.with(name, Setting::OnlyExamples)
    }

    /// Lets this aggregate's result depend on the order of its rows, though its source does not say `ordered`.
    pub fn ordered(self, name: &str) -> Self {
        self.with(name, Setting::Ordered)
    }

    /// Lets numbers of any type in this function's results differ by a fraction, such as 0.05 for a sketch.
    pub fn tolerance(self, name: &str, fraction: f64) -> Self {
        self.with(name, Setting::Tolerance(fraction))
    }

    fn with(mut self, name: &str, setting: Setting) -> Self {
        self.settings.push((name.to_owned(), setting));
        self
    }

    /// Runs the test.
    ///
    /// # Errors
    /// The registry is empty, a setting is out of range or names no function, or an example is malformed or refused.
    pub fn run(&self) -> Result<Report, Error> {
        let mut findings = Vec::new();
        self.for_each_overload(|function, position, plan, watch| {
            findings.push(match plan {
                Some(plan) => search::test(function, position, plan, self.seed, watch),
                None => {
                    Finding { function: function.clone(), position, verdict: Verdict::Skipped, details: Vec::new() }
                }
            });
        })?;
        Ok(Report { findings, seed: self.seed })
    }

    /// For the `udf` command: each function that would be tested, with a few of its calls whose types `is_wanted`.
    #[doc(hidden)]
    pub fn samples(&self, is_wanted: &dyn Fn(&[Argument]) -> bool) -> Result<Vec<(Function, Vec<Sample>)>, Error> {
        let mut all: Vec<(Function, Vec<Sample>)> = Vec::new();
        self.for_each_overload(|function, position, plan, watch| {
            all.extend((position == 0).then(|| (function.clone(), Vec::new())));
            if let (Some(plan), Some((_, samples))) = (plan, all.last_mut()) {
                samples.extend(samples::draw(function, position, plan, (self.seed, watch), is_wanted));
            }
        })?;
        Ok(all)
    }

    /// An overload that is to be passed over has no plan.
    fn for_each_overload(&self, mut visit: impl FnMut(&Function, usize, Option<&Plan>, &Watch)) -> Result<(), Error> {
        if self.registry.functions().len() == 0 {
            return Err(Error::planning("there is no function to test"));
        }
        if self.rounds == 0 {
            return Err(Error::planning("the tester needs at least one round"));
        }
        let settings = self.settings.iter().map(|(name, setting)| match setting {
            Setting::Tolerance(fraction) if !(0.0..1.0).contains(fraction) => {
                Err(Error::planning(format!("the tolerance of {name} must be at least 0 and below 1, not {fraction}")))
            }
            _ => match self.registry.function(name)? {
                derived if derived.is_derived() => Err(Error::planning(format!(
                    "{derived} is tested with the aggregate that it comes from; name that"
                ))),
                function => Ok((function, *setting)),
            },
        });
        let settings: Vec<_> = settings.collect::<Result<_, _>>()?;
        let examples = self.examples.iter().map(|call| Example::given(call, self.registry));
        let examples: Vec<_> = examples.collect::<Result<_, _>>()?;
        let has_only = settings.iter().any(|(_, setting)| *setting == Setting::Only);

        watch::for_stalls(|watch| {
            for function in self.registry.functions() {
                let own: Vec<Setting> = belonging(&settings, function).collect();
                if has_only && !own.contains(&Setting::Only) {
                    continue;
                }
                let examples = belonging(&examples, function).chain(Example::documented(function));
                let mut plan = Plan {
                    rounds: self.rounds,
                    examples: examples.flat_map(Example::with_defaults).collect(),
                    has_only_examples: own.contains(&Setting::OnlyExamples),
                    is_ordered: own.contains(&Setting::Ordered) || function.is_ordered(),
                    tolerance: None,
                };
                let tolerance = own.iter().rev().find_map(|setting| match setting {
                    Setting::Tolerance(fraction) => Some(*fraction),
                    _ => None,
                });
                for (position, overload) in function.overloads().iter().enumerate() {
                    plan.tolerance = tolerance.or(overload.properties().tolerance);
                    let is_skipped = own.contains(&Setting::Skip) || (overload.properties().is_unchecked && !has_only);
                    visit(function, position, (!is_skipped).then_some(&plan), watch);
                }
            }
        });
        Ok(())
    }

    /// Runs the test, for use in a `#[test]`.
    ///
    /// # Panics
    /// With the report, if a function fails or cannot be exercised; or where [`run`](Self::run) gives an error.
    #[track_caller]
    pub fn check(&self) {
        match self.run() {
            Ok(report) => assert!(report.passed(), "\n{report}"),
            Err(error) => panic!("{error}"),
        }
    }
}

/// What was said of a function or of its `try_` form.
fn belonging<T: Clone>(items: &[(&Function, T)], function: &Function) -> impl Iterator<Item = T> {
    let is_same = move |other: &Function| (other.namespace(), other.name()) == (function.namespace(), function.name());
    items.iter().filter(move |(other, _)| is_same(other)).map(|(_, item)| item.clone())
}
