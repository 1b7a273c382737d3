//! One group, from before its overload is known.

use udf_runtime::host::allow_null_for_no_rows;
use udf_runtime::host::dynamic::{Cell, is_skipped};
use udf_runtime::{Error, Function, Type, Value};

use super::frame::Frame;
use super::{Shared, Step};

#[derive(Default)]
pub(super) enum Group {
    #[default]
    Empty,
    /// Only nulls have come, which say nothing of the types. The frame gives the result if nothing else does.
    Undecided {
        rows: usize,
        frame: Result<Frame, Error>,
    },
    Decided(Frame),
    Failed,
}

impl Group {
    #[inline(always)]
    pub(super) fn add(&mut self, cells: &[Cell<&[u8]>], step: Step) -> Result<(), Error> {
        match self {
            Group::Decided(frame) => frame.add(cells, step),
            _ => self.add_undecided(cells, step),
        }
    }

    #[inline(never)]
    fn add_undecided(&mut self, cells: &[Cell<&[u8]>], step: Step) -> Result<(), Error> {
        let start = || Frame::new(step.bind(cells)?);
        if says_nothing(&step.registration().function, cells) {
            if let Group::Empty | Group::Undecided { rows: 0, .. } = self {
                *self = Group::Undecided { rows: 0, frame: start() };
            }
            if let Group::Undecided { rows, frame } = self {
                *rows += 1;
                return frame.iter_mut().try_for_each(|frame| frame.add(cells, step));
            }
        }
        let mut frame = start()?;
        if let Group::Undecided { rows, .. } = *self {
            // They are added again, as a function may count nulls and a window will take them out.
            let mut nulls = cells.to_vec();
            nulls[..frame.row_arguments()].fill(Cell::Null);
            (0..rows).try_for_each(|_| frame.add(&nulls, step))?;
        }
        frame.add(cells, step)?;
        *self = Group::Decided(frame);
        Ok(())
    }

    pub(super) fn remove(&mut self, cells: &[Cell<&[u8]>]) -> Result<(), Error> {
        match self {
            Group::Decided(frame) => frame.remove(cells),
            Group::Undecided { rows: rows @ 1.., frame } => {
                *rows -= 1;
                frame.iter_mut().try_for_each(|frame| frame.remove(cells))
            }
            _ => Err(Error::execution("SQLite took a row out of an empty window")),
        }
    }

    pub(super) fn result(
        &mut self,
        shared: &Shared,
        write: impl FnOnce(Value<'_>, &Type) -> Result<(), Error>,
    ) -> Result<(), Error> {
        match self {
            Group::Decided(frame) | Group::Undecided { frame: Ok(frame), .. } => frame.result(write),
            Group::Undecided { frame: Err(error), .. } => Err(error.clone()),
            Group::Empty => {
                let Some(mut frame) = of_no_rows(shared)? else { return write(Value::Null, &Type::Null) };
                let written = frame.result(write);
                // A window asks again for each row whose frame is empty.
                *self = Group::Undecided { rows: 0, frame: Ok(frame) };
                written
            }
            Group::Failed => Ok(()),
        }
    }
}

/// Whether the row is skipped, or has nothing but nulls for the row parameters.
fn says_nothing(function: &Function, cells: &[Cell<&[u8]>]) -> bool {
    if !cells.contains(&Cell::Null) {
        return false;
    }
    let overloads = function.overloads().iter().filter(|overload| overload.signature().takes(cells.len()));
    let constants = overloads.map(|overload| overload.constant_count()).min();
    constants.is_some_and(|constants| cells[..cells.len() - constants].iter().all(|cell| *cell == Cell::Null))
        || is_skipped(function, cells)
}

/// SQLite shows an aggregate its arguments only with a row. With constants there is no frame, and the result is null.
fn of_no_rows(shared: &Shared) -> Result<Option<Frame>, Error> {
    let function = &shared.registration.function;
    let variadic = function.overloads().iter().find(|overload| overload.signature().rest().is_some());
    // Counts that are near a signature's have registrations of their own.
    let count = shared.registration.count.or(variadic.map(|overload| overload.signature().fixed().len() + 1));
    let count =
        count.ok_or_else(|| Error::planning(format!("{function} has no overload with that number of arguments")))?;
    let overloads = || function.overloads().iter().filter(|overload| overload.signature().takes(count));
    if overloads().all(|overload| overload.constant_count() == 0) {
        return Frame::new(shared.bind_for_no_rows(count)?).map(Some);
    }
    overloads().try_for_each(|overload| allow_null_for_no_rows(function, overload)).map(|()| None)
}
