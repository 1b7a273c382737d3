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

    fn finish(state: &i64) -> i64 {
        *state
    }

    fn save(state: &i64) -> Vec<u8> {
        state.to_le_bytes().into()
    }
}

fn main() {}
