//! Chooses an overload for a row: by the runtime's rule on its classes, or else by what its values can be read as.

use lru::LruCache;
use udf_runtime::{Argument, Call, Error, ErrorKind, Function, Overload, Type, Value, best_fit};

use super::{MOST_KEPT, unreadable};
use crate::values::{Cell, Class, Reading, may_hold, type_of};

pub(super) struct Choice<'a> {
    pub(super) overload: usize,
    pub(super) readings: Vec<Reading>,
    pub(super) values: Vec<Value<'a>>,
    /// Whether no other overload could take cells of these classes.
    pub(super) is_by_class: bool,
}

pub(super) struct Chooser {
    candidates: LruCache<Vec<Class>, Vec<usize>>,
    /// By the classes and the overloads that could read the row.
    winners: LruCache<(Vec<Class>, Vec<usize>), usize>,
}

impl Chooser {
    pub(super) fn new() -> Self {
        Self { candidates: LruCache::sparse(MOST_KEPT), winners: LruCache::sparse(MOST_KEPT) }
    }

    pub(super) fn choose<'a>(&mut self, function: &Function, cells: &[Cell<&'a [u8]>]) -> Result<Choice<'a>, Error> {
        let classes = || cells.iter().map(|cell| cell.class()).collect::<Vec<_>>();
        let candidates =
            self.candidates.try_get_or_insert_with_key(classes(), |classes| candidates(function, classes))?;
        let (mut readable, mut first_error) = (Vec::new(), None);
        for overload in candidates {
            match read(function, *overload, cells, candidates.len() == 1) {
                Ok(choice) => readable.push(choice),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        let place = match first_error {
            Some(error) if readable.is_empty() => return Err(with_candidates(function, cells, error)),
            _ if readable.len() == 1 => 0,
            _ => {
                let overloads = readable.iter().map(|choice| choice.overload).collect();
                *self
                    .winners
                    .try_get_or_insert_with_key((classes(), overloads), |_| winner(function, cells, &readable))?
            }
        };
        Ok(readable.swap_remove(place))
    }
}

fn candidates(function: &Function, classes: &[Class]) -> Result<Vec<usize>, Error> {
    let columns: Vec<_> = classes.iter().map(|class| Argument::column(class.ty())).collect();
    let by_type = function.resolve(&columns);
    let is_candidate = |overload: &Overload| match &by_type {
        Ok(call) => is_overload_of(call, overload),
        Err(_) => {
            let holds = |(position, class): (usize, &Class)| {
                overload.signature().parameter(position).is_some_and(|ty| may_hold(*class, ty, overload.is_exact()))
            };
            overload.signature().takes(classes.len()) && classes.iter().enumerate().all(holds)
        }
    };
    let overloads = function.overloads();
    let candidates: Vec<usize> = (0..overloads.len()).filter(|overload| is_candidate(&overloads[*overload])).collect();
    match by_type {
        Err(refusal) if candidates.is_empty() => Err(refusal),
        _ => Ok(candidates),
    }
}

fn is_overload_of(call: &Call, overload: &Overload) -> bool {
    call.overload().signature() == overload.signature()
}

fn read<'a>(
    function: &Function,
    overload: usize,
    cells: &[Cell<&'a [u8]>],
    is_by_class: bool,
) -> Result<Choice<'a>, Error> {
    let target = &function.overloads()[overload];
    let (mut readings, mut values) = (Vec::with_capacity(cells.len()), Vec::with_capacity(cells.len()));
    for (position, cell) in cells.iter().enumerate() {
        let reading = Reading::new(target, position, cell.class());
        values.push(reading.read(*cell).map_err(|error| {
            // A bad constant is no row's fault, so `try_` must not hide it.
            let kind =
                if position + target.constant_count() < cells.len() { error.kind() } else { ErrorKind::Planning };
            unreadable(function, cells, position, &Error::new(kind, error))
        })?);
        readings.push(reading);
    }
    Ok(Choice { overload, readings, values, is_by_class })
}

/// The place among `readable` of the overload that these values would reach as constants. Where the runtime has no
/// rule, as for JSON, it is the one whose types widen to those of all the others.
fn winner(function: &Function, cells: &[Cell<&[u8]>], readable: &[Choice<'_>]) -> Result<usize, Error> {
    let overload = |choice: &Choice<'_>| &function.overloads()[choice.overload];
    let samples: Vec<_> = cells.iter().map(|cell| Argument::sample(cell.sample())).collect();
    if let Ok(call) = function.resolve(&samples)
        && let Some(place) = readable.iter().position(|choice| is_overload_of(&call, overload(choice)))
    {
        return Ok(place);
    }
    let is_narrowest = |choice: &Choice<'_>| {
        let types = choice.values.iter().zip(&choice.readings);
        let types = types.map(|(value, reading)| type_of(value, &reading.parameter, false).unwrap_or(Type::Any));
        let types: Vec<Type> = types.collect();
        readable.iter().all(|other| best_fit(std::slice::from_ref(overload(other).signature()), &types).is_ok())
    };
    match (0..readable.len()).filter(|place| is_narrowest(&readable[*place])).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        _ => {
            let types: Vec<String> = cells.iter().map(|cell| cell.class().ty().to_string()).collect();
            let tied = listed(function, readable.iter().map(overload));
            let message = format!("{function}({}) is ambiguous; these fit equally well:{tied}", types.join(", "));
            Err(Error::planning(message))
        }
    }
}

#[cold]
fn with_candidates(function: &Function, cells: &[Cell<&[u8]>], error: Error) -> Error {
    if cells.iter().any(|cell| matches!(cell, Cell::Text(bytes) if std::str::from_utf8(bytes).is_err())) {
        return error;
    }
    let candidates = listed(function, function.overloads().iter());
    Error::new(error.kind(), format!("{error}\nso the call fits no overload; the candidates are:{candidates}"))
}

fn listed<'a>(function: &Function, overloads: impl Iterator<Item = &'a Overload>) -> String {
    let line = |overload: &Overload| {
        let (fixed, rest) = (overload.signature().fixed(), overload.signature().rest());
        let parameters: Vec<_> = fixed.iter().map(Type::to_string).chain(rest.map(|ty| format!("{ty}..."))).collect();
        format!("\n  {function}({})", parameters.join(", "))
    };
    overloads.map(line).collect()
}
