//! The rows of one call of a table function.

use std::rc::Rc;

use udf_runtime::host::dynamic::{Cell, is_skipped, unreadable};
use udf_runtime::{Error, Input, Table, TableRows, Type, Value};

use super::columns::{Columns, Source};
use crate::values::{Binding, Resolver, with_values};

/// Chunks start small and double, so that a LIMIT leaves little work wasted.
const FIRST_CHUNK: usize = 32;
const LARGEST_CHUNK: usize = 1024;

#[derive(Default)]
pub(super) struct Scan {
    pub(super) arguments: Vec<Cell<Box<[u8]>>>,
    pub(super) row_number: i64,
    /// Kept from call to call, since a join makes one for each of its rows.
    layout: Option<(Rc<Binding<Table>>, Vec<Source>)>,
    rows: Option<TableRows>,
    chunk: Vec<Value<'static>>,
    place: usize,
}

impl Scan {
    pub(super) fn start(
        &mut self,
        resolver: &mut Resolver<Table>,
        columns: &Columns,
        cells: &[Cell<&[u8]>],
    ) -> Result<(), Error> {
        let arguments = cells.iter().map(|cell| cell.keep()).collect();
        *self = Self { arguments, layout: self.layout.take(), ..Self::default() };
        if is_skipped(resolver.function(), cells) {
            return Ok(());
        }
        let binding = resolver.resolve(cells)?;
        let (table, function) = (&binding.bound, resolver.function());
        let inputs = with_values(&binding.readings, cells, |values| {
            let input = |(value, ty)| Value::to_array(std::slice::from_ref(value), ty).map(Input::Column);
            values.iter().zip(&binding.row_types).map(input).collect::<Result<Vec<_>, _>>()
        });
        let inputs = inputs.map_err(|(position, error)| unreadable(function, cells, position, &error))??;
        self.rows = Some(table.open(&inputs, 1)?);
        if !self.layout.as_ref().is_some_and(|(known, _)| Rc::ptr_eq(known, &binding)) {
            let unknown =
                || Error::execution(format!("{function} gives {}, not the columns that it states", table.output().ty));
            let sources = columns.sources(table.output(), function).ok_or_else(unknown)?;
            self.layout = Some((binding, sources));
        }
        self.refill()
    }

    /// Says whether there is a row without a [`refill`](Self::refill).
    pub(super) fn advance(&mut self) -> bool {
        self.place += 1;
        self.row_number += 1;
        !self.is_done()
    }

    pub(super) fn refill(&mut self) -> Result<(), Error> {
        let most = (self.chunk.len() * 2).clamp(FIRST_CHUNK, LARGEST_CHUNK);
        self.place = 0;
        self.chunk.clear();
        if let Some(chunk) = self.rows.as_mut().map(|rows| rows.next_chunk(most)).transpose()?.flatten() {
            self.chunk = Value::from_array(&chunk.values)?;
        }
        Ok(())
    }

    pub(super) fn is_done(&self) -> bool {
        self.place >= self.chunk.len()
    }

    /// A visible column of the current row, or None for a null.
    pub(super) fn value(&self, column: usize) -> Option<(&Value<'static>, &Type)> {
        let ((binding, sources), row) = (self.layout.as_ref()?, self.chunk.get(self.place)?);
        match (sources[column], row, &binding.bound.output().ty) {
            (Source::Whole, _, ty) => Some((row, ty)),
            (Source::Field(field), Value::Tuple(values), Type::Tuple(schema)) => {
                Some((&values[field], &schema.fields()[field].ty))
            }
            _ => None,
        }
    }
}
