use udf_runtime::prelude::*;

#[udf]
fn count(parts: Rest<&str>, extra: i64) -> i64 {
    parts.iter().count() as i64 + extra
}

fn main() {}
