use udf_runtime::prelude::*;

#[udf]
fn length(text: impl AsRef<str>) -> i64 {
    text.as_ref().len() as i64
}

fn main() {}
