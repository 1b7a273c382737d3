use udf_runtime::prelude::*;

trait Shape {}

#[udf]
impl dyn Shape {
    fn eval(x: f64) -> f64 {
        x
    }
}

fn main() {}
