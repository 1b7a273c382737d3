//! Traits decide what a type means, never its spelling.

use std::num::ParseIntError;

use toolkit::prelude::*;

type M = Option<i64>;
type R<T> = Result<T, ParseIntError>;
type Text<'a> = &'a str;

#[udf]
fn aliased(x: M) -> R<M> {
    Ok(x.or(Some("7".parse()?)))
}

#[udf]
fn longer<'a>(a: Text<'a>, b: Text<'a>) -> Text<'a> {
    if a.len() < b.len() { b } else { a }
}

#[udf]
const fn patterns((a, b): (i64, i64), _: bool, mut c: i64) -> i64 {
    c += a + b;
    c
}

/// Has the name of a crate that it uses.
#[udf]
#[udf(name = "byte_count")]
#[udf(exact)]
fn std(text: &str) -> i64 {
    std::convert::identity(text).len() as i64
}

#[udf(for A in [i32, f64], for B in [i32, f64],)]
fn mixed<A, B>(a: A, b: B) -> f64
where
    f64: From<A> + From<B>,
{
    f64::from(a) + f64::from(b)
}

#[udf]
#[rustfmt::skip]
#[allow(clippy::too_many_arguments)]
fn twenty(
    a: i64, b: i64, c: i64, d: i64, e: i64, f: i64, g: i64, h: i64, i: i64, j: i64,
    k: i64, l: i64, m: i64, n: i64, o: i64, p: i64, q: i64, r: i64, s: i64, t: i64,
) -> i64 {
    a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + r + s + t
}

/// Its own state, with a helper beside its methods and a `reset` that can fail.
#[derive(Record)]
struct Longest(String);

#[udf(aggregate)]
impl Longest {
    fn reset() -> Result<Self> {
        Ok(Self(String::new()))
    }

    fn update(state: &mut Self, text: &str) {
        state.keep(text);
    }

    fn merge(state: &mut Self, other: &Self) {
        state.keep(&other.0);
    }

    fn finish(state: &Self, out: &mut StrWriter) {
        out.push_str(&state.0);
    }

    fn keep(&mut self, text: &str) {
        self.0 = longer(&self.0, text).to_owned();
    }
}

struct EveryOption(i64);

/// It sets each field of its generated definition.
#[udf(aggregate, storable, for T in [i32, i64], output = "total:long")]
impl EveryOption {
    fn new(#[udf(default = 1)] by: i64) -> Self {
        Self(by)
    }

    fn partial() -> Type {
        Type::Long
    }

    fn update<T: Into<i64>>(&self, total: &mut i64, x: T) {
        *total += x.into() * self.0;
    }

    fn merge(total: &mut i64, other: &i64) {
        *total += other;
    }

    fn finish(total: &i64) -> i64 {
        *total
    }
}
