//! The choice of overload in an engine whose types say less than ours: it has none, or none that is unsigned.
//!
//! With no static types and no sight of constants, a call is resolved and bound as its rows come.

mod choose;
mod unsigned;

use std::rc::Rc;

use udf_schema::Type;

use self::choose::Chooser;
pub use self::unsigned::as_unsigned;
use super::calls::Calls;
use super::types::{is_closed, type_of};
use crate::error::{Error, FunctionName, redacted};
use crate::registry::{Function, FunctionKind, Overload};
use crate::resolve::{Argument, Call, listed};
pub use crate::value::{Cell, utf8};
use crate::value::{Class, Value};

/// How a host reads cells for one parameter. It settles which forms stand for the types that the engine lacks.
pub trait Reading: Clone {
    /// For cells that count as `class`, or `None` if no such cell can be an argument at `position`.
    fn new(overload: &Overload, position: usize, class: &Type) -> Option<Self>;

    /// The type of what it reads, with open parts where that depends on the cell.
    fn parameter(&self) -> &Type;

    /// The cell's value.
    ///
    /// # Errors
    /// A row's error if the parameter cannot hold it.
    fn read<'a>(&self, cell: Cell<&'a [u8]>) -> Result<Value<'a>, Error>;

    /// Whether its values can differ in more than their class says: a scale, a zone, an element's type.
    fn is_open(&self) -> bool {
        *self.parameter() != Type::Any && !is_closed(self.parameter())
    }
}

/// A bound call, and how its arguments are read.
#[non_exhaustive]
pub struct Binding<T, R> {
    /// The scalar, aggregate or table function.
    pub bound: T,
    /// One for each argument.
    pub readings: Box<[R]>,
    /// The types that the row arguments were bound with.
    pub row_types: Box<[Type]>,
    /// The other arguments, as they were when it was bound.
    constants: Box<[Cell<Box<[u8]>>]>,
}

impl<T, R> Binding<T, R> {
    /// The position of the first constant that these cells have another value for.
    #[inline(always)]
    pub fn changed_constant(&self, cells: &[Cell<&[u8]>]) -> Option<usize> {
        if self.constants.is_empty() { None } else { self.compare_constants(cells) }
    }

    #[inline(never)]
    fn compare_constants(&self, cells: &[Cell<&[u8]>]) -> Option<usize> {
        let first = self.row_types.len();
        (first..cells.len()).find(|position| self.constants[position - first].borrowed() != cells[*position])
    }
}

/// All that tells one binding of a function from another.
#[derive(Clone, PartialEq, Eq, Hash)]
struct BindingKey {
    overload: usize,
    types: Vec<Type>,
    constants: Box<[Cell<Box<[u8]>>]>,
}

/// The bindings of one function on one thread. A volatile function needs a new one for each query.
pub struct Resolver<T, R> {
    /// Those that serve every row of the same classes and constants, newest first, by [`packed`] classes.
    settled: Vec<(u64, Rc<Binding<T, R>>)>,
    bindings: Calls<BindingKey, Rc<Binding<T, R>>>,
    chooser: Chooser<R>,
    function: Function,
    bind: fn(&Call) -> Result<T, Error>,
}

impl<T, R: Reading> Resolver<T, R> {
    /// `bind` is [`Call::scalar`], [`Call::aggregate`] or [`Call::table`].
    pub fn new(function: &Function, bind: fn(&Call) -> Result<T, Error>) -> Self {
        let (bindings, chooser) = (Calls::default(), Chooser::new());
        Self { settled: Vec::new(), bindings, chooser, function: function.clone(), bind }
    }

    /// The function.
    pub fn function(&self) -> &Function {
        &self.function
    }

    /// The binding for these cells, if that takes no more than a look at their classes and constants.
    #[inline(always)]
    pub fn settled(&self, cells: &[Cell<&[u8]>]) -> Option<&Rc<Binding<T, R>>> {
        let classes = packed(cells)?;
        let mut settled = self.settled.iter();
        let found = settled.find(|(known, binding)| *known == classes && binding.changed_constant(cells).is_none());
        found.map(|(_, binding)| binding)
    }

