use udf_runtime::prelude::*;

struct Scaled;

#[udf]
impl Scaled {
    fn new(&self) -> Self {
        Self
    }

    fn eval(&self, x: f64) -> f64 {
        x
    }
}

fn main() {}
