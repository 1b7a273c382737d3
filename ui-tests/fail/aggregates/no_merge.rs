use udf_runtime::prelude::*;

struct Total;

#[udf(aggregate)]
impl Total {
    fn update(state: &mut i64, x: i64) {
        *state += x;
    }

    fn finish(state: &i64) -> i64 {
        *state
    }
}

fn main() {}
