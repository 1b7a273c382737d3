use udf_runtime::prelude::*;

#[udf]
fn exists(path: std::path::PathBuf) -> bool {
    path.exists()
}

fn main() {}
