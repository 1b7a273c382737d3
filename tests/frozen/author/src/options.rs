//! Each option of the attribute, and each method of a scalar.

use udf_runtime::prelude::*;

/// The sum.
#[udf(for T in [i32, i64, f64])]
pub fn plus<T: Number>(a: T, b: T) -> Result<T, Overflow> {
    a.try_add(b)
}

#[udf(for A in [i32, f64], for B in [i64, f32])]
fn gap<A: Number, B: Number>(a: A, b: B) -> f64 {
    (a.to_f64() - b.to_f64()).abs()
}

#[udf(name = "describe", namespace = "other")]
fn describe_number(_number: i64) -> &'static str {
    "number"
}

#[udf(name = "describe")]
#[udf(namespace = "other")]
fn describe_text(_text: &str) -> &'static str {
    "text"
}

#[udf_runtime::udf(volatile)]
fn ticket() -> u64 {
    static NEXT: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
    NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
}

#[udf(exact, output = "price:bigdecimal(38,2)")]
fn cents(price: Decimal) -> Result<Decimal, Overflow> {
    price.rescale(2, Rounding::HalfEven)
}

#[udf(output = "low:long,high:long")]
fn ordered_pair(a: i64, b: i64) -> (i64, i64) {
    (a.min(b), a.max(b))
}

/// In a schema, these bare words are names.
#[udf(output = "json,uuid,interval")]
fn thrice(bytes: &[u8]) -> (&[u8], &[u8], &[u8]) {
    (bytes, bytes, bytes)
}

#[udf(output = same_as(second))]
fn latter<'a>(_first: Any<'a>, second: Any<'a>) -> Any<'a> {
    second
}

/// As in `whole('12')`.
#[udf]
fn whole(text: &str) -> Result<i64> {
    Ok(text.parse()?)
}

struct Padded(usize);

#[udf(unlisted)]
impl Padded {
    fn new(width: u8) -> Self {
        Self(width.into())
    }

    fn eval(&self, text: &str) -> String {
        format!("{text:0>0$}", self.0)
    }
}

#[udf(unlisted, overload(long) => PaddedNumber)]
fn padded_number(number: i64) -> String {
    format!("{number:03}")
}

#[udf(
    overload(chararray) => Padded(5),
    overload(chararray, utinyint) => Padded,
    overload(long) => PaddedNumber,
)]
pub struct Postcode;

struct RoundTo(DecimalType, Rounding);

/// As in `round_to(1.25, 1, 'half_up')`.
#[udf]
impl RoundTo {
    fn new(contract: &Contract, places: i8, mode: Option<&str>) -> Result<Self> {
        contract.decimal(0)?;
        let rounding = mode.map_or(Ok(Rounding::HalfEven), str::parse)?;
        Ok(Self(DecimalType::new(38, places).ok_or("too many places")?, rounding))
    }

    fn output(&self) -> DecimalType {
        self.0
    }

    fn eval(&self, x: Decimal) -> Result<Decimal, Overflow> {
        x.rescale(self.scale(), self.1)
    }

    fn scale(&self) -> i8 {
        self.0.scale()
    }
}

struct Tagged(Type);

#[udf]
impl Tagged {
    fn new(contract: &Contract) -> Self {
        Self(contract.arguments()[0].clone())
    }

    fn output(&self) -> Result<Schema> {
        Ok([Field::named("tag", Type::Int), Field::named("value", self.0.clone())].into_iter().collect())
    }

    fn eval<'a>(&self, value: Any<'a>) -> (i32, Any<'a>) {
        (1, value)
    }
}
