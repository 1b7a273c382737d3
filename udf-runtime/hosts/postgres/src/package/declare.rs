//! The declarations that one function needs, so that PostgreSQL knows each call's type and our rule chooses its overload.

use udf_runtime::host::declared::argument_counts;
use udf_runtime::host::is_closed;
use udf_runtime::{Argument, Field, Function, FunctionKind, Overload, Type};

use super::parameters::{self, LANDING, Parameter, ZONED};
use super::quote::MOST_NAME_BYTES;
use super::types::{Columns, SqlType, TEXT, columns};
use crate::builtin::Builtin;
use crate::choice::{Given, choose};

/// For one number of arguments.
const MOST_LISTS: usize = 500;
/// Past this many open positions, only those that take text get a landing.
const MOST_LANDINGS: usize = 4;
/// How far into a variadic tail the types are listed, if they decide the result.
const LISTED_TAIL: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Volatility {
    Immutable,
    Stable,
    Volatile,
}

pub(super) struct Declaration {
    pub(super) parameters: Vec<Parameter>,
    /// Empty where a parameter has none.
    pub(super) names: Vec<String>,
    pub(super) is_variadic: bool,
    /// How many of the last parameters a call may leave out.
    pub(super) defaults: usize,
    pub(super) result: Columns,
    /// Calls that reach it have results of several types, which it gives as text or JSON.
    pub(super) is_spelled: bool,
    pub(super) is_strict: bool,
    pub(super) volatility: Volatility,
}

pub(super) fn declarations(function: &Function) -> Vec<Declaration> {
    let longest = function.overloads().iter().map(|overload| overload.signature().fixed().len()).max().unwrap_or(0);
    let tail = Calls::of(function, longest + 1);
    let most = longest + 1 + if tail.agreed().is_some() { 0 } else { LISTED_TAIL };
    let full = Calls::of(function, longest);
    let defaults = if tail.overloads.is_empty() { full.defaults() } else { 0 };
    let counts =
        argument_counts(function, most).into_iter().filter(|count| !(longest - defaults..longest).contains(count));
    counts.flat_map(|count| Calls::of(function, count).declarations(count == most, defaults)).collect()
}

/// The calls that have one number of arguments.
struct Calls<'a> {
    function: &'a Function,
    count: usize,
    overloads: Vec<&'a Overload>,
}

impl<'a> Calls<'a> {
    fn of(function: &'a Function, count: usize) -> Self {
        let overloads = function.overloads().iter().filter(|overload| overload.signature().takes(count)).collect();
        Self { function, count, overloads }
    }

