//! Each file in `fail` has one mistake, and its `.stderr` has one error.
//!
//! After changing a message, run with `TRYBUILD=overwrite` and read each file that changed as its user would.

use std::fs;
use std::path::Path;

#[test]
fn mistakes_get_their_messages() {
    trybuild::TestCases::new().compile_fail("fail/*/*.rs");
}

#[test]
fn one_mistake_gives_one_error() {
    let features = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("fail")).unwrap();
    let files = features.flat_map(|feature| fs::read_dir(feature.unwrap().path()).unwrap());
    let cases: Vec<_> =
        files.map(|file| file.unwrap().path()).filter(|path| path.extension() == Some("rs".as_ref())).collect();
    let diagnostics = |case: &Path| {
        let text = fs::read_to_string(case.with_extension("stderr")).unwrap_or_default();
        text.lines().filter(|line| line.starts_with("error") || line.starts_with("warning")).count()
    };
    let noisy: Vec<_> = cases.iter().filter(|case| diagnostics(case) != 1).collect();
    assert!(!cases.is_empty() && noisy.is_empty(), "these do not have exactly one error: {noisy:#?}");
}
