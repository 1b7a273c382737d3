use udf_runtime::prelude::*;

struct TextSize;

#[udf(unlisted)]
impl TextSize {
    fn eval(&mut self, text: &str) -> i64 {
        text.len() as i64
    }
}

#[udf(overload(chararray) => TextSize)]
struct Size;

fn main() {}
