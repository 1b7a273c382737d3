//! Short ways to make columns and calls.

use std::sync::LazyLock;

pub use udf_runtime::arrow::array::{Array, ArrayRef};
pub use udf_runtime::prelude::*;
use udf_runtime::{Argument, Call, Error, Input, RowBuffer};

pub static REGISTRY: LazyLock<Registry> = LazyLock::new(|| Registry::linked().unwrap());

pub const NULL: Value<'static> = Value::Null;

/// `values![1i64, NULL, "a"]`
macro_rules! values {
    ($($value:expr),* $(,)?) => { vec![$(udf_runtime::Value::from($value)),*] };
}
pub(crate) use values;

pub fn array(ty: &str, values: Vec<Value<'_>>) -> ArrayRef {
    Value::to_array(&values, &ty.parse().unwrap()).unwrap()
}

pub fn column(ty: &str, values: Vec<Value<'_>>) -> Input {
    Input::Column(array(ty, values))
}

pub fn constant<'a>(value: impl Into<Value<'a>>) -> Input {
    let value = value.into();
    Input::Constant(Value::to_array(std::slice::from_ref(&value), &value.ty()).unwrap())
}

pub fn decimal(text: &str) -> Value<'static> {
    text.parse::<Decimal>().unwrap().into()
}

pub fn read(array: &ArrayRef) -> Vec<Value<'static>> {
    array.to_data().validate_full().unwrap();
    Value::from_array(array).unwrap()
}

pub fn resolve(name: &str, inputs: &[Input]) -> Result<Call, Error> {
    REGISTRY.resolve(name, &inputs.iter().map(Argument::of).collect::<Result<Vec<_>, _>>()?)
}

pub fn rows(inputs: &[Input]) -> usize {
    inputs.iter().find_map(|input| if let Input::Column(array) = input { Some(array.len()) } else { None }).unwrap_or(1)
}

/// By the batch entry alone, for functions that count their calls.
pub fn call_batch(name: &str, inputs: &[Input], rows: usize) -> Result<Vec<Value<'static>>, Error> {
    let scalar = resolve(name, inputs)?.scalar()?;
    let results = scalar.call(inputs, rows)?;
    assert_eq!(results.data_type(), scalar.data_type());
    Ok(read(&results))
}

/// By the batch entry and the row entry, which must agree.
pub fn try_call(name: &str, inputs: &[Input]) -> Result<Vec<Value<'static>>, Error> {
    let (scalar, mut buffer) = (resolve(name, inputs)?.scalar()?, RowBuffer::default());
    let by_row = (0..rows(inputs)).map(|row| {
        let values: Vec<_> = inputs.iter().map(|input| read(input.slice(row, 1).array()).remove(0)).collect();
        scalar.call_row(&values, &mut buffer).map(Value::into_owned)
    });
    let (by_row, by_batch) = (by_row.collect::<Result<Vec<_>, _>>(), call_batch(name, inputs, rows(inputs)));
    assert_eq!(by_row.as_ref().map_err(Error::to_string), by_batch.as_ref().map_err(Error::to_string));
    by_batch
}

pub fn call(name: &str, inputs: &[Input]) -> Vec<Value<'static>> {
    try_call(name, inputs).unwrap()
}

pub fn refusal(name: &str, inputs: &[Input]) -> String {
    try_call(name, inputs).unwrap_err().to_string()
}

#[track_caller]
pub fn assert_says(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}
