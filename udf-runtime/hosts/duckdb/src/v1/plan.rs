//! What the v1 interface can express. It fixes a result's type at registration, before any call is seen.
//!
//! Where overloads agree on that type, the function takes `ANY`. Where they do not, it is registered for each list of
//! plain types that our resolver accepts, so that DuckDB finds an exact match and casts nothing. Either way our
//! resolver has the last word, when the call is bound.

use std::collections::BTreeSet;

use udf_runtime::{Argument, Error, Function, FunctionKind, Overload, Signature, Type, best_fit, from_arrow};

use super::types::PLAIN;
use crate::Result;
use crate::sql_type::{Form, Plain, SqlType};

/// The most lists of types that one function is registered for.
const MOST_FORMS: usize = 500;

/// This interface has no variadic aggregates, so they are registered for each count up to this.
const MOST_AGGREGATE_ARGUMENTS: usize = 16;

/// One overload as DuckDB knows it.
pub(super) struct Registered {
    pub(super) function: Function,
    /// `None` is `ANY`.
    pub(super) parameters: Vec<Option<Plain>>,
    pub(super) is_variadic: bool,
    pub(super) result: SqlType,
}

impl Registered {
    /// Refuses a call whose result DuckDB would misread.
    pub(super) fn check(&self, result: &SqlType) -> Result<()> {
        if *result == self.result {
            return Ok(());
        }
        Err(Error::planning(format!(
            "{}: the v1 extension fixes the result's type before it sees a call, and this call gives another; \
             cast the arguments, or load the v2 extension",
            self.function
        )))
    }
}

pub(super) struct Plan {
    /// The scalar or aggregate overloads; for a table function, those of its bag form.
    pub(super) overloads: Vec<Registered>,
    /// The one number of arguments that a table function can take in FROM.
    pub(super) table_arguments: Option<usize>,
    /// What is left out.
    pub(super) notes: Vec<String>,
}

/// What the v1 file leaves out of a function, and why.
pub fn left_out(function: &Function) -> Option<String> {
    Plan::new(function).map_or_else(|why| Some(format!("left out: {why}")), |plan| plan.note())
}

