use udf_runtime::prelude::*;

#[udf]
fn length(text: &str) -> Result<usize> {
    Ok(text.len())
}

fn main() {}
