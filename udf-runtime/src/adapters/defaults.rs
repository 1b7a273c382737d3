//! Gives a kernel the defaults of the row arguments that its call leaves out.

use udf_schema::Type;

use super::wrapped::Adapter;
use crate::column::{BLOCK, layout};
use crate::contract::{Batch, Contract, Input, Row};
use crate::error::Error;
use crate::value::{Cell, Value};

pub(crate) struct Defaults {
    /// In the order of their positions.
    omitted: Vec<Omitted>,
    /// Of all the kernel's row arguments.
    types: Vec<Type>,
}

struct Omitted {
    position: usize,
    value: Value<'static>,
    block: Input,
}

impl Defaults {
    /// `whole` is the kernel's contract, which has a constant at each of the rising `positions`.
    pub(crate) fn new(whole: &Contract, positions: &[usize]) -> Result<Self, Error> {
        let omitted = |position: &usize| {
            let value = whole.constant(*position).cloned().unwrap_or_default();
            let one = Value::to_array(std::slice::from_ref(&value), &whole.arguments[*position])?;
            Ok(Omitted { position: *position, value, block: Input::Constant(layout::repeated(&one, BLOCK)?) })
        };
        let omitted = positions.iter().map(omitted).collect::<Result<_, Error>>()?;
        Ok(Self { omitted, types: whole.row_arguments().to_vec() })
    }

    fn filled<'a, T>(&'a self, mut given: Vec<T>, default: impl Fn(&'a Omitted) -> T) -> Vec<T> {
        self.omitted.iter().for_each(|omitted| given.insert(omitted.position, default(omitted)));
        given
    }
}

impl Adapter for Defaults {
    fn batch<T>(&self, batch: &Batch<'_>, step: impl FnOnce(&Batch<'_>) -> T) -> T {
        batch.with_inputs(&self.filled(batch.inputs.to_vec(), |omitted| omitted.block.clone()), &self.types, step)
    }

    fn row<T>(&self, row: Row<'_>, step: impl FnOnce(Row<'_>) -> T) -> T {
        let values = self.filled(row.values.iter().map(Value::borrowed).collect(), |omitted| omitted.value.borrowed());
        step(Row { values: &values, types: &self.types })
    }

    fn cells<'a>(&'a self, cells: &[Cell<&'a [u8]>], step: impl FnOnce(&[Cell<&'a [u8]>])) {
        let mut room = [Cell::Null; 8];
        let Some(whole) = room.get_mut(..self.types.len()) else { return };
        let (mut given, mut omitted) = (cells.iter().copied(), self.omitted.iter().peekable());
        for (position, slot) in whole.iter_mut().enumerate() {
            let cell = match omitted.next_if(|omitted| omitted.position == position) {
                Some(omitted) => cell_of(&omitted.value),
                None => given.next(),
            };
            let Some(cell) = cell else { return };
            *slot = cell;
        }
        step(whole);
    }
}

fn cell_of<'a>(value: &'a Value<'_>) -> Option<Cell<&'a [u8]>> {
    Some(match value {
        Value::Null => Cell::Null,
        Value::Boolean(truth) => Cell::Integer((*truth).into()),
        Value::Int(whole) => Cell::Integer((*whole).into()),
        Value::Long(whole) => Cell::Integer(*whole),
        Value::Double(x) => Cell::Real(x.to_bits()),
        Value::CharArray(text) => Cell::Text(text.as_bytes()),
        _ => return None,
    })
}
