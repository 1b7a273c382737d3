//! Decimal arithmetic, against wider integers.

use udf_runtime::arrow::buffer::i256;

use crate::support::*;

fn number(text: &str) -> Decimal {
    text.parse().unwrap()
}

#[test]
fn quotients_round_as_asked() {
    use Rounding::*;
    for (a, b, quotients) in [
        ("1", "8", ["0.13", "0.12", "0.12", "0.13", "0.12", "0.12", "0.13"]),
        ("-0.3", "0.80", ["-0.38", "-0.37", "-0.38", "-0.38", "-0.37", "-0.38", "-0.37"]),
        ("2", "-3", ["-0.67", "-0.67", "-0.67", "-0.67", "-0.66", "-0.67", "-0.66"]),
        ("-6.000", "-4", ["1.50"; 7]),
    ] {
        let divide = |rounding| number(a).try_div(number(b), 2, rounding).unwrap().to_string();
        assert_eq!([HalfUp, HalfDown, HalfEven, Up, Down, Floor, Ceiling].map(divide), quotients, "{a} / {b}");
    }
    assert_eq!(number("1").try_div(number("0.0"), 2, Down), Err(Overflow));
    assert_eq!(number("1e37").try_div(number("0.1"), 0, Down), Err(Overflow));
}

#[test]
fn sums_differences_and_products_are_exact_or_overflow() {
    let mut rng = fastrand::Rng::with_seed(1);
    let limit = i256::from_i128(10_i128.pow(38));
    let fitted = |wide: i256| (wide.wrapping_abs() < limit).then(|| wide.as_i128());
    let mut random = || Decimal::new((rng.i128(..) >> rng.u32(..128)) % 10_i128.pow(38), rng.i8(0..22));
    for _ in 0..20_000 {
        let (a, b) = (random(), random());
        let scale = a.scale().max(b.scale());
        let wide = |x: Decimal, scale: i8| {
            i256::from_i128(x.mantissa()) * i256::from_i128(10_i128.pow((scale - x.scale()) as u32))
        };
        let parts = |x: Result<Decimal, Overflow>| x.ok().map(|x| (x.mantissa(), x.scale()));
        let (sum, difference) = (wide(a, scale) + wide(b, scale), wide(a, scale) - wide(b, scale));
        assert_eq!(parts(a.try_add(b)), fitted(sum).zip(Some(scale)), "{a} + {b}");
        assert_eq!(parts(a.try_sub(b)), fitted(difference).zip(Some(scale)), "{a} - {b}");
        let product = fitted(wide(a, a.scale()) * wide(b, b.scale()));
        assert_eq!(parts(a.try_mul(b)), product.zip(Some(a.scale() + b.scale())), "{a} * {b}");
    }
}

#[test]
fn a_sum_may_fit_where_an_operand_at_its_scale_does_not() {
    let half = Decimal::new(5 * 10_i128.pow(37), 38);
    assert_eq!(Decimal::from(1).try_sub(half), Ok(half));
    assert_eq!(number("1e37").try_add(number("-0.1")), Ok(Decimal::new(10_i128.pow(38) - 1, 1)));
    assert_eq!(Decimal::from(1).try_add(half), Err(Overflow));
}
