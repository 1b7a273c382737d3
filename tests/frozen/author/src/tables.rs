//! Each form of a table function.

use udf_runtime::prelude::*;

#[derive(Record)]
struct Line<'a> {
    number: i64,
    text: &'a str,
}

#[udf(table)]
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    (1..).zip(text.lines()).map(|(number, text)| Line { number, text })
}

#[udf(table, output = "n:utinyint")]
fn below(limit: u8) -> Result<Option<Vec<u8>>> {
    Ok((limit > 0).then(|| (0..limit).collect()))
}

struct Pieces(String);

/// As in `pieces('1,2', ',')`.
#[udf(table)]
impl Pieces {
    fn new(separator: &str) -> Self {
        Self(separator.to_owned())
    }

    fn eval(&self, text: &str) -> Vec<Result<i64, std::num::ParseIntError>> {
        text.split(&self.0).map(str::parse).collect()
    }
}
