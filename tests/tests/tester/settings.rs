//! Right functions that are hard to test, and the settings that help.

use std::sync::atomic::{AtomicI64, Ordering};

use udf_runtime::prelude::*;
use udf_runtime::tester::{Tester, Verdict};

use crate::{library, report};

struct Checksum;

#[udf(namespace = "fussy")]
impl Checksum {
    fn new(key: &str) -> Result<Self> {
        if key.len() == 32 { Ok(Self) } else { Err("a key has 32 characters".into()) }
    }

    fn eval(text: &str) -> i64 {
        text.bytes().map(i64::from).sum()
    }
}

struct Convert(f64);

#[udf(namespace = "fussy")]
impl Convert {
    fn new(unit: &str) -> Result<Self> {
        if unit == "furlongs" { Ok(Self(201.168)) } else { Err("the only unit is `furlongs`".into()) }
    }

    fn eval(&self, metres: f64) -> f64 {
        metres / self.0
    }
}

/// As in `ticket_price('ORD-17')`.
#[udf(namespace = "fussy")]
fn ticket_price(text: &str, #[udf(default = 2)] rate: i64, #[udf(default = 0)] fee: u8) -> Option<i64> {
    order_number(text)?.checked_mul(rate)?.checked_add(fee.into())
}

#[udf(namespace = "fussy")]
fn order_number(text: &str) -> Option<i64> {
    text.strip_prefix("ORD-")?.parse().ok()
}

/// Takes `text`, as in `invoice_number(text)` or `invoice_number('INV''7')`.
#[udf(namespace = "fussy")]
fn invoice_number(text: &str) -> Option<i64> {
    text.strip_prefix("INV'")?.parse().ok()
}

#[udf(namespace = "fussy")]
fn lookup(table: Map<(Bag<Decimal>, bool)>, key: &[u8], day: NaiveDate) -> Option<Decimal> {
    let (amounts, is_open) = table.get(std::str::from_utf8(key).ok()?)?;
    amounts.get(1).filter(|_| is_open && day.to_epoch_days() == 1)
}

#[udf(namespace = "fussy", volatile)]
fn ticket() -> i64 {
    static LAST: AtomicI64 = AtomicI64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed)
}

#[udf(namespace = "fussy")]
fn repeat(text: &str, times: i64) -> Option<String> {
    Some(text.repeat(times.try_into().ok()?))
}

#[udf(namespace = "fussy", table)]
fn forever(x: i64) -> impl Iterator<Item = i64> {
    std::iter::repeat(x)
}

#[udf(namespace = "fussy")]
fn fibonacci(n: u8) -> u64 {
    assert!(n <= 20, "this would take years");
    if n < 2 { n.into() } else { fibonacci(n - 1) + fibonacci(n - 2) }
}

struct Chained;

#[udf(aggregate, namespace = "fussy")]
impl Chained {
    fn update(all: &mut String, text: &str) {
        all.push_str(text);
    }

    fn merge(all: &mut String, other: &str) {
        all.push_str(other);
    }

    fn finish(all: &str) -> &str {
        all
    }
}

/// Loses a little at each merge, as a sketch does.
struct RoughCount;

#[udf(aggregate, namespace = "fussy")]
impl RoughCount {
    fn update(thousandths: &mut i64, _value: Any) {
        *thousandths += 1000;
    }

    fn merge(thousandths: &mut i64, other: &i64) {
        *thousandths += other - other / 500;
    }

    fn finish(thousandths: &i64) -> i64 {
        *thousandths
    }
}

struct Deviation;

#[udf(aggregate, namespace = "fussy")]
impl Deviation {
    fn update(state: &mut (f64, f64, f64), x: f64) {
        Self::merge(state, &(1.0, x, x * 0.0));
    }

    fn merge((rows, mean, squares): &mut (f64, f64, f64), other: &(f64, f64, f64)) {
        if other.0 > 0.0 {
            let (step, share) = (other.1 - *mean, other.0 / (*rows + other.0));
            *squares += other.2 + step * step * *rows * share;
            (*rows, *mean) = (*rows + other.0, *mean + step * share);
        }
    }

    fn finish(&(rows, _, squares): &(f64, f64, f64)) -> Result<f64> {
        if rows < 2.0 { Err("it takes two rows".into()) } else { Ok((squares / (rows - 1.0)).sqrt()) }
    }
}

struct Product;

#[udf(aggregate, namespace = "fussy")]
impl Product {
    fn reset() -> i64 {
        1
    }

    fn update(product: &mut i64, x: i64) -> Result<(), Overflow> {
        product.try_mul(x).map(|result| *product = result)
    }

    fn merge(product: &mut i64, other: &i64) -> Result<(), Overflow> {
        Self::update(product, *other)
    }

    fn finish(product: &i64) -> i64 {
        *product
    }
}

