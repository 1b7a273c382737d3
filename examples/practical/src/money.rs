use udf_runtime::prelude::*;

const MODES: [(&str, Rounding); 7] = [
    ("half_even", Rounding::HalfEven),
    ("half_up", Rounding::HalfUp),
    ("half_down", Rounding::HalfDown),
    ("up", Rounding::Up),
    ("down", Rounding::Down),
    ("floor", Rounding::Floor),
    ("ceiling", Rounding::Ceiling),
];

struct RoundMoney {
    rounded: DecimalType,
    rounding: Rounding,
}

/// An exact amount with a constant number of decimal places, as in `round_money(2.665, 2)`.
///
/// A half goes to the even digit, unless a third argument says `half_up`, `half_down`, `up`, `down`, `floor` or
/// `ceiling`. A column of floats is refused, since it has already lost the cents.
#[udf(exact)]
impl RoundMoney {
    fn new(contract: &Contract, places: i32, mode: Option<&str>) -> Result<Self> {
        let named = MODES.iter().find(|(name, _)| name.eq_ignore_ascii_case(mode.unwrap_or("half_even")));
        let (_, rounding) =
            *named.ok_or_else(|| format!("the mode must be one of {}", MODES.map(|it| it.0).join(", ")))?;
        let places = u8::try_from(places).ok().filter(|places| *places <= 18).ok_or("the places must be 0 to 18")?;
        let amount = contract.decimal(0)?;
        // One more whole digit, since 9.995 rounds to 10.00.
        let whole_digits = amount.precision().saturating_add_signed(-amount.scale()) + 1;
        let precision = (whole_digits + places).min(DecimalType::MAX_PRECISION);
        Ok(Self { rounded: DecimalType::new(precision, places as i8).ok_or(Overflow)?, rounding })
    }

    fn output(&self) -> DecimalType {
        self.rounded
    }

    fn eval(&self, amount: Decimal) -> Result<Decimal, Overflow> {
        amount.rescale(self.rounded.scale(), self.rounding)
    }
}
