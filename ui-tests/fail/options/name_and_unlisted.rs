use udf_runtime::prelude::*;

#[udf(unlisted, name = "double", overload(double) => Twice)]
fn twice(x: f64) -> f64 {
    x * 2.0
}

fn main() {}
