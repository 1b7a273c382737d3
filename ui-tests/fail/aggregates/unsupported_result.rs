use udf_runtime::prelude::*;

struct Total;

#[udf(aggregate)]
impl Total {
    fn update(state: &mut i64, x: i64) {
        *state += x;
    }

    fn merge(state: &mut i64, other: &i64) {
        *state += other;
    }

    fn finish(state: &i64) -> u128 {
        *state as u128
    }
}

fn main() {}
