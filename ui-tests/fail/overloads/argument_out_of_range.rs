use udf_runtime::prelude::*;

struct Shift(u8);

#[udf]
impl Shift {
    fn new(bits: u8) -> Self {
        Self(bits)
    }

    fn eval(&self, x: i64) -> i64 {
        x >> self.0
    }
}

#[udf(overload(long) => Shift(300))]
struct Shifted;

fn main() {}
