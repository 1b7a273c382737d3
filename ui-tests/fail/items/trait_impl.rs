use udf_runtime::prelude::*;

struct Twice;

#[udf]
impl Default for Twice {
    fn default() -> Self {
        Self
    }
}

fn main() {}
