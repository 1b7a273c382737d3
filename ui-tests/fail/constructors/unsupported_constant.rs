use udf_runtime::prelude::*;

struct Prefix(u128);

#[udf]
impl Prefix {
    fn new(length: u128) -> Self {
        Self(length)
    }

    fn eval(&self, text: &str) -> String {
        text.chars().take(self.0 as usize).collect()
    }
}

fn main() {}
