//! The example libraries pass with no settings.

use udf_runtime::tester::Tester;
use {pig as _, practical as _};

use crate::library;

#[test]
fn the_pig_built_ins_pass() {
    Tester::new(&library("pig")).check();
}

#[test]
fn the_practical_library_passes() {
    Tester::new(&library("practical")).seed(1).check();
}
