use udf_runtime::prelude::*;

struct Same;

#[udf(output = "long")]
impl Same {
    fn output(&self) -> Type {
        Type::Long
    }

    fn eval(x: i64) -> i64 {
        x
    }
}

fn main() {}
