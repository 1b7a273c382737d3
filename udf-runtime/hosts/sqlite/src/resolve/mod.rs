//! From a row's cells to a bound call. SQLite has no static types and hides constants, so this happens as rows come.

mod choose;

use std::num::NonZeroUsize;
use std::rc::Rc;

use udf_runtime::{Argument, Call, Error, Function, FunctionKind, Type};

use crate::values::{Cell, Class, Kept, Reading, type_of};
use choose::Chooser;
use lru::LruCache;

/// A bound call, and how its arguments are read.
pub(crate) struct Binding<Bound> {
    pub(crate) bound: Bound,
    pub(crate) readings: Box<[Reading]>,
    /// The last arguments, as they were when it was bound.
    constants: Box<[Kept]>,
}

impl<Bound> Binding<Bound> {
    #[inline(always)]
    pub(crate) fn has_constants_of(&self, cells: &[Cell<&[u8]>]) -> bool {
        self.constants.is_empty() || self.changed_constant(cells).is_none()
    }

    #[inline(never)]
    pub(crate) fn changed_constant(&self, cells: &[Cell<&[u8]>]) -> Option<usize> {
        let first = self.row_arguments();
        (first..cells.len()).find(|position| self.constants[position - first].borrowed() != cells[*position])
    }

    pub(crate) fn row_arguments(&self) -> usize {
        self.readings.len() - self.constants.len()
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    overload: usize,
    types: Vec<Type>,
    constants: Box<[Kept]>,
}

/// How many entries each cache holds.
const MOST_KEPT: NonZeroUsize = NonZeroUsize::new(256).unwrap();

/// The bindings that one function has had on one connection.
pub(crate) struct Resolver<Bound> {
    /// Those that serve every row of the same classes and constants, newest first, by [`packed`] classes.
    settled: Vec<(u64, Rc<Binding<Bound>>)>,
    bindings: LruCache<Key, Rc<Binding<Bound>>>,
    chooser: Chooser,
    function: Function,
    bind: fn(&Call) -> Result<Bound, Error>,
}

impl<Bound> Resolver<Bound> {
    pub(crate) fn new(function: &Function, bind: fn(&Call) -> Result<Bound, Error>) -> Self {
        let (bindings, chooser) = (LruCache::sparse(MOST_KEPT), Chooser::new());
        Self { settled: Vec::new(), bindings, chooser, function: function.clone(), bind }
    }

    pub(crate) fn function(&self) -> &Function {
        &self.function
    }

    /// The binding for these cells, if that takes no more than a look at their classes and constants.
    #[inline(always)]
    pub(crate) fn settled(&self, cells: &[Cell<&[u8]>]) -> Option<&Rc<Binding<Bound>>> {
        let classes = packed(cells)?;
        let found = self.settled.iter().find(|(known, binding)| *known == classes && binding.has_constants_of(cells));
        found.map(|(_, binding)| binding)
    }

    pub(crate) fn resolve(&mut self, cells: &[Cell<&[u8]>]) -> Result<Rc<Binding<Bound>>, Error> {
        const MOST_SETTLED: usize = 16;
        if let Some(binding) = self.settled(cells) {
            return Ok(binding.clone());
        }
        let choice = self.chooser.choose(&self.function, cells)?;
        let first_constant = cells.len() - self.function.overloads()[choice.overload].constant_count();
        // The first row of a group also chooses for the rows after it.
        let is_roomy = self.function.kind() == FunctionKind::Aggregate;
        let types = choice.values.iter().zip(&choice.readings).enumerate().map(|(position, (value, reading))| {
            type_of(value, &reading.parameter, is_roomy && position < first_constant)
                .map_err(|error| unreadable(&self.function, cells, position, &error))
        });
        let constants = cells[first_constant..].iter().map(|cell| cell.keep()).collect();
        let key = Key { overload: choice.overload, types: types.collect::<Result<_, _>>()?, constants };

        let is_open = |(reading, cell): (&Reading, &Cell<&[u8]>)| reading.is_open() && cell.class() != Class::Null;
        let is_settled = choice.is_by_class && !choice.readings[..first_constant].iter().zip(cells).any(is_open);
        let binding = self.bindings.try_get_or_insert_with_key(key, |key| {
            let arguments = key.types.iter().cloned().zip(choice.values).enumerate().map(|(position, (ty, value))| {
                if position < first_constant { Argument::column(ty) } else { Argument::constant(ty, value) }
            });
            let bound = (self.bind)(&self.function.resolve(&arguments.collect::<Vec<_>>())?)?;
            Ok::<_, Error>(Rc::new(Binding {
                bound,
                readings: choice.readings.into(),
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

/// The classes of up to 21 cells, as one number.
#[inline(always)]
fn packed(cells: &[Cell<&[u8]>]) -> Option<u64> {
    (cells.len() <= 21).then(|| cells.iter().fold(1, |packed, cell| packed << 3 | cell.class() as u64))
}

/// Whether a null keeps this row from the function, whichever overload is meant. Such a row cannot fail.
pub(crate) fn is_skipped(function: &Function, cells: &[Cell<&[u8]>]) -> bool {
    let overloads = || function.overloads().iter().filter(|overload| overload.signature().takes(cells.len()));
    let is_strict = |position: usize| overloads().all(|overload| overload.is_strict(position));
    (0..cells.len()).any(|position| cells[position] == Cell::Null && is_strict(position))
        && overloads().next().is_some()
}

/// The error of a cell that its parameter cannot read, worded as the runtime words a row's.
#[cold]
pub(crate) fn unreadable(function: &Function, cells: &[Cell<&[u8]>], position: usize, error: &Error) -> Error {
    let arguments: Vec<String> = cells.iter().map(Cell::to_string).collect();
    Error::new(error.kind(), format!("{function}({}) failed: argument {}: {error}", arguments.join(", "), position + 1))
}
