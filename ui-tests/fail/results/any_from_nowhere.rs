use udf_runtime::prelude::*;

#[udf]
fn one(_text: &str) -> Value<'static> {
    Value::Long(1)
}

fn main() {}
