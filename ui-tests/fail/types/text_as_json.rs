use udf_runtime::prelude::*;

#[udf(output = "doc:json")]
fn document(x: String) -> String {
    x
}

fn main() {}
