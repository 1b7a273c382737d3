//! A few rows, what the function makes of them in the plainest way, and how other ways are held to that.

use fastrand::Rng;
use udf_schema::Type;

use super::Plan;
use super::compare::Closeness;
use super::subject::{BoundCall, MOST_YIELDED, Row, Subject};
use crate::contract::Groups;
use crate::error::{Error, ErrorKind};
use crate::value::{Value, abridged};

/// Something that must hold of every function.
pub(super) struct Law {
    /// What it means when it does not.
    pub(super) violation: &'static str,
    pub(super) test: fn(&Trial<'_>, &mut Rng) -> Result<(), Fault>,
}

/// The lines that show a violation.
pub(super) struct Fault(pub(super) Vec<String>);

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(vec![format!("got:      {error}")])
    }
}

/// Positions among a trial's rows, in any order and with repeats.
pub(super) type Picks<'a> = &'a [usize];

pub(super) type Outcome = Result<Vec<Value<'static>>, Error>;

pub(super) struct Trial<'a> {
    pub(super) subject: &'a Subject,
    pub(super) plan: &'a Plan,
    /// The rows that the function accepts.
    pub(super) rows: Vec<&'a Row>,
    /// The result of each as a batch of one. An aggregate has none.
    pub(super) alone: Vec<Value<'static>>,
    /// The rows for which it returns an error.
    pub(super) refused: Vec<(&'a Row, Error)>,
}

impl<'a> Trial<'a> {
    pub(super) fn new(subject: &'a Subject, plan: &'a Plan, rows: &'a [Row]) -> Result<Self, Fault> {
        let mut trial = Self { subject, plan, rows: Vec::new(), alone: Vec::new(), refused: Vec::new() };
        for row in rows {
            let outcome = match &subject.bound {
                // `finish` may rightly refuse a group of one.
                BoundCall::Aggregate(aggregate) => {
                    aggregate.states(1)?.update(&subject.plain(&[row])?, 1, Groups::One(0), None).map(|()| Vec::new())
                }
                _ => subject.run_plain(&[row]),
            };
            match outcome {
                Ok(result) => {
                    trial.rows.push(row);
                    trial.alone.extend(result);
                }
                Err(error) if error.kind() == ErrorKind::Row => trial.refused.push((row, error)),
                Err(error) => return Err(error.into()),
            }
        }
        Ok(trial)
    }

    pub(super) fn is_aggregate(&self) -> bool {
        matches!(self.subject.bound, BoundCall::Aggregate(_))
    }

    pub(super) fn all(&self) -> Vec<usize> {
        (0..self.rows.len()).collect()
    }

    pub(super) fn picked(&self, picks: Picks<'_>) -> Vec<&'a Row> {
        picks.iter().map(|pick| self.rows[*pick]).collect()
    }

    /// Whether the body ran and gave something. Agreement on nothing but nulls and errors proves little.
    pub(super) fn has_evidence(&self) -> bool {
        let is_something = |result: &Value<'_>| match (&self.subject.bound, result) {
            (BoundCall::Table(_), Value::Bag(rows)) => !rows.is_empty(),
            (bound, result) => !result.is_null() || *bound.output() == Type::Null,
        };
        if self.is_aggregate() {
            return self.rows.iter().any(|row| self.subject.is_live(row))
                && self.expected(&self.all()).is_ok_and(|results| results.iter().all(is_something));
        }
        self.rows.iter().zip(&self.alone).any(|(row, result)| self.subject.is_live(row) && is_something(result))
    }

    pub(super) fn is_cut_short(&self, result: &Value<'_>) -> bool {
        matches!((&self.subject.bound, result), (BoundCall::Table(_), Value::Bag(rows)) if rows.len() == MOST_YIELDED)
    }

    pub(super) fn expected(&self, picks: Picks<'_>) -> Outcome {
        if self.is_aggregate() {
            return self.subject.run_plain(&self.picked(picks));
        }
        let end = picks.iter().position(|pick| self.is_cut_short(&self.alone[*pick])).map_or(picks.len(), |at| at + 1);
        Ok(picks[..end].iter().map(|pick| self.alone[*pick].clone()).collect())
    }

    pub(super) fn closeness(&self) -> Closeness {
        let is_aggregate = self.is_aggregate();
        Closeness {
            tolerance: self.plan.tolerance,
            is_reassociated: is_aggregate,
            ignores_bag_order: is_aggregate && !self.plan.is_ordered,
        }
    }

    /// Holds what some other way made of the picked rows to what the plain way does.
    pub(super) fn agree(&self, picks: Picks<'_>, got: Outcome, how: impl FnOnce() -> String) -> Result<(), Fault> {
        if self.is_overflow(picks, &got) {
            return Ok(());
        }
        self.compare(self.closeness(), self.expected(picks), got, how)
    }

