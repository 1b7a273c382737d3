use udf_runtime::prelude::*;

#[udf]
fn length(text: &str) -> Result<u128> {
    Ok(text.len() as u128)
}

fn main() {}
