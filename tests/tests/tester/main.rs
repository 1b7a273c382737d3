//! The tester, on functions that are wrong on purpose; and the core, under the tester and under random input.

mod every_type;
mod examples;
mod grammar_fuzz;
mod odd_arrays;
mod partials_fuzz;
mod settings;
mod widening;
mod wrong;
mod wrong_kernels;

use udf_runtime::arrow::array::ArrayRef;
use udf_runtime::tester::{Report, Tester, Verdict};
use udf_runtime::{Registry, Value};

/// The linked functions of one namespace.
fn library(namespace: &str) -> Registry {
    let mut library = Registry::new();
    for function in Registry::linked().unwrap().functions().filter(|function| function.namespace() == namespace) {
        for overload in function.overloads() {
            library.add(namespace, function.name(), overload.clone()).unwrap();
        }
    }
    library
}

fn column(ty: &str, values: &[Value<'_>]) -> ArrayRef {
    Value::to_array(values, &ty.parse().unwrap()).unwrap()
}

fn report(registry: &Registry, name: &str) -> Report {
    Tester::new(registry).only(name).run().unwrap()
}

/// A fault must be found, under its cause, whatever the seed.
#[track_caller]
fn assert_caught(registry: &Registry, name: &str, cause: &str) {
    for seed in 0..3 {
        let report = Tester::new(registry).only(name).seed(seed).run().unwrap();
        let finding = &report.findings()[0];
        assert!(finding.verdict() == Verdict::Failed && finding.to_string().contains(cause), "{cause}?\n{report}");
        assert!(!report.passed());
    }
}
