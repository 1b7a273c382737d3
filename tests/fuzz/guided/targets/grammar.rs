//! A type, a schema or a signature that parses prints as text that parses to the same.

#![no_main]

use std::fmt::{Debug, Display};
use std::str::FromStr;

use udf_guided::{TYPES, accepted, target, through_array};
use udf_runtime::host::Layout;
use udf_runtime::{ParseError, Schema, Signature, Type, Value, from_arrow, to_arrow};

target!(seeds, check);

fn seeds() -> Vec<Vec<u8>> {
    let others = ["a:int, `b``c`:bag{t:tuple(x:map[])}", "long, any...", "DECIMAL, datetime, time, duration, null"];
    TYPES.iter().map(|sample| sample.ty.to_string()).chain(others.map(String::from)).map(Vec::from).collect()
}

fn parsed<T: FromStr<Err = ParseError> + Display + Debug + PartialEq>(text: &str) -> Option<T> {
    let value: T = text.parse().map_err(|error: ParseError| assert!(!error.to_string().is_empty())).ok()?;
    assert_eq!(value.to_string().parse().as_ref(), Ok(&value), "{value}");
    Some(value)
}

fn check(input: &[u8]) -> Option<()> {
    let text = str::from_utf8(input).ok()?;
    let (ty, schema, signature) = (parsed::<Type>(text), parsed::<Schema>(text), parsed::<Signature>(text));
    if let Some(ty) = &ty {
        accepted(Layout::of(ty));
        if let Some(arrow) = accepted(to_arrow(ty)) {
            accepted(from_arrow(&arrow));
            // Each vector in a null has all its numbers.
            if !ty.has(&|ty| matches!(ty, Type::Vector(_, Some(100..)))) {
                assert!(through_array(&Value::Null, ty).is_none_or(|value| value.is_null()));
            }
        }
    }
    (ty.is_some() || schema.is_some() || signature.is_some()).then_some(())
}
