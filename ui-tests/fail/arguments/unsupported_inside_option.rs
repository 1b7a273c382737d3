use udf_runtime::prelude::*;

#[udf]
fn exists(path: Option<std::path::PathBuf>) -> bool {
    path.is_some()
}

fn main() {}
