use udf_runtime::prelude::*;

struct Size;

#[udf(overload(chararray) => Size)]
impl Size {
    fn eval(text: &str) -> i64 {
        text.len() as i64
    }
}

fn main() {}
