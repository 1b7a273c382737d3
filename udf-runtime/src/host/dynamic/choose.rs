//! Chooses an overload for a row: by the runtime's rule on its classes, or else by what its values can be read as.

use udf_schema::Type;

use super::{Reading, tight, unreadable};
use crate::error::{Error, ErrorKind};
use crate::host::calls::Calls;
use crate::registry::{Function, Overload};
use crate::resolve::{Argument, Call, best_fit, listed};
use crate::value::{Cell, Class, Value};

pub(super) struct Choice<'c, 'a, R> {
    pub(super) overload: usize,
    pub(super) readings: &'c [R],
    pub(super) values: Vec<Value<'a>>,
    /// Whether no other overload could take cells of these classes.
    pub(super) is_by_class: bool,
}

/// An overload that may be able to read cells of some classes.
struct Candidate<R> {
    overload: usize,
    readings: Vec<R>,
}

pub(super) struct Chooser<R> {
    candidates: Calls<Vec<Class>, Vec<Candidate<R>>>,
    /// By the classes and the overloads that could read the row.
    winners: Calls<(Vec<Class>, Vec<usize>), usize>,
}

impl<R: Reading> Chooser<R> {
    pub(super) fn new() -> Self {
        Self { candidates: Calls::default(), winners: Calls::default() }
    }

    pub(super) fn choose<'a>(
        &mut self,
        function: &Function,
        cells: &[Cell<&'a [u8]>],
    ) -> Result<Choice<'_, 'a, R>, Error> {
        let classes: Vec<Class> = cells.iter().map(Class::of).collect();
        let candidates = self.candidates.get_mut(&classes, || candidates(function, &classes))?;
        let (mut readable, mut first_error) = (Vec::new(), None);
        for Candidate { overload, readings } in candidates {
            let is_by_class = candidates.len() == 1;
            match read(function, &function.overloads()[*overload], readings, cells) {
                Ok(values) => readable.push(Choice { overload: *overload, readings, values, is_by_class }),
                // A limit must not pass the row to another overload.
                Err(error) if error.kind() == ErrorKind::Execution => return Err(error),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        let place = match first_error {
            Some(error) if readable.is_empty() => return Err(with_candidates(function, cells, error)),
            _ if readable.len() == 1 => 0,
            _ => {
                let overloads = readable.iter().map(|choice| choice.overload).collect();
                *self.winners.get_mut(&(classes, overloads), || winner(function, cells, &readable))?
            }
        };
        Ok(readable.swap_remove(place))
    }
}

fn candidates<R: Reading>(function: &Function, classes: &[Class]) -> Result<Vec<Candidate<R>>, Error> {
    let columns: Vec<_> = classes.iter().map(|class| Argument::column(class.ty())).collect();
    let by_type = function.resolve(&columns);
    let is_considered = |overload: &Overload| match &by_type {
        Ok(call) => is_overload_of(call, overload),
        Err(_) => overload.signature().takes(classes.len()),
    };
    let considered = function.overloads().iter().enumerate().filter(|(_, overload)| is_considered(overload));
    let candidates = considered.filter_map(|(place, overload)| {
        let readings = columns.iter().enumerate().map(|(position, column)| R::new(overload, position, column.ty()));
        Some(Candidate { overload: place, readings: readings.collect::<Option<_>>()? })
    });
    match candidates.collect::<Vec<_>>() {
        none if none.is_empty() => {
            Err(by_type.err().unwrap_or_else(|| Error::planning("the host cannot pass these").of_function(function)))
        }
        candidates => Ok(candidates),
    }
}

fn is_overload_of(call: &Call, overload: &Overload) -> bool {
    call.overload().signature() == overload.signature()
}

fn read<'a>(
    function: &Function,
    overload: &Overload,
    readings: &[impl Reading],
    cells: &[Cell<&'a [u8]>],
) -> Result<Vec<Value<'a>>, Error> {
    let mut values = Vec::with_capacity(cells.len());
    for (position, (reading, cell)) in readings.iter().zip(cells).enumerate() {
        values.push(reading.read(*cell).map_err(|error| {
            // A bad constant is no row's fault, so `try_` must not hide it.
            let is_constant = position + overload.constant_count() >= cells.len();
            let kind = if is_constant && error.kind() == ErrorKind::Row { ErrorKind::Planning } else { error.kind() };
            unreadable(function, cells, position, &Error::new(kind, error))
        })?);
    }
    Ok(values)
}

/// The place among `readable` of the overload that these values would reach as constants. Where the runtime has no
/// rule, as for containers in text, it is the one whose types widen to those of all the others.
fn winner<R: Reading>(
    function: &Function,
    cells: &[Cell<&[u8]>],
    readable: &[Choice<'_, '_, R>],
) -> Result<usize, Error> {
    let overload = |choice: &Choice<'_, '_, R>| &function.overloads()[choice.overload];
    let samples: Vec<_> = cells.iter().map(|cell| Argument::sample(cell.sample())).collect();
    if let Ok(call) = function.resolve(&samples)
        && let Some(place) = readable.iter().position(|choice| is_overload_of(&call, overload(choice)))
    {
        return Ok(place);
    }
    let is_narrowest = |choice: &Choice<'_, '_, R>| {
        let types = choice.values.iter().zip(choice.readings);
        let types: Vec<Type> = types.map(|(value, reading)| tight(value, reading).unwrap_or(Type::Any)).collect();
        readable.iter().all(|other| best_fit(std::slice::from_ref(overload(other).signature()), &types).is_ok())
    };
    match (0..readable.len()).filter(|place| is_narrowest(&readable[*place])).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        _ => {
            let (types, tied) =
                (listed(samples.iter().map(Argument::ty)), lines(function, readable.iter().map(overload)));
            Err(Error::planning(format!("{function}({types}) is ambiguous; these fit equally well:{tied}")))
        }
    }
}

#[cold]
fn with_candidates(function: &Function, cells: &[Cell<&[u8]>], error: Error) -> Error {
    if cells.iter().any(|cell| matches!(cell, Cell::Text(bytes) if std::str::from_utf8(bytes).is_err())) {
        return error;
    }
    let candidates = lines(function, function.overloads().iter());
    Error::new(error.kind(), format!("{error}\nso the call fits no overload; the candidates are:{candidates}"))
}

fn lines<'a>(function: &Function, overloads: impl Iterator<Item = &'a Overload>) -> String {
    let line = |overload: &Overload| {
        let (fixed, rest) = (overload.signature().fixed(), overload.signature().rest());
        format!(
            "\n  {function}({})",
            listed(fixed.iter().map(Type::to_string).chain(rest.map(|ty| format!("{ty}..."))))
        )
    };
    overloads.map(line).collect()
}
