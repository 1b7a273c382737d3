//! Functions for SQL. `udf query --lib .` runs them, `udf check` tests them and `udf build` packages them.

use udf_runtime::prelude::*;

// One line for each way in. For a host that you do not use, remove its line and its dependency.
udf_runtime::export!();
udf_duckdb::export!(CRATE_NAME);
udf_sqlite::export!(CRATE_NAME);
udf_pig::export!(CRATE_NAME);
udf_polars::export!();
udf_postgres::export!(CRATE_NAME);
udf_spark::export!(CRATE_NAME);

// It speeds up functions that allocate, such as `shout`. It serves only this library, and not the engine.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The text in capitals, with an exclamation mark.
#[udf]
fn shout(text: &str) -> String {
    text.to_uppercase() + "!"
}

/// How long a value is: the characters of a text, or the bytes of a byte array.
#[udf(
    overload(chararray) => CountCharacters,
    overload(bytearray) => CountBytes,
)]
pub struct Extent;

struct CountCharacters;

#[udf(unlisted)]
impl CountCharacters {
    fn eval(text: &str) -> i64 {
        text.chars().count() as i64
    }
}

struct CountBytes;

#[udf(unlisted)]
impl CountBytes {
    fn eval(bytes: &[u8]) -> i64 {
        bytes.len() as i64
    }
}

/// What `share_true` keeps for each group.
#[derive(Default, Record)]
struct Votes {
    yes: i64,
    all: i64,
}

struct ShareTrue;

/// The share of the rows for which the condition holds, or null for no rows.
#[udf(aggregate)]
impl ShareTrue {
    fn update(state: &mut Votes, condition: bool) {
        state.yes += i64::from(condition);
        state.all += 1;
    }

    fn merge(state: &mut Votes, other: &Votes) {
        state.yes += other.yes;
        state.all += other.all;
    }

    fn finish(state: &Votes) -> Option<f64> {
        (state.all > 0).then(|| state.yes as f64 / state.all as f64)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn shout_is_plain_rust() {
        assert_eq!(super::shout("hello"), "HELLO!");
    }

    #[test]
    fn every_function_passes_the_tester() {
        udf_runtime::tester::check();
    }
}
