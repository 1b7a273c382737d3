//! A host program, written against the first release. It never changes.

#![allow(warnings, clippy::all)]

mod bound;
mod engines;
mod functions;
mod registry;
mod tester;
mod types;
mod values;

use std::sync::LazyLock;

use udf_runtime::arrow::array::ArrayRef;
use udf_runtime::{Registry, Type, Value};

static LINKED: LazyLock<Registry> = LazyLock::new(|| Registry::linked().unwrap());

fn ty(text: &str) -> Type {
    text.parse().unwrap()
}

fn array<'a, V: Into<Value<'a>>>(of: &str, values: impl IntoIterator<Item = V>) -> ArrayRef {
    Value::to_array(&values.into_iter().map(Into::into).collect::<Vec<_>>(), &ty(of)).unwrap()
}

fn values(array: &ArrayRef) -> Vec<Value<'static>> {
    Value::from_array(array).unwrap()
}

fn longs<const N: usize>(numbers: [i64; N]) -> Vec<Value<'static>> {
    numbers.map(Value::Long).to_vec()
}
