use udf_runtime::prelude::*;

struct Count(i64);

#[udf]
impl Count {
    fn new(extra: i64) -> Self {
        Self(extra)
    }

    fn eval(&self, parts: Rest<&str>) -> i64 {
        parts.iter().count() as i64 + self.0
    }
}

fn main() {}