    /// The binding for these cells. An aggregate's also holds the group's later rows, as far as one row can tell.
    ///
    /// # Errors
    /// No overload can read the cells, several tie, or the factory rejects the call.
    pub fn resolve(&mut self, cells: &[Cell<&[u8]>]) -> Result<Rc<Binding<T, R>>, Error> {
        const MOST_SETTLED: usize = 16;
        if let Some(binding) = self.settled(cells) {
            return Ok(binding.clone());
        }
        let choice = self.chooser.choose(&self.function, cells)?;
        let first_constant = cells.len() - self.function.overloads()[choice.overload].constant_count();
        let shared_with_later_rows = if self.function.kind() == FunctionKind::Aggregate { first_constant } else { 0 };
        let types = choice.values.iter().zip(choice.readings).enumerate().map(|(position, (value, reading))| {
            if position < shared_with_later_rows { type_of(value, reading.parameter()) } else { tight(value, reading) }
                .map_err(|error| unreadable(&self.function, cells, position, &error))
        });
        let constants = cells[first_constant..].iter().map(|cell| cell.keep()).collect();
        let key = BindingKey { overload: choice.overload, types: types.collect::<Result<_, _>>()?, constants };

        let is_open = |(reading, cell): (&R, &Cell<&[u8]>)| reading.is_open() && *cell != Cell::Null;
        let is_settled = choice.is_by_class && !choice.readings[..first_constant].iter().zip(cells).any(is_open);
        let binding = self.bindings.get_mut(&key, || {
            let arguments = key.types.iter().cloned().zip(choice.values).enumerate();
            let arguments = arguments.map(|(position, (ty, value))| {
                if position < first_constant { Argument::column(ty) } else { Argument::constant(ty, value) }
            });
            Ok::<_, Error>(Rc::new(Binding {
                bound: (self.bind)(&self.function.resolve(&arguments.collect::<Vec<_>>())?)?,
                readings: choice.readings.into(),
                row_types: key.types[..first_constant].into(),
                constants: key.constants.clone(),
            }))
        })?;
        if let Some(classes) = packed(cells).filter(|_| is_settled) {
            self.settled.truncate(MOST_SETTLED - 1);
            self.settled.insert(0, (classes, binding.clone()));
        }
        Ok(binding.clone())
    }
}

/// The type of a value that no other will share, so that a decimal has only the digits that it needs.
fn tight(value: &Value<'_>, reading: &impl Reading) -> Result<Type, Error> {
    match value {
        Value::BigDecimal(_) if reading.is_open() => Ok(value.ty()),
        _ => type_of(value, reading.parameter()),
    }
}

/// The classes of up to 21 cells, as one number.
#[inline(always)]
fn packed(cells: &[Cell<&[u8]>]) -> Option<u64> {
    (cells.len() <= 21).then(|| cells.iter().fold(1, |packed, cell| packed << 3 | Class::of(cell) as u64))
}

/// Whether a null keeps this row from the function, whichever overload is meant. Such a row cannot fail.
pub fn is_skipped(function: &Function, cells: &[Cell<&[u8]>]) -> bool {
    let overloads = || function.overloads().iter().filter(|overload| overload.signature().takes(cells.len()));
    let is_strict = |position: usize| overloads().all(|overload| overload.is_strict(position));
    (0..cells.len()).any(|position| cells[position] == Cell::Null && is_strict(position))
        && overloads().next().is_some()
}

/// The error of a cell that its parameter cannot read, worded as the runtime words a row's.
#[cold]
pub fn unreadable(function: &Function, cells: &[Cell<&[u8]>], position: usize, error: &Error) -> Error {
    if function.is_secret() {
        let cause = redacted(error, &listed(cells.iter().map(|cell| cell.sample())));
        return Error::new(error.kind(), format!("{function} failed: argument {}: {cause}", position + 1));
    }
    Error::new(error.kind(), format!("{function}({}) failed: argument {}: {error}", listed(cells), position + 1))
}
