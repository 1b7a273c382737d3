use udf_runtime::Scratch;
use udf_runtime::prelude::*;

struct Last;

#[udf(aggregate, ordered)]
impl Last {
    fn update(last: &mut i64, x: i64) {
        *last = x;
    }

    fn finish(last: &i64, _kept: &mut Scratch<String>) -> i64 {
        *last
    }
}

fn main() {}
