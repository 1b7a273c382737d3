use std::cell::Cell;

use udf_runtime::ErrorKind;

use crate::support::*;

thread_local!(static BUILT: Cell<usize> = const { Cell::new(0) });

struct Pad {
    width: usize,
    fill: String,
}

#[udf]
impl Pad {
    fn new(width: u8, fill: Option<&str>) -> Self {
        BUILT.set(BUILT.get() + 1);
        Self { width: width.into(), fill: fill.unwrap_or(" ").to_owned() }
    }

    fn eval(&self, text: &str) -> String {
        self.fill.repeat(self.width.saturating_sub(text.len())) + text
    }
}

#[udf(overload(chararray) => Pad(5, "0"), overload(chararray, chararray) => Pad(3))]
struct Code;

#[test]
fn constants_are_prepared_once_and_kept_apart() {
    let text = column("chararray", values!["7"]);
    let bind = |width: i64| resolve("pad", &[text.clone(), constant(width)]).unwrap().scalar().unwrap();
    let (two, three) = (bind(2), bind(3));
    for _ in 0..100 {
        assert_eq!(read(&two.call(std::slice::from_ref(&text), 1).unwrap()), values![" 7"]);
        assert_eq!(read(&three.call(std::slice::from_ref(&text), 1).unwrap()), values!["  7"]);
    }
    assert_eq!(BUILT.get(), 2);
}

#[test]
fn a_spec_supplies_the_first_constants_and_the_call_the_rest() {
    assert_eq!(call("code", &[constant("7")]), values!["00007"]);
    assert_eq!(call("code", &[constant("7"), constant("*")]), values!["**7"]);
    assert_eq!(call("is_digits", &[column("chararray", values!["12", "1a"])]), values![true, false]);
}

#[test]
fn a_null_constant_gives_null_unless_it_is_optional() {
    assert_eq!(call("pad", &[constant("7"), constant(NULL)]), values![NULL]);
    assert_eq!(call("pad", &[constant("7"), constant(2), constant(NULL)]), values![" 7"]);
}

#[test]
fn a_column_is_no_constant_but_the_output_can_still_be_planned() {
    let inputs = [column("chararray", values!["a"]), column("chararray", values!["a"])];
    assert_says(refusal("matches", &inputs), &["argument 2 (`pattern`) must be a constant"]);
    assert_eq!(resolve("matches", &inputs).unwrap().planned_output().unwrap().ty, Type::Boolean);
}

#[test]
fn an_error_from_new_is_a_planning_error_even_under_try() {
    let error = try_call("try_matches", &[column("chararray", values!["a"]), constant("(")]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Planning);
    assert_says(error, &["tour.try_matches(chararray, '(')", "unclosed group"]);
}