impl Plan {
    pub(super) fn new(function: &Function) -> Result<Self> {
        let mut plan = Self { overloads: Vec::new(), table_arguments: None, notes: Vec::new() };
        match (function.kind(), plan.add_overloads(function)) {
            (FunctionKind::Table, outcome) => {
                plan.notes.extend(outcome.err().map(|why| format!("its list form is left out: {why}")));
                let counts = counts(function, 2);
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
            self.overloads = by_plain_types(function)?;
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
        if function.kind() != FunctionKind::Aggregate {
            // DuckDB would rather call a variadic overload than cast a literal, so only a lone one may be variadic.
            let most = self.overloads.iter().map(|overload| overload.parameters.len()).max();
            let least = usize::from(self.overloads.iter().any(|overload| overload.parameters.is_empty()));
            match most {
                Some(most) => self.overloads.extend((least..=most + 1).map(|count| catch_all(count, false))),
                None => self.overloads.push(catch_all(0, true)),
            }
            return Ok(());
        }
        let mut counts = counts(function, MOST_AGGREGATE_ARGUMENTS);
        if counts.remove(&0) {
            let why = "the v1 interface gives no rows to an aggregate with no arguments";
            if counts.is_empty() {
                return Err(Error::planning(why));
            }
            self.notes.push(format!("() is left out: {why}"));
        }
        if function.overloads().iter().any(|overload| overload.signature().rest().is_some()) {
            self.notes.push(format!("calls with more than {MOST_AGGREGATE_ARGUMENTS} arguments are left out"));
        }
        self.overloads.extend(counts.into_iter().map(|count| catch_all(count, false)));
        Ok(())
    }
}

/// The numbers of arguments that the function takes. A variadic overload goes up to `most`, or else one past its least.
fn counts(function: &Function, most: usize) -> BTreeSet<usize> {
    let counts = |overload: &Overload| {
        let least = overload.signature().fixed().len();
        match overload.signature().rest() {
            None => least..=least,
            Some(_) => least..=most.max(least + 1),
        }
    };
    function.overloads().iter().flat_map(counts).collect()
}

fn result_of(function: &Function, overload: &Overload) -> Result<SqlType> {
    let open = || Error::planning("its result's type depends on the call");
    let typed = |ty: Type| SqlType::of_result(&function.kind().result_type(ty));
    let signature = overload.signature();
    // Parameters that leave nothing open settle a result that does, such as the unit of a time.
    let is_settled = signature.rest().is_none() && signature.fixed().iter().all(|ty| SqlType::of_result(ty).is_ok());
    let result = match typed(overload.output().ok_or_else(open)?.to_field().ty) {
        Err(_) if is_settled => {
            let arguments: Vec<_> = signature.fixed().iter().cloned().map(Argument::column).collect();
            typed(function.resolve(&arguments).and_then(|call| call.planned_output()).map_err(|_| open())?.ty)?
        }
        stated => stated?,
    };
    if has_zoned_nanoseconds(&result) {
        return Err(Error::planning("DuckDB 1.5 has no type for nanoseconds in a time zone"));
    }
    Ok(result)
}

fn has_zoned_nanoseconds(ty: &SqlType) -> bool {
    matches!(ty.form, Form::Plain(Plain::TimestampTzNs)) || ty.children().iter().any(has_zoned_nanoseconds)
}

pub(super) fn logical(plain: Plain) -> Result<Type> {
    from_arrow(&SqlType::plain(plain, || None).arrow)
}

fn by_plain_types(function: &Function) -> Result<Vec<Registered>> {
    let cannot = |why: &str| Error::planning(format!("its overloads differ in their results' types, and {why}"));
    let mut lists: Vec<Vec<Plain>> = Vec::new();
    for overload in function.overloads() {
        let signature = overload.signature();
        let is_plain = |ty: &Type| !ty.is_container() && !matches!(ty, Type::Any | Type::BigDecimal(_));
        if signature.rest().is_some() || !signature.fixed().iter().all(is_plain) {
            return Err(cannot("one is variadic or takes a decimal, a container or `any`"));
        }
        if overload.is_exact() {
            return Err(cannot("DuckDB would cast a decimal to a double, which `exact` forbids"));
        }
        let mut own = vec![Vec::new()];
        for parameter in signature.fixed() {
            let fitting = fitting(parameter);
            own = own.iter().flat_map(|list| fitting.iter().map(|plain| [&list[..], &[*plain]].concat())).collect();
            if own.len() > MOST_FORMS {
                return Err(cannot(&format!("one takes more than {MOST_FORMS} lists of types")));
            }
        }
        own.retain(|list| !lists.contains(list));
        lists.extend(own);
    }
    let registered = |list: Vec<Plain>| {
        let arguments = list.iter().map(|plain| logical(*plain).map(Argument::column)).collect::<Result<Vec<_>>>()?;
        // A call that our resolver refuses is registered too, to be refused when it is bound.
        let overload =
            function.resolve(&arguments).map_or(function.overloads()[0].clone(), |call| call.overload().clone());
        let parameters = list.into_iter().map(Some).collect();
        Ok(Registered {
            function: function.clone(),
            parameters,
            is_variadic: false,
            result: result_of(function, &overload)?,
        })
    };
    lists
        .into_iter()
        .filter(|list| !list.is_empty() || function.kind() != FunctionKind::Aggregate)
        .map(registered)
        .collect()
}

fn fitting(parameter: &Type) -> Vec<Plain> {
    let signature = [Signature::new(vec![parameter.clone()], None)];
    // DuckDB casts a text literal to anything, and our resolver only to dates and times.
    let refuses_text = !matches!(parameter, Type::Date | Type::Time(_) | Type::DateTime(_) | Type::Duration(_));
    let fits = |plain: &Plain| {
        (*plain == Plain::Varchar && refuses_text)
            || logical(*plain).is_ok_and(|ty| best_fit(&signature, &[ty]).is_ok())
    };
    PLAIN
        .iter()
        .map(|(plain, _)| *plain)
        .filter(|plain| !matches!(plain, Plain::Null | Plain::TimestampTzNs))
        .filter(fits)
        .collect()
}
