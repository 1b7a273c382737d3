//! Values, decimals and timestamps.

use std::borrow::Cow;
use std::collections::HashSet;

use udf_runtime::chrono::{Offset, TimeZone};
use udf_runtime::prelude::*;
use udf_runtime::{Tz, arrow};

use crate::{array, values};

#[test]
fn each_variant_comes_from_its_rust_type() {
    let epoch = DateTime::<Utc>::UNIX_EPOCH;
    let pairs = [
        (Value::Null, None::<i64>.into()),
        (Value::Null, Value::default()),
        (Value::Boolean(true), true.into()),
        (Value::TinyInt(1), 1i8.into()),
        (Value::SmallInt(1), 1i16.into()),
        (Value::Int(1), 1i32.into()),
        (Value::Long(1), Some(1i64).into()),
        (Value::UTinyInt(1), 1u8.into()),
        (Value::USmallInt(1), 1u16.into()),
        (Value::UInt(1), 1u32.into()),
        (Value::ULong(1), 1u64.into()),
        (Value::Float(1.0), 1f32.into()),
        (Value::Double(1.0), 1f64.into()),
        (Value::BigInteger(1), 1i128.into()),
        (Value::BigDecimal(Decimal::new(1, 0)), Decimal::from(1i64).into()),
        (Value::CharArray(Cow::Borrowed("a")), "a".into()),
        (Value::CharArray(Cow::Borrowed("a")), String::from("a").into()),
        (Value::CharArray(Cow::Borrowed("a")), Cow::Borrowed("a").into()),
        (Value::ByteArray(Cow::Borrowed(b"a")), b"a".as_slice().into()),
        (Value::ByteArray(Cow::Borrowed(b"a")), b"a".to_vec().into()),
        (Value::ByteArray(Cow::Borrowed(b"a")), Cow::Borrowed(b"a".as_slice()).into()),
        (Value::Date(epoch.date_naive()), epoch.date_naive().into()),
        (Value::Time(NaiveTime::MIN), NaiveTime::MIN.into()),
        (Value::DateTime(epoch.into()), epoch.into()),
        (Value::DateTime(epoch.into()), Timestamp::from(epoch).into()),
        (Value::DateTime(epoch.naive_utc().into()), epoch.naive_utc().into()),
        (Value::Duration(TimeDelta::zero()), TimeDelta::zero().into()),
    ];
    for (variant, converted) in pairs {
        assert_eq!((variant.ty(), variant.borrowed()), (converted.ty(), converted.into_owned()));
    }
}

#[test]
fn values_compare_by_meaning_and_cast() -> Result<()> {
    assert_eq!(HashSet::from([Value::Int(1), Value::Double(1.0), Decimal::new(100, 2).into()]).len(), 1);
    assert!(Value::Long(1) < Value::Double(1.5) && Value::Null.is_null());
    assert_eq!(
        (Value::from("a").as_str(), Value::Int(1).as_integer(), Value::Int(1).as_f64()),
        (Some("a"), Some(1), Some(1.0))
    );
    assert!(matches!(Value::Long(1).cast(&Type::TinyInt)?, Value::TinyInt(1)));
    assert_eq!(Value::to_array(&[1.into(), 300.into()], &Type::TinyInt).unwrap_err().row(), Some(1));
    assert_eq!(Value::Long(7).to_string(), "7");
    Ok(())
}

#[test]
fn numbers_report_overflow() -> Result<()> {
    fn distance<T: Number>(a: T, b: T) -> Result<f64, Overflow> {
        Ok(a.try_sub(b)?.try_abs()?.try_mul(b)?.try_add(T::default())?.to_f64())
    }
    assert_eq!((distance(1i8, 3), distance(1u8, 3)), (Ok(6.0), Err(Overflow)));

    const PRICE: Decimal = Decimal::new(-150, 2);
    const PARTS: (i128, i8) = (PRICE.mantissa(), PRICE.scale());
    let two: Decimal = "2".parse()?;
    assert_eq!(PARTS, (-150, 2));
    assert_eq!(PRICE.try_abs()?.try_add(two)?.try_mul(two)?.try_sub(Decimal::default())?.to_string(), "7.00");
    assert_eq!(PRICE.try_div(two, 1, "floor".parse()?)?.to_f64(), -0.8);
    assert!(PRICE < two);
    use Rounding::*;
    let rounded =
        [HalfUp, HalfDown, HalfEven, Up, Down, Floor, Ceiling].map(|mode| PRICE.rescale(0, mode).unwrap().mantissa());
    assert_eq!(rounded, [-2, -1, -2, -2, -1, -2, -1]);
    Ok(())
}

#[test]
fn a_timestamp_has_a_zone_of_arrows() -> Result<()> {
    let berlin: arrow::array::timezone::Tz = "Europe/Berlin".parse::<Tz>()?;
    let at = Timestamp::new(1_719_835_200_000, TimeUnit::Millisecond, Some(berlin));
    let (copy, zone): (Timestamp, Tz) = (at, at.zone().unwrap());
    assert_eq!((zone.to_string(), at.unit()), ("Europe/Berlin".to_owned(), TimeUnit::Millisecond));
    assert_eq!(at.ticks(TimeUnit::Second)?, 1_719_835_200);

    let (utc, local): (DateTime<Utc>, NaiveDateTime) = (at.utc()?, at.local()?);
    assert_eq!(local.to_string(), "2024-07-01 14:00:00");
    assert_eq!(utc.with_timezone(&zone).naive_local(), local);
    assert_eq!(zone.offset_from_utc_datetime(&utc.naive_utc()).fix().local_minus_utc(), 7200);
    assert_eq!(at.with_local("2024-03-31T02:30:00".parse()?)?.local()?.to_string(), "2024-03-31 03:30:00");
    assert_eq!(at.with_local("2024-10-27T02:30:00".parse()?)?.utc()?.to_string(), "2024-10-27 00:30:00 UTC");

    let later = at.try_add(TimeDelta::hours(1))?;
    assert_eq!(later.since(copy)?, TimeDelta::hours(1));
    assert!(at < later && HashSet::from([at, Timestamp::from(utc)]).len() == 1);
    assert!(Timestamp::from(local).zone().is_none() && at.to_string().starts_with("2024-07-01"));
    let fixed = Timestamp::new(0, TimeUnit::Second, Some("+05:30".parse()?));
    assert_eq!(
        (fixed.local()?.to_string(), fixed.zone().unwrap().to_string()),
        ("1970-01-01 05:30:00".into(), "+05:30".into())
    );
    Ok(())
}

#[test]
fn the_arrow_crates_are_at_hand() -> Result<()> {
    let numbers = arrow::array::Int32Array::new(arrow::buffer::ScalarBuffer::from(vec![1]), None);
    let data: arrow::data::ArrayData = arrow::array::Array::to_data(&numbers);
    let texts = arrow::cast::cast(&arrow::array::make_array(data), &arrow::schema::DataType::Utf8)?;
    assert_eq!(
        values(&arrow::select::concat::concat(&[&texts, &array("chararray", ["b"])])?),
        ["1".into(), "b".into()]
    );
    Ok(())
}
