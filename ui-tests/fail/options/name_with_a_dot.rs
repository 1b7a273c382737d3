use udf_runtime::prelude::*;

#[udf(name = "math.twice")]
fn twice(x: f64) -> f64 {
    x * 2.0
}

fn main() {}
