use udf_runtime::prelude::*;

struct Last;

#[udf(aggregate, ordered)]
impl Last {
    fn update(last: &mut i64, x: i64) {
        *last = x;
    }

    fn merg(last: &mut i64, later: &i64) {
        *last = *later;
    }

    fn finish(last: &i64) -> i64 {
        *last
    }
}

fn main() {}
