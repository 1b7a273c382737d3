use udf_runtime::prelude::*;

struct Last;

#[udf(aggregate, ordered)]
impl Last {
    async fn update(last: &mut i64, x: i64) {
        *last = x;
    }

    fn finish(last: &i64) -> i64 {
        *last
    }
}

fn main() {}
