use udf_runtime::prelude::*;

struct Last;

#[udf(aggregate, ordered, unlisted)]
impl Last {
    fn update(last: &mut i64, x: i64) {
        *last = x;
    }

    fn finish(last: &i64) -> i64 {
        *last
    }
}

#[udf(ordered, overload(long) => Last)]
struct Latest;

fn main() {}
