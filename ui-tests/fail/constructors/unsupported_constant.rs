use udf_runtime::prelude::*;

struct Prefix(usize);

#[udf]
impl Prefix {
    fn new(length: usize) -> Self {
        Self(length)
    }

    fn eval(&self, text: &str) -> String {
        text.chars().take(self.0).collect()
    }
}

fn main() {}
