use udf_runtime::prelude::*;

struct Counter(std::cell::Cell<i64>);

#[udf]
impl Counter {
    fn new() -> Self {
        Self(1.into())
    }

    fn eval(&self) -> i64 {
        self.0.get()
    }
}

fn main() {}
