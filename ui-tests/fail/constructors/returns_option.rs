use udf_runtime::prelude::*;

struct Scaled(f64);

#[udf]
impl Scaled {
    fn new(factor: f64) -> Option<Self> {
        Some(Self(factor))
    }

    fn eval(&self, x: f64) -> f64 {
        x * self.0
    }
}

fn main() {}
