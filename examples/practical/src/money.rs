use udf_runtime::prelude::*;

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
        let rounding = mode.map_or(Ok(Rounding::HalfEven), str::parse)?;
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
