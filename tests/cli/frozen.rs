//! The library that registry-1.json describes. Neither changes.

use udf_runtime::prelude::*;

udf_runtime::export!();

/// Counts its parts.
#[udf(volatile)]
fn parts(_first: &str, rest: Rest<Option<i64>>) -> i64 {
    1 + rest.iter().count() as i64
}

struct Starts(String);

/// Whether the text has a prefix.
#[udf(exact)]
impl Starts {
    fn new(prefix: &str) -> Self {
        Self(prefix.to_owned())
    }

    fn eval(&self, text: &str) -> bool {
        text.starts_with(&self.0)
    }
}

/// Whether it is a comment.
#[udf(overload(chararray) => Starts("#"))]
pub struct IsComment;

struct Rows;

#[udf(aggregate)]
impl Rows {
    fn update(state: &mut i64, _value: Any) {
        *state += 1;
    }

    fn merge(state: &mut i64, other: &i64) {
        *state += other;
    }

    fn finish(state: &i64) -> i64 {
        *state
    }
}

#[udf(table, output = "line:chararray")]
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
}
