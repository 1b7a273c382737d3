use std::fmt;

use udf_runtime::{ErrorKind, Groups};

use crate::support::*;

#[test]
fn a_row_error_names_its_arguments_at_any_batch_size() {
    let texts = |count: usize| (0..count).map(|row| ["4", "x", "6"][row % 3].into()).collect();
    for (count, size) in [(3, 1), (3, 2), (8192, 8192)] {
        let input = column("chararray", texts(count));
        let batches = || (0..count).step_by(size).map(|start| [input.slice(start, size.min(count - start))]);
        let error = batches().find_map(|batch| call_batch("parse_long", &batch, rows(&batch)).err()).unwrap();
        assert_eq!(error.to_string(), "tour.parse_long('x') failed: invalid digit found in string");
        let caught: Vec<_> =
            batches().flat_map(|batch| call_batch("try_parse_long", &batch, rows(&batch)).unwrap()).collect();
        assert_eq!(caught[..3], values![4i64, NULL, 6i64]);
    }
}

#[test]
fn an_error_that_is_only_a_flag_in_the_loop_still_has_its_message() {
    let input = [column("long", (0..200).map(|row| if row == 70 { i64::MAX } else { row }.into()).collect())];
    assert_says(refusal("square", &input), &["tour.square(9223372036854775807)", "overflow"]);
    assert_eq!(call("try_square", &input)[69..72], values![4761i64, NULL, 5041i64]);
}

#[udf]
fn digits_only(text: &str, out: &mut StrWriter) -> Result<Option<()>, String> {
    for c in text.chars() {
        match c {
            '0'..='9' => out.push(c),
            '?' => return Ok(None),
            _ => return Err(format!("{c} is no digit")),
        }
    }
    Ok(Some(()))
}

#[test]
fn a_writer_that_stops_half_way_leaks_nothing() {
    let input = [column("chararray", values!["12", "34x", "56", "7?", "8"])];
    assert_eq!(call("try_digits_only", &input), values!["12", NULL, "56", NULL, "8"]);
    assert_says(refusal("digits_only", &input), &["'34x'", "x is no digit"]);
}

#[test]
fn bad_untyped_text_is_a_row_error_unless_the_row_is_null_anyway() {
    let bytes = column("bytearray", values![&b"12"[..], &b"x"[..]]);
    assert_eq!(call("gcd", &[bytes.clone(), column("long", values![18, NULL])]), values![6i64, NULL]);
    assert_eq!(call("try_gcd", &[bytes.clone(), constant(18)]), values![6i64, NULL]);
    assert_says(refusal("gcd", &[bytes, constant(18)]), &["tour.gcd", "x", "long"]);
}

#[udf]
fn megabyte(_: i64, out: &mut BytesWriter) {
    static ZEROS: [u8; 1 << 20] = [0; 1 << 20];
    out.extend_from_slice(&ZEROS);
}

#[test]
fn output_past_two_gibibytes_is_a_clear_error_even_under_try() {
    let input = [column("long", (0..2100).map(Value::Long).collect())];
    assert_says(call_batch("try_megabyte", &input, 2100).unwrap_err(), &["megabyte", "smaller batches"]);
}

struct Unprintable;

impl fmt::Display for Unprintable {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        panic!("in display")
    }
}

/// Panics at the place that its constant names.
struct Fragile(String);

impl Fragile {
    fn at(&self, place: &str) {
        assert!(self.0 != place, "in {place}\0!");
    }
}

impl Drop for Fragile {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.at("drop");
        }
    }
}

struct FragileScalar(Fragile);

#[udf]
impl FragileScalar {
    fn new(place: String) -> Self {
        let fragile = Fragile(place);
        fragile.at("new");
        Self(fragile)
    }

    fn eval(&self, x: i64) -> Result<i64, Unprintable> {
        if x == 2 {
            self.0.at("eval");
        }
        if self.0.0 == "display" { Err(Unprintable) } else { Ok(x) }
    }
}

#[test]
fn a_panic_in_a_scalar_fails_the_call_by_name_even_under_try() {
    let inputs = |place: &str| [column("long", values![1, 2]), constant(place)];
    for (name, place) in [("try_fragile_scalar", "new"), ("try_fragile_scalar", "eval"), ("fragile_scalar", "display")]
    {
        let error = try_call(name, &inputs(place)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Panic);
        assert_says(&error, &[name, "panicked", &format!("in {place}")]);
        assert!(!error.to_string().contains('\0'));
    }
    assert_says(refusal("fragile_scalar", &inputs("eval")), &["fragile_scalar(2, 'eval')"]);
    assert_eq!(call("fragile_scalar", &inputs("drop")), values![1i64, 2i64]);
}

struct FragileSum(Fragile);

#[udf(aggregate)]
impl FragileSum {
    fn new(place: String) -> Self {
        Self(Fragile(place))
    }

    fn reset(&self) -> (i64, Fragile) {
        self.0.at("reset");
        (0, Fragile(self.0.0.clone()))
    }

    fn update(state: &mut (i64, Fragile), x: i64) {
        state.1.at("update");
        state.0 += x;
    }

    fn merge(state: &mut (i64, Fragile), other: &(i64, Fragile)) {
        state.1.at("merge");
        state.0 += other.0;
    }

    fn finish(state: &(i64, Fragile)) -> i64 {
        state.1.at("finish");
        state.0
    }

    fn save(state: &(i64, Fragile)) -> Vec<u8> {
        state.1.at("save");
        state.0.to_le_bytes().into()
    }

    fn load(&self, bytes: &[u8]) -> Result<(i64, Fragile)> {
        self.0.at("load");
        Ok((i64::from_le_bytes(bytes.try_into()?), Fragile(self.0.0.clone())))
    }
}

#[test]
fn a_panic_in_an_aggregate_fails_the_call_by_name() {
    let run = |place: &str| {
        let inputs = [column("long", values![1, 2]), constant(place)];
        let mut states = resolve("fragile_sum", &inputs)?.aggregate()?.states(3)?;
        states.update(&inputs, 2, Groups::One(0), None)?;
        states.merge(&states.partials(Groups::One(0))?, Groups::One(1))?;
        states.finish_row(1)
    };
    for place in ["reset", "update", "save", "load", "merge", "finish", "drop"] {
        assert_says(run(place).unwrap_err(), &["fragile_sum", "panicked", &format!("in {place}")]);
    }
    assert_eq!(run("nowhere").unwrap(), Value::Long(3));
}

#[udf(table)]
fn fragile_rows(end: i64) -> impl Iterator<Item = i64> {
    (0..end).inspect(|n| assert!(*n < 3, "in next"))
}

#[test]
fn a_panic_in_a_table_function_names_the_source_row() {
    let inputs = [column("long", values![2, 5])];
    let mut rows = resolve("fragile_rows", &inputs).unwrap().table().unwrap().open(&inputs, 2).unwrap();
    assert_says(rows.next().unwrap().unwrap_err(), &["fragile_rows(5) panicked: in next"]);
    assert!(rows.next().is_none());
    assert_says(refusal("fragile_rows", &inputs), &["fragile_rows(5) panicked: in next"]);
}
