use udf_runtime::prelude::*;

struct Prefixed(String);

#[udf]
impl Prefixed {
    fn new(prefix: &str) -> Self {
        Self(prefix.to_owned())
    }

    fn eval(&self, text: &str) -> bool {
        text.starts_with(&self.0)
    }
}

#[udf(overload(chararray) => Prefixed(80))]
struct IsLink;

fn main() {}
