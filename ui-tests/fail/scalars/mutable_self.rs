use udf_runtime::prelude::*;

struct Counter;

#[udf]
impl Counter {
    fn eval(&mut self) -> i64 {
        1
    }
}

fn main() {}
