use udf_runtime::prelude::*;

#[udf]
fn log(text: &str) {
    println!("{text}");
}

fn main() {}
