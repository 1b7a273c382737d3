use udf_runtime::prelude::*;

#[derive(Record)]
struct Tally(i64);

struct Total;

#[udf(aggregate)]
impl Total {
    fn update(state: &mut Tally, x: i64) {
        state.0 += x;
    }

    fn merge(state: &mut Tally, other: &Tally) {
        state.0 += other.0;
    }

    fn finish(state: &Tally) -> i64 {
        state.0
    }
}

fn main() {}