    /// The different types that the overloads have at a position.
    fn wanted(&self, position: usize) -> Vec<&'a Type> {
        let mut all = Vec::new();
        for ty in self.overloads.iter().flat_map(|overload| overload.signature().parameter(position)) {
            if !all.contains(&ty) {
                all.push(ty);
            }
        }
        all
    }

    fn columns(&self, output: &Field) -> Option<Columns> {
        columns(self.function.kind(), output, self.function.name())
    }

    fn stated(&self, overload: &Overload) -> Option<Columns> {
        self.columns(&overload.output()?.to_field())
    }

    fn agreed(&self) -> Option<Columns> {
        let first = self.stated(self.overloads.first()?)?;
        self.overloads.iter().all(|overload| self.stated(overload).as_ref() == Some(&first)).then_some(first)
    }

    /// A named argument can pass over a default only if PostgreSQL knows of it. With one, a shorter declaration will do.
    fn defaults(&self) -> usize {
        let sets = self.sets(false);
        // Scripts have an overload for each number of arguments, as an author may.
        let is_start_of = |short: &Overload, whole: &Overload| {
            let fixed = short.signature().fixed();
            whole.signature().fixed().starts_with(fixed)
                && (short.output(), short.is_volatile()) == (whole.output(), whole.is_volatile())
                && (0..fixed.len()).all(|position| short.is_strict(position) == whole.is_strict(position))
        };
        let has_default = |position: &usize| {
            let shorter = Self::of(self.function, *position).overloads;
            self.overloads.iter().all(|overload| overload.default(*position).is_some())
                && shorter.iter().all(|short| self.overloads.iter().any(|whole| is_start_of(short, whole)))
                && sets[*position] == [Parameter::Any, LANDING]
        };
        let defaults = (0..self.count).rev().take_while(has_default).count();
        if defaults > 1 && self.function.kind() != FunctionKind::Aggregate { defaults } else { 0 }
    }

    /// What to declare at each position.
    fn sets(&self, is_variadic: bool) -> Vec<Vec<Parameter>> {
        let (is_agreed, is_stated) =
            (self.agreed().is_some(), self.overloads.iter().all(|it| self.stated(it).is_some()));
        let mut has_polymorphic = false;
        let set = |position: usize| {
            let wanted = self.wanted(position);
            let is_open_bag = |ty: &&Type| matches!(ty, Type::Bag(_)) && ty.element().is_none_or(|it| it == Type::Any);
            match wanted[..] {
                _ if is_variadic && position + 1 == self.count => vec![Parameter::Any],
                _ if is_agreed => parameters::open(&wanted),
                [only] if is_stated || is_closed(only) => parameters::open(&wanted),
                [Type::Any] if !std::mem::replace(&mut has_polymorphic, true) => vec![Parameter::AnyElement, LANDING],
                [only] if is_open_bag(&only) && !std::mem::replace(&mut has_polymorphic, true) => {
                    vec![Parameter::AnyArray]
                }
                [only] if *only == Type::Any || is_open_bag(&only) => parameters::open(&wanted),
                _ => parameters::listed(&wanted),
            }
        };
        (0..self.count).map(set).collect()
    }

    fn declarations(&self, is_variadic: bool, defaults: usize) -> Vec<Declaration> {
        let mut sets = self.sets(is_variadic);
        let size = |sets: &[Vec<Parameter>]| sets.iter().fold(1_usize, |size, set| size.saturating_mul(set.len()));
        let is_open = |set: &Vec<Parameter>| *set == [Parameter::Any, LANDING];
        for is_kept in [|wanted: &[&Type]| wanted.contains(&&Type::CharArray), |_: &[&Type]| false] {
            if sets.iter().filter(|set| is_open(set)).count() > MOST_LANDINGS || size(&sets) > MOST_LISTS {
                let open = sets.iter_mut().enumerate().filter(|(at, set)| is_open(set) && !is_kept(&self.wanted(*at)));
                open.for_each(|(_, set)| set.truncate(1));
            }
        }
        if size(&sets) > MOST_LISTS {
            sets.fill(vec![Parameter::Any]);
        }
        let names = self.names(is_variadic);
        let declaration = |mut parameters: Vec<Parameter>| {
            let (result, is_spelled) = self.agreed().map_or_else(|| self.probed(&parameters, &sets), |it| (it, false));
            if !result.iter().any(|(_, ty)| ty.is_polymorphic()) {
                let polymorphic =
                    parameters.iter_mut().filter(|it| matches!(it, Parameter::AnyElement | Parameter::AnyArray));
                polymorphic.for_each(|parameter| *parameter = Parameter::Any);
            }
            let omissible = parameters.iter().rev().take(defaults).take_while(|it| **it == Parameter::Any);
            Declaration {
                defaults: omissible.count(),
                is_strict: self.is_strict(),
                volatility: self.volatility(&parameters, &sets),
                names: names.clone(),
                parameters,
                is_variadic,
                result,
                is_spelled,
            }
        };
        product(&sets).into_iter().map(declaration).collect()
    }

    fn names(&self, is_variadic: bool) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for position in 0..self.count {
            let mut each = self.overloads.iter().map(|it| it.parameter_name(position).map(str::to_ascii_lowercase));
            let first = each.next().flatten().filter(|first| each.all(|other| other.as_ref() == Some(first)));
            let is_usable = |name: &String| name.len() <= MOST_NAME_BYTES && !names.contains(name) && !is_variadic;
            names.push(first.filter(is_usable).unwrap_or_default());
        }
        names
    }

    /// A null for a table function's constant is left to its factory, which may refuse it.
    fn is_strict(&self) -> bool {
        self.overloads.iter().all(|overload| {
            (0..self.count).all(|position| overload.is_strict(position))
                && (overload.kind() == FunctionKind::Scalar || overload.constant_count() == 0)
        })
    }

    fn volatility(&self, parameters: &[Parameter], sets: &[Vec<Parameter>]) -> Volatility {
        let has_time = |ty: &Type| ty.has(&|ty| matches!(ty, Type::DateTime(_)));
        let reads_zone = |(position, parameter): (usize, &Parameter)| match *parameter {
            ZONED | Parameter::Array(Builtin::Timestamptz) => true,
            Parameter::Any => {
                let may_come = |ty: &&Type| has_time(ty) && (ty.is_container() || !sets[position].contains(&ZONED));
                self.wanted(position).iter().any(may_come)
            }
            _ => false,
        };
        match self.overloads.iter().any(|overload| overload.is_volatile()) {
            true => Volatility::Volatile,
            false if parameters.iter().enumerate().any(reads_zone) => Volatility::Stable,
            false => Volatility::Immutable,
        }
    }

    /// The result of the calls that reach a list, and whether they differ in it.
    fn probed(&self, list: &[Parameter], sets: &[Vec<Parameter>]) -> (Columns, bool) {
        // A result that is each of two types in turn follows the argument.
        let [whole, text] = [Type::Long, Type::CharArray].map(|open| self.results(list, sets, &open));
        let is_polymorphic = list.iter().any(|it| matches!(it, Parameter::AnyElement | Parameter::AnyArray));
        if let ([Some(whole)], [Some(text)], true) = (&whole[..], &text[..], is_polymorphic) {
            let (long, array) = (SqlType::Builtin(Builtin::BigInt), |ty: SqlType| SqlType::Array(ty.into()));
            let column = |((name, a), (_, b)): (&(String, SqlType), &(String, SqlType))| match (a, b) {
                _ if a == b => Some((name.clone(), a.clone())),
                _ if (a, b) == (&long, &TEXT) => Some((name.clone(), SqlType::Element)),
                _ if (a, b) == (&array(long.clone()), &array(TEXT)) => Some((name.clone(), array(SqlType::Element))),
                _ => None,
            };
            if let Some(followed) = whole.iter().zip(text).map(column).collect::<Option<Columns>>() {
                return (followed, false);
            }
        }
        let mut results = whole.into_iter().chain(text);
        let Some(first) = results.next() else { return (self.unknown(), false) };
        let mut is_spelled = false;
        let joined = results.fold(first, |so_far, next| {
            let (so_far, next) = so_far.zip(next).filter(|(a, b)| a.len() == b.len())?;
            is_spelled |= so_far != next;
            Some(so_far.into_iter().zip(next).map(|((name, a), (_, b))| (name, a.spelling(&b))).collect())
        });
        joined.map_or_else(|| (self.unknown(), true), |columns| (columns, is_spelled))
    }

    fn unknown(&self) -> Columns {
        self.columns(&Type::CharArray.into()).unwrap_or_default()
    }

    /// One for each call that is tried and reaches an overload, with `open` wherever any type will do.
    fn results(&self, list: &[Parameter], sets: &[Vec<Parameter>], open: &Type) -> Vec<Option<Columns>> {
        let filled = |ty: &Type| {
            let is_open_bag = |ty: &Type| matches!(ty, Type::Bag(_)) && ty.element().is_none();
            ty.replaced(&|ty| match ty {
                Type::Any => Some(open.clone()),
                Type::Map(None) => Some(Type::map_of(open.clone())),
                _ => is_open_bag(ty).then(|| Type::bag_of(open.clone())),
            })
        };
        let tried = |(position, parameter): (usize, &Parameter)| {
            let is_unlisted = |ty: &&Type| {
                let is_listed =
                    |other: &Parameter| Builtin::holding(ty).is_some_and(|it| *other == Parameter::Scalar(it));
                **ty == Type::CharArray || !sets[position].iter().any(is_listed) || self.wanted(position).len() == 1
            };
            let types = parameter.ty().map_or_else(
                || self.wanted(position).into_iter().filter(is_unlisted).map(filled).collect(),
                |ty| vec![ty],
            );
            let given = |ty| Given { argument: Argument::column(ty), is_guessed: *parameter == LANDING };
            types.into_iter().map(given).collect::<Vec<_>>()
        };
        let tried: Vec<Vec<Given>> = list.iter().enumerate().map(tried).collect();
        if tried.iter().try_fold(1_usize, |size, set| size.checked_mul(set.len())).is_none_or(|size| size > MOST_LISTS)
        {
            return self.overloads.iter().map(|overload| self.stated(overload)).collect();
        }
        let result = |given: Vec<Given>| {
            let (call, _) = choose(self.function, &given).ok()?;
            match self
                .stated(call.overload())
                .map_or_else(|| call.planned_output().map(|it| self.columns(&it)), |it| Ok(Some(it)))
            {
                // Its factory refuses these types.
                Err(_) if call.missing_constant().is_none() => None,
                outcome => Some(outcome.ok().flatten()),
            }
        };
        product(&tried).into_iter().filter_map(result).collect()
    }
}

/// Each way to take one item from each set.
fn product<T: Clone>(sets: &[Vec<T>]) -> Vec<Vec<T>> {
    sets.iter().fold(vec![Vec::new()], |lists, set| {
        lists.iter().flat_map(|list| set.iter().map(|last| [&list[..], std::slice::from_ref(last)].concat())).collect()
    })
}
