//! Lists the toolkit's source for `new/copy.rs` to include, so that `udf new` needs no checkout.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use walkdir::{DirEntry, WalkDir};

/// `tests/fuzz` is there since cargo reads a workspace's development dependencies.
const PARTS: [&str; 8] = [
    "Cargo.toml",
    "Cargo.lock",
    "README.md",
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "udf-macros",
    "udf-runtime",
    "tests/fuzz",
];

fn is_wanted(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() == 0 || !(name.starts_with('.') || ["tests", "target", "dist", "__pycache__"].contains(&&*name))
}

fn main() -> Result<(), Box<dyn Error>> {
    let own = env::var("CARGO_MANIFEST_DIR")?;
    // The archive of `cargo package` has no toolkit around it.
    let top = Path::new(&own).ancestors().nth(2).filter(|top| PARTS.iter().all(|part| top.join(part).exists()));
    let mut list = String::new();
    println!("cargo::rerun-if-changed=build.rs");
    for (top, part) in top.into_iter().flat_map(|top| PARTS.map(|part| (top, top.join(part)))) {
        println!("cargo::rerun-if-changed={}", part.display());
        for entry in WalkDir::new(part).sort_by_file_name().into_iter().filter_entry(is_wanted) {
            let entry = entry?;
            if entry.file_type().is_file() {
                writeln!(list, "({:?}, include_bytes!({:?})),", entry.path().strip_prefix(top)?, entry.path())?;
            }
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("toolkit.rs"), format!("&[{list}]"))?)
}
