use udf_runtime::prelude::*;

struct Prefixed<'a>(&'a str);

#[udf]
impl<'a> Prefixed<'a> {
    fn new(prefix: &'a str) -> Self {
        Self(prefix)
    }

    fn eval(&self, text: &str) -> bool {
        text.starts_with(self.0)
    }
}

fn main() {}
