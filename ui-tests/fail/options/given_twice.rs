use udf_runtime::prelude::*;

#[udf(exact, exact)]
fn twice(x: f64) -> f64 {
    x * 2.0
}

fn main() {}
