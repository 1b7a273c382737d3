use udf_runtime::prelude::*;

#[udf]
fn repeat(text: &str, times: usize) -> String {
    text.repeat(times)
}

fn main() {}
