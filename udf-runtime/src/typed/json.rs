//! Serde types as JSON.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::arg::TEXT;
use super::{IntoOutput, Output, Refined, Refines, State, TryFromArg};
use crate::column::Builder;
use crate::error::{Error, Result};
use crate::types::{Refinement, Shape};
use crate::value::abridged;

/// Any serde type as the type `json`: an argument, a result or an aggregate's state.
///
/// ```
/// use udf_runtime::Json;
/// use udf_runtime::prelude::*;
///
/// #[udf]
/// fn sorted_json(mut numbers: Json<Vec<i64>>) -> Json<Vec<i64>> {
///     numbers.sort();
///     numbers
/// }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Json<T>(pub T);

derefs!(Json);

impl Refines for Json<()> {
    const SHAPE: Shape = Shape::Refined(&TEXT, Refinement::Json);
}

impl<T: DeserializeOwned + 'static> TryFromArg for Json<T> {
    type Arg<'a> = Refined<&'a str, Json<()>>;

    fn try_from_arg(text: Self::Arg<'_>) -> Result<Self> {
        serde_json::from_str(text.0).map(Json).map_err(|error| {
            let (shown, why) = (abridged(&text.0.into()), error.to_string());
            match error.is_data() {
                true => format!("the JSON {shown} does not fit {}: {why}", super::text::short_name::<T>()),
                false if why.starts_with("recursion limit") => format!("the JSON {shown} nests more than 127 deep"),
                false => format!("{shown} is not JSON: {why}"),
            }
            .into()
        })
    }
}

impl<T: Serialize> IntoOutput for Json<T> {
    type Output = Refined<String, Json<()>>;

    fn into_output(self) -> Self::Output {
        let unwritable = |why| Error::bad_row(format!("the result cannot be written as JSON: {why}")).raise();
        Refined::new(serde_json::to_string(&self.0).unwrap_or_else(unwritable))
    }
}

impl TryFromArg for serde_json::Value {
    type Arg<'a> = Refined<&'a str, Json<()>>;

    fn try_from_arg(text: Self::Arg<'_>) -> Result<Self> {
        Json::try_from_arg(text).map(|json| json.0)
    }
}

impl IntoOutput for serde_json::Value {
    type Output = Json<Self>;

    fn into_output(self) -> Json<Self> {
        Json(self)
    }
}

macro_rules! states {
    ($([$($generics:tt)*] $state:ty, |$this:ident| $held:expr;)*) => {$(
        impl<$($generics)*> State for $state {
            const HAS_HEAP: bool = true;
            type Known = ();

            fn write(&self, builder: &mut Builder) -> Result<(), Error> {
                let $this = self;
                Json($held).append(builder)
            }

            /// Serde cannot tell, so the length of its text stands in.
            fn heap_size(&self) -> usize {
                let $this = self;
                serde_json::to_vec($held).map_or(0, |text| text.len())
            }
        }
    )*};
}

states! {
    [T: Serialize + DeserializeOwned + Send + 'static] Json<T>, |json| &json.0;
    [] serde_json::Value, |json| json;
}
