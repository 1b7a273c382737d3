use udf_runtime::prelude::*;

struct Scaled {
    factor: f64,
}

#[udf]
impl Scaled {
    fn eval(&self, x: f64) -> f64 {
        x * self.factor
    }
}

fn main() {}
