use udf_runtime::prelude::*;

struct Twice;

#[udf(factory("double"))]
impl Twice {
    fn eval(x: f64) -> f64 {
        x * 2.0
    }
}

fn main() {}
