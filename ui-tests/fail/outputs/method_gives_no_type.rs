use udf_runtime::prelude::*;

struct Same;

#[udf]
impl Same {
    fn output(&self) -> &str {
        "long"
    }

    fn eval(x: i64) -> i64 {
        x
    }
}

fn main() {}
