use udf_runtime::Scratch;
use udf_runtime::prelude::*;

#[udf]
fn kept<'a>(_x: i64, text: &'a mut Scratch<String>) -> &'a str {
    text
}

fn main() {}
