//! Rows as bytes, to keep past their batch or to compare.

use udf_schema::Type;

use super::{Batch, Input};
use crate::column::{Column, length_budget};
use crate::error::Error;
use crate::types::Shape;
use crate::value::{Layout, Value};

/// Writes and reads the rows of one call. A row is its values, each in its layout.
pub(crate) struct RowCodec(Vec<Layout>);

impl RowCodec {
    pub(crate) fn new(types: &[Type]) -> Result<Self, Error> {
        // An engine with no static types may give an `any` parameter another of these in each row.
        let layout = |ty: &Type| match ty {
            Type::Null | Type::Long | Type::Double | Type::CharArray | Type::ByteArray => Layout::of(&Type::Any),
            other => Layout::of(other),
        };
        types.iter().map(layout).collect::<Result<_, _>>().map(Self)
    }

    pub(crate) fn write(&self, values: &[Value<'_>], out: &mut Vec<u8>) -> Result<(), Error> {
        // A row of no values must still be counted.
        out.extend(self.0.is_empty().then_some(0));
        let allow = length_budget();
        self.0.iter().zip(values).try_for_each(|(layout, value)| layout.write_within(value, out, &allow))
    }

    /// Shows `take` the number and the bytes of each live row.
    pub(crate) fn each_row(
        &self,
        batch: &Batch<'_>,
        mut take: impl FnMut(usize, &[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let columns = batch.inputs.iter().map(|input| Column::new(input.array(), &Shape::ANY));
        let columns = columns.collect::<Result<Vec<_>, _>>()?;
        let (mut values, mut bytes) = (Vec::new(), Vec::new());
        for row in (0..batch.rows).filter(|row| batch.live().is_none_or(|live| live.is_valid(*row))) {
            batch.unwound_at.set(Some(row));
            values.clear();
            values.extend(columns.iter().zip(batch.inputs).map(|(column, input)| match input {
                Input::Column(_) => column.value(row),
                Input::Constant(_) => column.value(0),
            }));
            bytes.clear();
            self.write(&values, &mut bytes).map_err(|error| error.at_row(row))?;
            take(row, &bytes)?;
        }
        batch.unwound_at.set(None);
        Ok(())
    }

    /// Takes a row from the front of `bytes`, in place of what `values` held.
    pub(crate) fn read<'a>(&self, bytes: &mut &'a [u8], values: &mut Vec<Value<'a>>) -> Result<(), Error> {
        values.clear();
        if self.0.is_empty() {
            bytes.split_off_first();
        }
        self.0.iter().try_for_each(|layout| layout.read_into(bytes, values.push_mut(Value::Null)))
    }
}