    pub(super) fn compare(
        &self,
        closeness: Closeness,
        expected: Outcome,
        got: Outcome,
        how: impl FnOnce() -> String,
    ) -> Result<(), Fault> {
        let is_volatile = self.subject.call.overload().is_volatile();
        let is_refusal = |error: &Error| error.kind() == ErrorKind::Row;
        let (expected, got) = match (expected, got) {
            (Err(error), _) if !is_refusal(&error) => return Err(error.into()),
            (Err(_), Err(error)) if !is_refusal(&error) => return Err(error.into()),
            // An aggregate refused these rows together, so there is no answer to hold the other to.
            (Err(_), _) => return Ok(()),
            (Ok(_), Err(error)) if is_volatile && is_refusal(&error) => return Ok(()),
            (Ok(expected), Err(error)) => (listed(expected.iter().map(abridged)), error.to_string()),
            (Ok(_), Ok(_)) if is_volatile => return Ok(()),
            (Ok(expected), Ok(got)) => {
                let differs = |row: &usize| match (expected.get(*row), got.get(*row)) {
                    (Some(expected), Some(got)) => !closeness.holds(expected, got),
                    _ => true,
                };
                let Some(row) = (0..expected.len().max(got.len())).find(differs) else { return Ok(()) };
                contrasted(&expected, &got, row)
            }
        };
        let how = Some(how()).filter(|how| !how.is_empty()).map(|how| format!("run as:   {how}"));
        Err(Fault(how.into_iter().chain([format!("expected: {expected}"), format!("got:      {got}")]).collect()))
    }

    /// A checked sum of `MAX, -1, 1` fails or not by the order of its terms, and that is no fault of its `merge`.
    pub(super) fn is_overflow(&self, picks: Picks<'_>, got: &Outcome) -> bool {
        if !self.is_aggregate() || !got.as_ref().is_err_and(|error| error.kind() == ErrorKind::Row) {
            return false;
        }
        let mut rising = self.picked(picks);
        rising.sort();
        let falling: Vec<&Row> = rising.iter().rev().copied().collect();
        let mut zeros_last = rising.clone();
        zeros_last.sort_by_key(|row| row.iter().any(|value| value.as_f64() == Some(0.0)));
        // `finish` may also refuse too few rows, so only a failure that follows a success counts.
        let starts_to_fail = |rows: &Vec<&Row>| {
            let succeeds = (1..=rows.len()).map(|count| self.subject.run_plain(&rows[..count]).is_ok());
            succeeds.skip_while(|succeeds| !succeeds).any(|succeeds| !succeeds)
        };
        [rising, falling, zeros_last].iter().any(starts_to_fail)
    }
}

/// Both sides in full if they are short, and otherwise the row at which they first differ.
fn contrasted(expected: &[Value<'_>], got: &[Value<'_>], row: usize) -> (String, String) {
    let at_row = |values: &[Value<'_>], show: fn(&Value<'_>) -> String| {
        format!("{} in row {} of {}", values.get(row).map_or("nothing".to_owned(), show), row + 1, values.len())
    };
    let shown = |values: &[Value<'_>]| match expected.len().max(got.len()) {
        ..=MOST_LISTED => listed(values.iter().map(abridged)),
        _ => at_row(values, abridged),
    };
    if shown(expected) != shown(got) {
        return (shown(expected), shown(got));
    }
    let typed = |value: &Value<'_>| format!("{value} of the type {}", value.ty());
    (at_row(expected, typed), at_row(got, typed))
}

const MOST_LISTED: usize = 12;

pub(super) fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let count = items.len();
    let shown = items.take(MOST_LISTED).collect::<Vec<_>>().join(", ");
    match count {
        0 => "none".to_owned(),
        1..=MOST_LISTED => shown,
        _ => format!("{shown} and {} more", count - MOST_LISTED),
    }
}

/// A row of one argument is just its value.
pub(super) fn shown<'a>(rows: impl IntoIterator<Item = &'a Row, IntoIter: ExactSizeIterator>) -> String {
    listed(rows.into_iter().map(|row| match &row[..] {
        [only] => abridged(only),
        values => format!("({})", values.iter().map(abridged).collect::<Vec<_>>().join(", ")),
    }))
}

/// Roughly how many bytes and elements a value holds.
pub(super) fn weight(value: &Value<'_>) -> usize {
    1 + match value {
        Value::CharArray(text) => text.len(),
        Value::ByteArray(bytes) => bytes.len(),
        Value::Tuple(parts) | Value::Bag(parts) => parts.iter().map(weight).sum(),
        Value::Map(entries) => entries.iter().map(|(_, value)| weight(value)).sum(),
        _ => 0,
    }
}
