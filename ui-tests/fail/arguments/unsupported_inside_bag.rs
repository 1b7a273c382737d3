use udf_runtime::prelude::*;

#[udf]
fn is_empty(paths: Bag<std::path::PathBuf>) -> bool {
    let _ = paths;
    true
}

fn main() {}
