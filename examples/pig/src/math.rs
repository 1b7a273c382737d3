use udf_runtime::prelude::*;

/// The absolute value, in the argument's own type. That of the least integer is an error.
#[udf(for T in [i32, i64, i128, f32, f64])]
fn abs<T: Number>(x: T) -> Result<T, Overflow> {
    x.try_abs()
}

#[udf(name = "abs", output = same_as(x))]
fn decimal_abs(x: Decimal) -> Result<Decimal, Overflow> {
    x.try_abs()
}

/// The nearest whole number, with a half rounded up. NaN, and what does not fit the result, is an error.
#[udf]
fn round(x: f64) -> Result<i64, Overflow> {
    // Adding a half first would round the greatest double below it up.
    let nearest = if x - x.floor() >= 0.5 { x.ceil() } else { x.floor() };
    (i64::MIN as f64..i64::MAX as f64).contains(&nearest).then_some(nearest as i64).ok_or(Overflow)
}

#[udf(name = "round")]
fn float_round(x: f32) -> Result<i32, Overflow> {
    round(x.into())?.try_into().map_err(|_| Overflow)
}

/// A whole number is left as it is, without a trip through a double.
#[udf(name = "round")]
fn long_round(x: i64) -> i64 {
    x
}
