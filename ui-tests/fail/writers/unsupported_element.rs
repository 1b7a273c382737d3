use udf_runtime::prelude::*;

#[udf]
fn lengths(_text: &str, _out: &mut BagWriter<usize>) {}

fn main() {}
