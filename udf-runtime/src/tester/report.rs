//! What the tester found.

use std::fmt;

use crate::registry::{Function, Overload};

/// A finding for each overload that was tested. It prints a line for each, with details of those that did not pass.
#[derive(Clone, Debug)]
#[must_use]
pub struct Report {
    pub(super) findings: Vec<Finding>,
    pub(super) seed: u64,
}

impl Report {
    /// Whether every overload was exercised or skipped, and none failed.
    pub fn passed(&self) -> bool {
        self.findings.iter().all(|finding| matches!(finding.verdict, Verdict::Passed | Verdict::Skipped))
    }

    /// The findings, by namespace and name.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let with = |verdict| self.findings.iter().filter(move |finding| finding.verdict == verdict);
        // Failures come last, where a terminal leaves them in view.
        let verdicts = [Verdict::Passed, Verdict::Skipped, Verdict::NotExercised, Verdict::Failed];
        verdicts.into_iter().flat_map(with).try_for_each(|finding| writeln!(f, "{finding}"))?;
        let [passed, skipped, not_exercised, failed] = verdicts.map(|verdict| with(verdict).count());
        let skipped = if skipped > 0 { format!(", {skipped} skipped") } else { String::new() };
        writeln!(f, "{passed} passed, {failed} failed, {not_exercised} not exercised{skipped} (seed {})", self.seed)
    }
}

/// How one overload fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It gave results, and they agreed.
    Passed,
    /// It panicked, or gave two answers for the same values.
    Failed,
    /// No call could be bound, or no input gave a result that was not null. It needs an example.
    NotExercised,
    /// It was not run, as its source or a setting asked.
    Skipped,
}

/// The verdict on one overload. It prints with its reasons.
#[derive(Clone, Debug)]
pub struct Finding {
    pub(super) function: Function,
    pub(super) position: usize,
    pub(super) verdict: Verdict,
    pub(super) details: Vec<String>,
}

impl Finding {
    /// The function.
    pub fn function(&self) -> &Function {
        &self.function
    }

    /// The overload.
    pub fn overload(&self) -> &Overload {
        &self.function.overloads()[self.position]
    }

    /// The verdict.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = match self.verdict {
            Verdict::Passed => "ok",
            Verdict::Failed => "FAILED",
            Verdict::NotExercised => "NOT EXERCISED",
            Verdict::Skipped => "skipped",
        };
        write!(f, "{label} {}({})", self.function, self.overload().signature())?;
        match (self.verdict, self.overload().location()) {
            (Verdict::Passed, _) if self.overload().is_volatile() => {
                f.write_str(": volatile, so run but not compared")?
            }
            (Verdict::Passed | Verdict::Skipped, _) | (_, None) => {}
            (_, Some(location)) => write!(f, " at {location}")?,
        }
        self.details.iter().flat_map(|detail| detail.lines()).try_for_each(|line| write!(f, "\n    {line}"))
    }
}
