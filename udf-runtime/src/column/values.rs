//! Arrays to values and back.

use arrow_array::ArrayRef;
use udf_schema::Type;

use super::{Builder, Column};
use crate::error::{Error, guard};
use crate::types::{Shape, closed, from_arrow};
use crate::value::Value;

impl Value<'_> {
    /// Every row of an array, in any encoding.
    ///
    /// # Errors
    /// The array's type is not supported, or a date lies outside the calendar.
    pub fn from_array(array: &ArrayRef) -> Result<Vec<Value<'static>>, Error> {
        from_arrow(array.data_type())?;
        let column = Column::new(array, &Shape::ANY)?;
        guard(|| Ok((0..array.len()).map(|row| column.value(row).into_owned()).collect()))
    }

    /// An array of the Arrow type of `ty`, with each value converted as by [`Value::cast`].
    ///
    /// # Errors
    /// A value that the type cannot hold; [`Error::row`] says which.
    pub fn to_array(values: &[Value<'_>], ty: &Type) -> Result<ArrayRef, Error> {
        let mut builder = Builder::new(&closed(ty), values.len())?;
        for (row, value) in values.iter().enumerate() {
            builder.push_value(value).map_err(|error| error.at_row(row))?;
        }
        builder.finish()
    }
}
