use udf_runtime::prelude::*;

struct Total;

#[udf(aggregate)]
impl Total {
    fn update(state: &mut i64, x: u128) {
        *state += x as i64;
    }

    fn merge(state: &mut i64, other: &i64) {
        *state += other;
    }

    fn finish(state: &i64) -> i64 {
        *state
    }
}

fn main() {}
