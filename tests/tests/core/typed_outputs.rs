use crate::support::*;

#[udf]
fn same_decimal(x: Decimal) -> Decimal {
    x
}

#[udf]
fn decimal_sum(a: Decimal, b: Decimal) -> Result<Decimal, Overflow> {
    a.try_add(b)
}

#[test]
fn decimals_keep_their_digits_or_fail() {
    let large = values![10i128.pow(25)];
    assert_eq!(call("same_decimal", &[column("bigdecimal(38,0)", large.clone())]), large);
    let (a, b) =
        (column("bigdecimal(5,2)", values![decimal("123.45")]), column("bigdecimal(4,3)", values![decimal("1.005")]));
    assert_eq!(call("decimal_sum", &[a.clone(), b.clone()])[0].to_string(), "124.455");
    assert_eq!(
        resolve("decimal_product", &[a, b]).unwrap().planned_output().unwrap().ty.to_string(),
        "bigdecimal(9,5)"
    );
    let greatest = column("biginteger", values![10i128.pow(38) - 1]);
    assert_says(refusal("decimal_sum", &[greatest, constant(1)]), &["overflow"]);
}

struct RoundTo(DecimalType);

#[udf]
impl RoundTo {
    fn new(scale: i8) -> Result<Self> {
        Ok(Self(DecimalType::new(38, scale).ok_or("no such scale")?))
    }

    fn output(&self) -> DecimalType {
        self.0
    }

    fn eval(&self, x: Decimal) -> Result<Decimal, Overflow> {
        x.rescale(self.0.scale(), Rounding::HalfEven)
    }
}

#[test]
fn a_type_may_come_from_a_constant() {
    let inputs = [constant(1.2345), constant(2i64)];
    assert_eq!(call("round_to", &inputs)[0].to_string(), "1.23");
    assert_eq!(resolve("round_to", &inputs).unwrap().planned_output().unwrap().ty.to_string(), "bigdecimal(38,2)");
    let hidden = resolve("round_to", &[constant(1.2345), column("tinyint", values![2])]).unwrap();
    assert_says(
        hidden.planned_output().unwrap_err(),
        &["argument 2 (`scale`) must be a constant", "type depends on it"],
    );
}

#[test]
fn a_datetime_keeps_its_zone_and_unit() {
    let instant = |text: &str| Value::from(text.parse::<DateTime<Utc>>().unwrap());
    let input = [column("datetime(ms,'Asia/Kolkata')", values![instant("2025-06-01T20:00:00Z")])];
    assert_eq!(call("start_of_day", &input), [instant("2025-06-01T18:30:00Z")]);
    assert_eq!(resolve("start_of_day", &input).unwrap().scalar().unwrap().data_type(), input[0].array().data_type());
}

#[udf(output = "t:(word:chararray,num:long)")]
fn measured(word: &str) -> (&str, i64) {
    (word, word.len() as i64)
}

#[test]
fn an_output_schema_names_the_fields() {
    let output = resolve("measured", &[constant("ab")]).unwrap().planned_output().unwrap();
    assert_eq!(Schema::from(output).to_string(), "t:(word:chararray,num:long)");
    assert_eq!(call("measured", &[constant("ab")]), [Value::Tuple(values!["ab", 2])]);
}
