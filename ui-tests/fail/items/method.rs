use udf_runtime::prelude::*;

struct Twice;

impl Twice {
    #[udf]
    fn apply(&self, x: f64) -> f64 {
        x * 2.0
    }
}

fn main() {}
