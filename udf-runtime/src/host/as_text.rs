//! Results as text, in an engine that lacks their type.

use arrow_array::ArrayRef;
use arrow_schema::DataType;
use udf_schema::Type;

use crate::bound::converted;
use crate::error::Error;
use crate::types::to_arrow;

/// Turns the UUIDs or intervals in a result into text, at any depth. The text reads back as an argument.
#[derive(Clone, Debug)]
pub struct AsText(Option<(Type, Type)>);

impl AsText {
    /// For results of the type `made`, in an engine that has none of the `lacking` types.
    pub fn new(made: &Type, lacking: &[Type]) -> Self {
        let shown = || made.replaced(&|ty| lacking.contains(ty).then_some(Type::CharArray));
        Self(made.has(&|ty| lacking.contains(ty)).then(|| (made.clone(), shown())))
    }

    /// The type that the engine sees, for results that are made as `made`.
    ///
    /// # Errors
    /// The type is open.
    pub fn data_type(&self, made: &DataType) -> Result<DataType, Error> {
        self.0.as_ref().map_or_else(|| Ok(made.clone()), |(_, shown)| to_arrow(shown))
    }

    /// The results as the engine sees them.
    ///
    /// # Errors
    /// They are past the limit of size.
    pub fn array(&self, results: ArrayRef) -> Result<ArrayRef, Error> {
        match &self.0 {
            Some((made, shown)) => converted(&results, made, shown),
            None => Ok(results),
        }
    }
}
