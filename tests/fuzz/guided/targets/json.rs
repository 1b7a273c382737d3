//! JSON that is read as a value is printed as JSON that reads the same.

#![no_main]

use serde_json::value::RawValue;
use udf_guided::{TYPES, accepted, choose, seeds_of, target, through_array};
use udf_runtime::host::json;
use udf_runtime::{Type, Value};

target!(seeds, check);

fn seeds() -> Vec<Vec<u8>> {
    seeds_of(&*TYPES, |sample| [json::print(&sample.value, &sample.ty).unwrap()])
}

fn parsed(text: &str, ty: &Type) -> Option<(Value<'static>, String)> {
    let value = accepted(json::parse(text, ty))?;
    let printed = String::from_utf8(accepted(json::print(&value, ty))?).unwrap();
    serde_json::from_str::<&RawValue>(&printed).unwrap();
    Some((value, printed))
}

fn check(mut input: &[u8]) -> Option<()> {
    let (ty, text) = (&choose(&*TYPES, &mut input)?.ty, str::from_utf8(input).ok()?);
    // With no type, a wide number is printed as text, and so comes back as text.
    if let Some((_, printed)) = parsed(text, &Type::Any) {
        assert_eq!(parsed(&printed, &Type::Any).unwrap().1, printed);
    }
    let (value, printed) = parsed(text, ty)?;
    assert_eq!(json::parse(&printed, ty).as_ref(), Ok(&value), "{printed}");
    assert_eq!(through_array(&value, ty), Some(value));
    Some(())
}
