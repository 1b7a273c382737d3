//! Our side of the ABI with no engine around it, which valgrind runs in seconds. It calls all of numbers.c.

use udf_runtime::{Groups, Registry, Result, RowBuffer, Type, Value};

fn main() -> Result<()> {
    // SAFETY: numbers.c follows the header.
    let registry = unsafe { Registry::load(std::env::args().nth(1).ok_or("usage: loader LIBRARY")?) }?;
    let column = |ty: &str| -> Result<_> {
        Ok(Value::to_array(&[9.into(), 1.into(), Value::Null, 3.into()], &ty.parse()?)?.slice(1, 3))
    };
    let show = |name: &str, arrays: &[_]| match registry.call(name, arrays).and_then(|array| Value::from_array(&array))
    {
        Ok(values) => println!("{}", Value::Bag(values)),
        Err(error) => println!("{error}"),
    };
    let (two, huge) =
        (Value::to_array(&[2.into()], &Type::Long)?, Value::to_array(&[(1_i64 << 62).into()], &Type::Long)?);
    for ty in ["int", "long", "float", "double", "smallint"] {
        show("scale", &[column(ty)?, two.clone()]);
    }
    show("scale", &[column("long")?, huge.clone()]);
    show("try_scale", &[column("long")?, huge]);
    show("repeat", &[column("int")?]);

    let (inputs, long) = ([column("long")?.into()], [Type::Long.into()]);
    let mut unfinished = registry.resolve("repeat", &long)?.table()?.open(&inputs, 3)?;
    println!("{:?}", unfinished.next_chunk(2)?.map(|chunk| chunk.source_rows));

    let mut states = registry.resolve("tally", &long)?.aggregate()?.states(3)?;
    states.update(&inputs, 3, Groups::Each(&[1, 1, 2]), None)?;
    states.combine(1, None, 2)?;
    states.discard(1)?;
    states.reset(1)?;
    println!("{} in {} bytes", Value::Bag(Value::from_array(&states.finish(Groups::Range(0..2))?)?), states.size()?);
    println!("{}", states.update(&inputs, 3, Groups::One(2), None).unwrap_err());

    // Only the overload for longs has a row entry.
    states.update_row(&[Value::Long(5)], 1)?;
    println!("{}", states.finish_row(1)?);
    for value in [Value::Int(4), Value::Long(4), Value::Long(i64::MAX)] {
        let scale = registry.resolve("scale", &[value.ty().into(), Value::Long(2).into()])?.scalar()?;
        match scale.call_row(&[value], &mut RowBuffer::default()) {
            Ok(value) => println!("{value}"),
            Err(error) => println!("{error}"),
        }
    }
    Ok(())
}
