//! Arrays to values and back.

use arrow_array::ArrayRef;
use udf_schema::Type;

use super::budget::{LIMIT, check_limit, check_memory};
use super::{Builder, Column};
use crate::error::{Error, guard};
use crate::types::{Shape, closed, from_arrow};
use crate::value::Value;

impl Value<'_> {
    /// Every row of an array, in any encoding.
    ///
    /// # Errors
    /// The array's type is not supported, a date lies outside the calendar, or one value would take over 2 GiB.
    pub fn from_array(array: &ArrayRef) -> Result<Vec<Value<'static>>, Error> {
        from_arrow(array.data_type())?;
        let column = Column::new(array, &Shape::ANY)?;
        let bytes = |rows| column.values_in(rows).saturating_mul(size_of::<Value<'_>>());
        if bytes(0..array.len()) > LIMIT {
            (0..array.len()).try_for_each(|row| check_limit(bytes(row..row + 1)))?;
        }
        check_memory(bytes(0..array.len()) + column.text_bytes(array.len()))?;
        guard(|| Ok((0..array.len()).map(|row| column.value(row).into_owned()).collect()))
    }

    /// An array of the Arrow type of `ty`, with each value converted as by [`Value::cast`].
    ///
    /// # Errors
    /// A value that the type cannot hold; [`Error::row`] says which.
    pub fn to_array(values: &[Value<'_>], ty: &Type) -> Result<ArrayRef, Error> {
        let mut builder = Builder::new(&closed(ty), values.len())?;
        for (row, value) in values.iter().enumerate() {
            guard(|| Ok(builder.push_value(value)?)).map_err(|error| error.at_row(row))?;
        }
        builder.finish()
    }
}
