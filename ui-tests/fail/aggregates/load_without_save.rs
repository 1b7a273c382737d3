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

    fn load(bytes: &[u8]) -> Result<i64> {
        Ok(i64::from_le_bytes(bytes.try_into()?))
    }
}

fn main() {}
