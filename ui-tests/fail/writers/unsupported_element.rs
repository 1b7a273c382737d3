use udf_runtime::prelude::*;

#[udf]
fn lengths(_text: &str, _out: &mut BagWriter<u128>) {}

fn main() {}
