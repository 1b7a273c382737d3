use udf_runtime::prelude::*;

#[udf(name = double)]
fn twice(x: f64) -> f64 {
    x * 2.0
}

fn main() {}
