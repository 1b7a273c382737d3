use udf_runtime::prelude::*;

#[udf(factory("any"))]
fn anything(contract: &Contract) -> Result<Contract> {
    Ok(contract.clone())
}

fn main() {}
