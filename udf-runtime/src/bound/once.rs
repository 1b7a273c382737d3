//! One call from start to end, for programs and tests.

use arrow_array::ArrayRef;

use crate::contract::{Groups, Input};
use crate::error::Error;
use crate::registry::{FunctionKind, Registry};
use crate::resolve::Argument;

impl Registry {
    /// Resolves and runs one call. A scalar gives a result for each row, a table function a bag for each row, and an
    /// aggregate one result. An array of one value is a constant. To run many batches, [`resolve`](Self::resolve) once.
    ///
    /// # Errors
    /// The call is refused or fails.
    pub fn call(&self, name: &str, arrays: &[ArrayRef]) -> Result<ArrayRef, Error> {
        let rows = arrays.iter().map(|array| array.len()).find(|len| *len != 1).unwrap_or(1);
        let input = |array: &ArrayRef| {
            if array.len() == 1 { Input::Constant(array.clone()) } else { Input::Column(array.clone()) }
        };
        let inputs: Vec<Input> = arrays.iter().map(input).collect();
        let call = self.resolve(name, &inputs.iter().map(Argument::of).collect::<Result<Vec<_>, _>>()?)?;
        if call.function().kind() != FunctionKind::Aggregate {
            return call.scalar()?.call(&inputs, rows);
        }
        let mut states = call.aggregate()?.states(1)?;
        states.update(&inputs, rows, Groups::One(0), None)?;
        states.finish(Groups::One(0))
    }
}
