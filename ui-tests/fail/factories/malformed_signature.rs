use udf_runtime::prelude::*;

#[udf(factory("any,,long"))]
fn anything(_contract: &Contract) -> Result<udf_runtime::Completed> {
    Err("never".into())
}

fn main() {}
