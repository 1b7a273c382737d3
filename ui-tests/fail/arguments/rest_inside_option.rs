use udf_runtime::prelude::*;

#[udf]
fn has_parts(parts: Option<Rest<&str>>) -> bool {
    parts.is_some()
}

fn main() {}
