//! The tester's settings and its report.

use udf_runtime::tester::{Finding, Report, Tester, Verdict};
use udf_runtime::{FunctionKind, Overload, Registry, Result};

use crate::LINKED;

#[test]
fn the_authors_functions_pass() {
    udf_runtime::tester::check();
}

#[test]
fn settings_give_a_report() -> Result<()> {
    let tester = Tester::new(&LINKED).seed(7).rounds(2).only("whole").only("gathered").only("average");
    let tester = tester.example("whole('5')").only_examples("whole").ordered("gathered").tolerance("average", 0.05);
    tester.clone().check();
    let report: Report = tester.run()?;
    let finding: &Finding = &report.findings()[0];
    assert!(report.passed() && report.findings().len() == 4 && report.to_string().contains(&finding.to_string()));
    assert_eq!((finding.function().name(), finding.overload().kind()), ("average", FunctionKind::Aggregate));
    assert_eq!(finding.verdict(), Verdict::Passed);
    Ok(())
}

#[test]
fn faults_have_verdicts() -> Result<()> {
    let mut registry = Registry::new();
    registry.add("bad", "panics", Overload::new(FunctionKind::Scalar, "long".parse()?, |_| panic!("always")))?;
    registry.add("bad", "refuses", Overload::new(FunctionKind::Scalar, "long".parse()?, |_| Err("never".into())))?;
    let report = Tester::new(&registry).run()?;
    assert_eq!(
        report.findings().iter().map(Finding::verdict).collect::<Vec<_>>(),
        [Verdict::Failed, Verdict::NotExercised]
    );
    Ok(())
}
