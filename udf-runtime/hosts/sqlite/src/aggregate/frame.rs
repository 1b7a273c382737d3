//! The rows of a group or of a window's frame, under one overload.
//!
//! SQLite does not say that a call is a sliding window until it takes the first row out. An aggregate with no `retract`
//! then needs its rows again, so they go in a journal: always at first, and past a limit only if the plan slides.

use std::rc::Rc;

use udf_runtime::host::dynamic::{Cell, Reading, is_skipped, unreadable};
use udf_runtime::host::{add_cells, update_cells};
use udf_runtime::{Aggregate, Error, GroupStates, Type, Value, Window};

use super::journal::Journal;
use super::{Step, plan};
use crate::values::{Binding, with_values};

/// Enough rows that reading the plan costs little beside them.
const UNASKED_BYTES: usize = 1 << 18;

pub(super) struct Frame {
    binding: Rc<Binding<Aggregate>>,
    rows: Rows,
    /// Whether a later row can have a scale, a unit or an element that the first row's type does not hold.
    is_narrowed: bool,
}

enum Rows {
    Growing { state: GroupStates, journal: Option<Journal>, ask_at: usize },
    Sliding(Window),
}

impl Frame {
    pub(super) fn new(binding: Rc<Binding<Aggregate>>) -> Result<Self, Error> {
        let aggregate = &binding.bound;
        let rows = if aggregate.retracts() {
            Rows::Sliding(aggregate.window()?)
        } else {
            Rows::Growing { state: aggregate.states(1)?, journal: Some(Journal::new()?), ask_at: UNASKED_BYTES }
        };
        Ok(Self { is_narrowed: binding.readings.iter().any(Reading::is_open), binding, rows })
    }

    pub(super) fn row_arguments(&self) -> usize {
        self.binding.row_types.len()
    }

    #[inline(always)]
    pub(super) fn add(&mut self, cells: &[Cell<&[u8]>], step: Step) -> Result<(), Error> {
        if let Some(position) = self.binding.changed_constant(cells) {
            return Err(changed_constant(&self.binding, cells, position));
        }
        let is_taken = match &mut self.rows {
            Rows::Growing { state, .. } => update_cells(state, cells, 0)?,
            Rows::Sliding(window) => add_cells(window, cells)?,
        };
        if !is_taken {
            self.add_values(cells)?;
        }
        if let Rows::Growing { journal: kept, ask_at, .. } = &mut self.rows
            && let Some(journal) = kept
            && journal.push(cells)? > *ask_at
        {
            if plan::may_slide(step.registration()) { *ask_at = usize::MAX } else { *kept = None }
        }
        Ok(())
    }

    #[inline(never)]
    fn add_values(&mut self, cells: &[Cell<&[u8]>]) -> Result<(), Error> {
        with_row(
            &self.binding,
            self.is_narrowed,
            cells,
            #[inline(always)]
            |values| match &mut self.rows {
                Rows::Growing { state, .. } => state.update_row(values, 0),
                Rows::Sliding(window) => window.add_row(values),
            },
        )
    }

    pub(super) fn remove(&mut self, cells: &[Cell<&[u8]>]) -> Result<(), Error> {
        let Self { binding, rows, is_narrowed } = self;
        if let Rows::Growing { journal, .. } = rows {
            let function = binding.bound.resolved().function();
            let lost = || {
                Error::execution(format!("{function} cannot slide over a first frame this large; give it `retract`"))
            };
            let mut window = binding.bound.window()?;
            journal
                .as_ref()
                .ok_or_else(lost)?
                .replay(cells.len(), |cells| with_row(binding, *is_narrowed, cells, |values| window.add_row(values)))?;
            *rows = Rows::Sliding(window);
        }
        let Rows::Sliding(window) = rows else { unreachable!("it has just been made to slide") };
        with_row(binding, *is_narrowed, cells, |values| window.remove_row(values))
    }

    pub(super) fn result(&mut self, write: impl FnOnce(Value<'_>, &Type) -> Result<(), Error>) -> Result<(), Error> {
        let value = match &mut self.rows {
            Rows::Growing { state, .. } => state.finish_row(0),
            Rows::Sliding(window) => window.value(),
        };
        write(value?, &self.binding.bound.output().ty)
    }
}

#[inline(always)]
fn with_row(
    binding: &Binding<Aggregate>,
    is_narrowed: bool,
    cells: &[Cell<&[u8]>],
    mut work: impl FnMut(&[Value<'_>]) -> Result<(), Error>,
) -> Result<(), Error> {
    let outcome = with_values(
        &binding.readings,
        cells,
        #[inline(always)]
        |values| {
            let cast = if is_narrowed { Some(narrowed(binding, values)?) } else { None };
            Ok(work(cast.as_deref().unwrap_or(values)))
        },
    );
    outcome.flatten().unwrap_or_else(|(position, error)| work(&nulls_or_error(binding, cells, position, &error)?))
}

/// The values in the types that the first row chose, if nothing is lost.
#[inline(never)]
fn narrowed<'a>(binding: &Binding<Aggregate>, values: &[Value<'a>]) -> Result<Vec<Value<'a>>, (usize, Error)> {
    let types = binding.bound.resolved().contract().row_arguments();
    let cast = |(position, (value, ty)): (usize, (&Value<'a>, &Type))| {
        if !binding.readings[position].is_open() {
            return Ok(value.clone());
        }
        let cast = value.clone().cast(ty).ok().filter(|cast| cast == value);
        cast.ok_or_else(|| (position, Error::bad_row(format!("it does not fit the type {ty}"))))
    };
    values.iter().zip(types).enumerate().map(cast).collect()
}

/// A row that cannot be read is an error, unless it would be skipped anyway.
#[cold]
fn nulls_or_error(
    binding: &Binding<Aggregate>,
    cells: &[Cell<&[u8]>],
    position: usize,
    error: &Error,
) -> Result<Vec<Value<'static>>, Error> {
    let function = binding.bound.resolved().function();
    if is_skipped(function, cells) {
        return Ok(vec![Value::Null; cells.len()]);
    }
    let advice = match (binding.readings[position].parameter(), cells[position]) {
        (_, Cell::Text(bytes)) if std::str::from_utf8(bytes).is_err() => None,
        (Type::BigDecimal(None), _) => Some("give every row the same decimal places, as with printf('%.2f', x)"),
        (Type::CharArray, _) => Some("use CAST(x AS TEXT)"),
        (Type::ByteArray, _) => Some("use CAST(x AS BLOB)"),
        (Type::Long | Type::Double, _) | (Type::Int, Cell::Real(_)) => {
            Some("use CAST(x AS REAL) or CAST(x AS INTEGER)")
        }
        _ => Some("write every row in one form"),
    };
    let error = unreadable(function, cells, position, error);
    Err(advice.map_or(error.clone(), |advice| {
        Error::new(error.kind(), format!("{error}; a group's first row chooses the types for the rest, so {advice}"))
    }))
}

#[cold]
fn changed_constant(binding: &Binding<Aggregate>, cells: &[Cell<&[u8]>], position: usize) -> Error {
    let error = Error::planning("it must be a constant, but it differs from the group's first row");
    unreadable(binding.bound.resolved().function(), cells, position, &error)
}
