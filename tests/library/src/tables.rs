//! Table functions.

use udf_runtime::prelude::*;

#[udf(table, output = "word:chararray")]
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace()
}

#[udf(table, output = "place:long,word:chararray")]
fn numbered_words(text: &str) -> impl Iterator<Item = (i64, &str)> {
    (1..).zip(text.split_whitespace())
}

/// The numbers from 1 to `last`, made only as they are read.
#[udf(table, output = "n:long")]
fn count_to(last: i64) -> impl Iterator<Item = i64> {
    1..=last
}

#[udf(table, name = "count_to", output = "n:long")]
fn count_from_to(first: i64, last: i64) -> impl Iterator<Item = i64> {
    first..=last
}

#[udf(table, output = "n:long")]
fn parse_each(text: &str) -> impl Iterator<Item = Result<i64, std::num::ParseIntError>> {
    text.split_whitespace().map(str::parse)
}

struct Pieces(char);

/// The parts of a text between a constant separator.
#[udf(table, output = "piece:chararray")]
impl Pieces {
    fn new(separator: &str) -> Result<Self, std::char::ParseCharError> {
        separator.parse().map(Self)
    }

    fn eval<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        text.split(self.0)
    }
}
