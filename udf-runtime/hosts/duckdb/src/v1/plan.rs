//! What the v1 interface can express. It fixes a result's type at registration, before any call is seen.

use udf_runtime::host::declared::{self, Declaration};
use udf_runtime::{Argument, Error, Function, FunctionKind, Overload, Type};

use super::types::PLAIN;
use crate::Result;
use crate::sql_type::{Plain, SqlType};

/// A variadic function is registered for each count up to this. This interface has no variadic aggregates, and it
/// lets a variadic scalar take named arguments without their names.
const MOST_COUNTED: usize = 16;

/// One overload as DuckDB knows it.
pub(super) struct Registered {
    pub(super) function: Function,
    /// `None` is `ANY`.
    pub(super) parameters: Vec<Option<Plain>>,
    pub(super) is_variadic: bool,
    pub(super) result: SqlType,
}

pub(super) struct Plan {
    /// The scalar or aggregate overloads; for a table function, those of its bag form.
    pub(super) overloads: Vec<Registered>,
    /// The one number of arguments that a table function can take in FROM.
    pub(super) table_arguments: Option<usize>,
    /// What is left out.
    notes: Vec<String>,
}

/// What the v1 file leaves out of a function, and why.
#[cfg(feature = "package")]
pub(crate) fn left_out(function: &Function) -> Option<String> {
    Plan::new(function).map_or_else(|why| Some(format!("left out: {why}")), |plan| plan.note())
}

impl Plan {
    pub(super) fn new(function: &Function) -> Result<Self> {
        let mut plan = Self { overloads: Vec::new(), table_arguments: None, notes: Vec::new() };
        match (function.kind(), plan.add_overloads(function)) {
            (FunctionKind::Table, outcome) => {
                plan.notes.extend(outcome.err().map(|why| format!("its list form is left out: {why}")));
                let counts = declared::argument_counts(function, 2);
                plan.table_arguments = counts.iter().find(|count| **count > 0).or(counts.first()).copied();
                if let (Some(count), 2..) = (plan.table_arguments, counts.len()) {
                    plan.notes.push(format!("in FROM, only calls with {count} argument(s) are there"));
                }
            }
            (_, outcome) => outcome?,
        }
        Ok(plan)
    }

    pub(super) fn note(&self) -> Option<String> {
        (!self.notes.is_empty()).then(|| self.notes.join("; "))
    }

    fn add_overloads(&mut self, function: &Function) -> Result<()> {
        let results: Vec<_> = function.overloads().iter().map(|overload| result_of(function, overload)).collect();
        let first = results.iter().find(|result| result.is_ok()).unwrap_or(&results[0]).clone()?;
        if results.iter().flatten().any(|result| *result != first) {
            results.iter().try_for_each(|result| result.clone().map(drop))?;
            self.overloads = by_plain_types(function, &first)
                .map_err(|why| Error::planning(format!("its overloads differ in their results' types, and {why}")))?;
        }
        for (overload, result) in function.overloads().iter().zip(&results) {
            let why = result.as_ref().err();
            self.notes.extend(why.map(|why| format!("({}) is left out: {why}", overload.signature())));
        }
        // These take the calls that match nothing else, so that the refusal is ours.
        let catch_all = |count: usize, is_variadic: bool| {
            let nulls = function.resolve(&vec![Argument::column(Type::Null); count]);
            let result = nulls.and_then(|call| result_of(function, call.overload())).unwrap_or_else(|_| first.clone());
            Registered { function: function.clone(), parameters: vec![None; count], is_variadic, result }
        };
        let mut counts = declared::argument_counts(function, MOST_COUNTED);
        let is_variadic = function.overloads().iter().any(|overload| overload.signature().rest().is_some());
        if function.kind() != FunctionKind::Aggregate {
            let least = usize::from(self.overloads.iter().any(|overload| overload.parameters.is_empty()));
            let beyond = counts.last().map_or(0, |most| most + 1);
            self.overloads.extend((least..=beyond).map(|count| catch_all(count, is_variadic && count == beyond)));
            return Ok(());
        }
        if counts.remove(&0) {
            let why = "the v1 interface gives no rows to an aggregate with no arguments";
            if counts.is_empty() {
                return Err(Error::planning(why));
            }
            self.notes.push(format!("() is left out: {why}"));
            self.overloads.retain(|overload| !overload.parameters.is_empty());
        }
        if is_variadic {
            self.notes.push(format!("calls with more than {MOST_COUNTED} arguments are left out"));
        }
        self.overloads.extend(counts.into_iter().map(|count| catch_all(count, false)));
        Ok(())
    }
}

fn result_of(function: &Function, overload: &Overload) -> Result<SqlType> {
    let result = SqlType::of_result(&declared::result_of(function, overload)?)?;
    if result.has(Plain::TimestampTzNs) {
        return Err(Error::planning("DuckDB 1.5 has no type for nanoseconds in a time zone"));
    }
    Ok(result)
}

pub(super) fn logical(plain: Plain) -> Result<Type> {
    SqlType::plain(plain, || None).logical()
}

/// A list that our resolver refuses gets the result `fallback`.
fn by_plain_types(function: &Function, fallback: &SqlType) -> Result<Vec<Registered>> {
    let plain = PLAIN.iter().map(|(plain, _)| *plain).filter(|ty| !matches!(ty, Plain::Null | Plain::TimestampTzNs));
    let types = plain.map(|plain| Ok((Some(plain), logical(plain)?))).collect::<Result<Vec<_>>>()?;
    // DuckDB casts a text literal to anything, and our resolver only to dates and times.
    let takes = |given: &Type, parameter: &Type| {
        let is_temporal = matches!(parameter, Type::Date | Type::Time(_) | Type::DateTime(_) | Type::Duration(_));
        let fits = declared::fits(given, parameter) && (*given != Type::Uuid || *parameter == Type::Uuid);
        (*given == Type::CharArray && !is_temporal) || fits
    };
    let signatures = declared::signatures(function, &types, takes)?;
    if function.overloads().iter().any(Overload::is_exact) {
        return Err(Error::planning("DuckDB would cast a decimal to a double, which `exact` forbids"));
    }
    let registered = |Declaration { parameters, overload, .. }| {
        let result = overload.map_or_else(|| Ok(fallback.clone()), |overload| result_of(function, &overload))?;
        Ok(Registered { function: function.clone(), parameters, is_variadic: false, result })
    };
    signatures.into_iter().map(registered).collect()
}
