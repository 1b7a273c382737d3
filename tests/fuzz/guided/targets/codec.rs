//! Bytes that are read as a value are written as bytes that read the same, and a cell agrees with its value.

#![no_main]

use udf_guided::{TYPES, accepted, choose, seeds_of, target, through_array};
use udf_runtime::host::Layout;
use udf_runtime::{Type, Value};

target!(seeds, check);

fn written(value: &Value<'_>, ty: &Type) -> Vec<u8> {
    let mut bytes = Vec::new();
    Layout::of(ty).unwrap().write(value, &mut bytes).unwrap();
    bytes
}

/// The type of the bytes, the bytes, and then a type to cast them to.
fn seeds() -> Vec<Vec<u8>> {
    seeds_of(&*TYPES, |sample| [3, 10, 12].map(|cast| [written(&sample.value, &sample.ty), vec![cast]].concat()))
}

fn check(mut input: &[u8]) -> Option<()> {
    let ty = &choose(&*TYPES, &mut input)?.ty;
    let (layout, bytes) = (Layout::of(ty).unwrap(), input);
    accepted(Layout::of(&Type::Any).unwrap().read(&mut { bytes }));
    let mut after_cell = bytes;
    let cell = layout.read_cell(&mut after_cell);
    let value = accepted(layout.read(&mut input))?;
    assert!(cell.is_none() || after_cell == input);

    if let Some(target) = choose(&*TYPES, &mut input)
        && let Some(cast) = accepted(Layout::cast(ty, &target.ty).unwrap().read(&mut { bytes }))
    {
        through_array(&cast, &target.ty);
    }
    let held = through_array(&value, ty)?;
    for value in [value, held] {
        let bytes = written(&value, ty);
        let mut rest = bytes.as_slice();
        assert_eq!(layout.read(&mut rest), Ok(value));
        assert!(rest.is_empty());
    }
    Some(())
}
