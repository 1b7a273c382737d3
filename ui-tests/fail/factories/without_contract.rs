use udf_runtime::prelude::*;

#[udf(factory("any"))]
fn anything() -> Result<udf_runtime::Completed> {
    Err("never".into())
}

fn main() {}
