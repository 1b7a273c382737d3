use udf_runtime::prelude::*;

struct Twice;

#[udf]
impl Twice {
    fn compute(x: f64) -> f64 {
        x * 2.0
    }
}

fn main() {}