fn verdict(tester: Tester<'_>) -> Verdict {
    let report = tester.run().unwrap();
    assert_eq!(report.findings().len(), 1);
    assert_eq!(report.passed(), report.findings()[0].verdict() == Verdict::Passed);
    report.findings()[0].verdict()
}

#[test]
fn a_function_that_cannot_be_exercised_does_not_pass_until_it_has_an_example() {
    let fussy = library("fussy");
    let cases = [
        ("checksum", "a key has 32 characters", "checksum('a', '0123456789abcdef0123456789abcdef')"),
        ("order_number", "gave null", "fussy.try_order_number('ORD-17')"),
        ("lookup", "gave null", "lookup(['key'#({1.5, 2.25}, TRUE), 'b'#({0.5}, false)], b'key', '1970-01-02')"),
    ];
    for (name, reason, example) in cases {
        assert_eq!(verdict(Tester::new(&fussy).only(name)), Verdict::NotExercised);
        let shown = report(&fussy, name).to_string();
        assert!(shown.contains(reason) && shown.contains("0 passed, 0 failed, 1 not exercised"), "{shown}");
        Tester::new(&fussy).only(name).example(example).check();
    }
}

#[test]
fn examples_and_constants_are_found_in_help_text_and_in_refusals() {
    Tester::new(&library("fussy")).only("invoice_number").only("convert").check();
}

#[test]
fn an_example_that_leaves_out_defaults_serves_the_whole_overload() {
    Tester::new(&library("fussy")).only("ticket_price").check();
}

#[test]
fn results_that_grow_with_a_number_or_never_end_are_tested_in_bounded_memory() {
    Tester::new(&library("fussy")).only("repeat").only("forever").check();
}

#[test]
fn rounding_and_overflow_that_depend_on_order_are_not_faults() {
    let fussy = library("fussy");
    (0..4).for_each(|seed| Tester::new(&fussy).only("deviation").only("product").seed(seed).check());
}

#[test]
fn a_volatile_function_passes_and_is_said_not_to_be_compared() {
    let report = report(&library("fussy"), "ticket");
    assert!(report.passed() && report.to_string().contains("not compared"), "{report}");
}

#[test]
fn each_setting_excuses_only_what_it_says() {
    let (fussy, wrong) = (library("fussy"), library("wrong"));
    let only = |name| Tester::new(&fussy).only(name);
    assert_eq!(verdict(only("chained")), Verdict::Failed);
    only("chained").ordered("chained").check();
    assert_eq!(verdict(Tester::new(&wrong).only("mean_of_means").ordered("mean_of_means")), Verdict::Failed);

    assert_eq!(verdict(only("rough_count").tolerance("rough_count", 0.0001)), Verdict::Failed);
    assert_eq!(verdict(only("rough_count").tolerance("chained", 0.05)), Verdict::Failed);
    only("rough_count").tolerance("rough_count", 0.05).check();

    assert_eq!(verdict(only("fibonacci").example("fibonacci(9)")), Verdict::Failed);
    assert_eq!(verdict(only("fibonacci").only_examples("fibonacci")), Verdict::NotExercised);
    only("fibonacci").only_examples("fibonacci").example("fibonacci(9)").example("fibonacci(1)").check();
}

#[test]
fn the_seed_decides_the_report() {
    let wrong = library("wrong");
    let details =
        |seed| Tester::new(&wrong).only("sum_saved_as_float").seed(seed).run().unwrap().findings()[0].to_string();
    assert_eq!(details(7), details(7));
    assert_ne!(details(7), details(8));
}

#[test]
fn bad_settings_are_refused_by_name() {
    let (fussy, empty) = (library("fussy"), Registry::new());
    let all = || Tester::new(&fussy);
    let cases = [
        (Tester::new(&empty), "no function to test"),
        (all().rounds(0), "at least one round"),
        (all().only("chekcsum"), "checksum"),
        (all().ordered("nothing"), "nothing"),
        (all().tolerance("rough_count", f64::NAN), "below 1, not NaN"),
        (all().example("checksum"), "expected a call"),
        (all().example("checksum('a"), "a quote is not closed"),
        (all().example("checksum(a)"), "expected a literal"),
        (all().example("checksum('a' 'b')"), "expected `,` or `)`"),
        (all().example("checksum('a', 'b') c"), "expected the end"),
        (all().example("checksum('a', 'short')"), "a key has 32 characters"),
        (all().example("checksum(1)"), "chararray"),
        (all().example(&format!("checksum{}", "(".repeat(100_000))), "nest at most 64 deep"),
    ];
    for (tester, cause) in cases {
        let error = tester.run().unwrap_err().to_string();
        assert!(error.contains(cause), "{cause}? {error}");
    }
}

#[test]
#[should_panic(expected = "FAILED wrong.next_id()")]
fn check_panics_with_the_report() {
    Tester::new(&library("wrong")).only("next_id").check();
}
