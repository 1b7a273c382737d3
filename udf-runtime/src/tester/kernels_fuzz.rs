//! Our few kernels against Arrow's, on every layout that the tester can make.

use arrow_array::{Array, ArrayRef, UInt64Array};
use arrow_buffer::NullBuffer;
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{DataType, IntervalUnit, TimeUnit};
use fastrand::Rng;
use udf_schema::Type;

use super::compare::is_identical;
use super::encode::{Encoder, Style};
use super::generate::{Generator, instance, one_in};
use crate::column::{concat, interleave, recode, take};
use crate::value::Value;

fn column(rng: &mut Rng, ty: &Type, style: Style) -> ArrayRef {
    let value = |rng: &mut Rng| if one_in(rng, 4) { Value::Null } else { Generator::small(rng).value(ty) };
    let values: Vec<_> = (0..rng.usize(..12)).map(|_| value(rng)).collect();
    Encoder { rng, style }.array(&values, ty).unwrap()
}

#[track_caller]
fn assert_same(ours: &ArrayRef, expected: &[Value<'static>], ty: &DataType) {
    ours.to_data().validate_full().unwrap();
    assert_eq!(ours.data_type(), ty);
    let ours = Value::from_array(ours).unwrap();
    let is_same = ours.len() == expected.len() && ours.iter().zip(expected).all(|(a, b)| is_identical(a, b));
    assert!(is_same, "{ty}: {ours:?} is not {expected:?}");
}

#[test]
fn picked_rows_are_the_values_that_were_there() {
    let rng = &mut udf_fuzz::rng();
    for _ in 0..3000 {
        let ty = instance(rng, &Type::Any);
        let array = column(rng, &ty, Style::ALL);
        let values = Value::from_array(&array).unwrap();
        let pick = |_| (!array.is_empty() && !one_in(rng, 5)).then(|| rng.usize(..array.len()));
        let picks: Vec<_> = (0..20).map(pick).collect();
        let junk_under_nulls = picks.iter().map(|pick| pick.map_or(u64::MAX, |row| row as u64)).collect();
        let positions =
            UInt64Array::new(junk_under_nulls, Some(NullBuffer::from_iter(picks.iter().map(Option::is_some))));
        let expected: Vec<_> = picks.iter().map(|pick| pick.map_or(Value::Null, |row| values[row].clone())).collect();
        assert_same(&take(&array, &positions).unwrap(), &expected, array.data_type());
        assert!(take(&array, &vec![array.len() as u64].into()).is_err());

        let style = Style { is_recoded: false, ..Style::ALL };
        let parts = [column(rng, &ty, style), column(rng, &ty, style)];
        let values = parts.each_ref().map(|part| Value::from_array(part).unwrap());
        assert_same(&concat(&parts).unwrap(), &values.concat(), parts[0].data_type());
        let mut picks: Vec<_> = (0..2).flat_map(|part| (0..parts[part].len()).map(move |row| (part, row))).collect();
        rng.shuffle(&mut picks);
        let expected: Vec<_> = picks.iter().map(|(part, row)| values[*part][*row].clone()).collect();
        assert_same(&interleave(&parts, &picks).unwrap(), &expected, parts[0].data_type());
    }
}

#[test]
fn recoding_gives_what_arrows_cast_gives() {
    use DataType::*;
    let (rng, mut compared) = (&mut udf_fuzz::rng(), 0);
    let units = [TimeUnit::Second, TimeUnit::Millisecond, TimeUnit::Microsecond, TimeUnit::Nanosecond];
    for _ in 0..3000 {
        let ty = instance(rng, &Type::Any);
        let array = column(rng, &ty, Style::ALL);
        let targets = match array.data_type() {
            Timestamp(_, zone) => units[2..].iter().map(|unit| Timestamp(*unit, zone.clone())).collect(),
            Time32(_) | Time64(_) => vec![Time32(units[0]), Time32(units[1]), Time64(units[2]), Time64(units[3])],
            Duration(_) => units.map(Duration).to_vec(),
            Decimal32(precision, scale) | Decimal64(precision, scale) => vec![Decimal128(*precision, *scale)],
            LargeList(item) | ListView(item) | LargeListView(item) | FixedSizeList(item, _) => vec![List(item.clone())],
            Interval(_) => vec![Interval(IntervalUnit::MonthDayNano)],
            _ => vec![
                Int16,
                Int32,
                Int64,
                UInt32,
                Float32,
                Float64,
                Decimal128(38, 0),
                Utf8,
                Utf8View,
                Binary,
                BinaryView,
            ],
        };
        for to in targets {
            let Ok(ours) = recode(&array, &to) else { continue };
            let theirs = cast_with_options(&array, &to, &CastOptions { safe: true, ..Default::default() }).unwrap();
            assert_same(&ours, &Value::from_array(&theirs).unwrap(), &to);
            compared += 1;
        }
    }
    assert!(compared > 2000, "{compared}");
}
