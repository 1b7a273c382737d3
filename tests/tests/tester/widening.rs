//! Widened arguments, bare and nested, with Rust's own casts as the oracle.

use udf_runtime::prelude::*;
use udf_runtime::tester::Tester;
use udf_runtime::{Argument, Input, RowBuffer};

use crate::{column, library};

macro_rules! targets {
    ($($bare:ident $nested:ident $rust:ty;)*) => {$(
        #[udf(namespace = "widened")]
        fn $bare(x: $rust) -> String {
            format!("{x:?}")
        }

        #[udf(namespace = "widened")]
        fn $nested(map: Map<Bag<(bool, $rust)>>) -> Option<String> {
            Some($bare(map.iter().last()?.1.get(0)?.1))
        }
    )*};
}

targets! {
    long long_inside i64;
    float float_inside f32;
    double double_inside f64;
    biginteger biginteger_inside i128;
    decimal decimal_inside Decimal;
    datetime datetime_inside NaiveDateTime;
}

/// As a column, a constant and a row.
fn assert_call(registry: &Registry, name: &str, (ty, value): (&str, Value<'static>), expected: &str) {
    let (array, parsed) = (column(ty, &[value.clone(), value.clone()]), ty.parse::<Type>().unwrap());
    let ways = [
        (Argument::column(parsed.clone()), Input::Column(array.clone())),
        (Argument::column(parsed.clone()), Input::Constant(array.clone())),
        (Argument::constant(parsed, value.clone()), Input::Constant(array)),
    ];
    for (argument, input) in ways {
        let scalar = registry.resolve(name, &[argument]).unwrap().scalar().unwrap();
        let mut results = Value::from_array(&scalar.call(&[input], 2).unwrap()).unwrap();
        results.push(scalar.call_row(std::slice::from_ref(&value), &mut RowBuffer::default()).unwrap().into_owned());
        assert_eq!(results, [expected; 3].map(Value::from), "{name}({value} as {ty})");
    }
}

fn assert_widens(registry: &Registry, ty: &str, value: impl Into<Value<'static>>, results: &[(&str, String)]) {
    let value = value.into();
    let inside = Value::Map(vec![("k".into(), Value::Bag(vec![Value::Tuple(vec![true.into(), value.clone()])]))]);
    for (name, expected) in results {
        assert_call(registry, name, (ty, value.clone()), expected);
        let nested = format!("[{{(boolean,{ty})}}]");
        assert_call(registry, &format!("{name}_inside"), (&nested, inside.clone()), expected);
    }
}

#[test]
fn every_integer_widens_as_rust_casts_it() {
    let registry = library("widened");
    macro_rules! integers {
        ($($rust:ident $ty:literal)*) => {$(
            // The last is one past a tie between floats, which a trip through a double would round the wrong way.
            for x in [$rust::MIN, 1, $rust::MAX, ((1_u64 << 60) + (1 << 36) + 1) as $rust] {
                let whole = i128::from(x);
                let mut results = vec![
                    ("float", float(x as f32)),
                    ("double", double(x as f64)),
                    ("biginteger", biginteger(whole)),
                    ("decimal", decimal(Decimal::new(whole, 0))),
                ];
                results.extend(($ty != "ulong").then(|| ("long", long(whole as i64))));
                assert_widens(&registry, $ty, x, &results);
            }
        )*};
    }
    integers!(i8 "tinyint" i16 "smallint" i32 "int" i64 "long" u8 "utinyint" u16 "usmallint" u32 "uint" u64 "ulong");
}

#[test]
fn floats_decimals_and_dates_widen_to_the_nearest_value() {
    let registry = library("widened");
    for x in [0.1, -0.0, f32::MAX, f32::NAN] {
        assert_widens(&registry, "float", x, &[("double", double(x.into()))]);
    }
    for x in [(1 << 53) + 1, 1 - 10_i128.pow(38)] {
        assert_widens(&registry, "biginteger", x, &[("double", double(x as f64)), ("decimal", x.to_string())]);
    }
    for text in ["0.1000000000", "-9007199254740993.0000000001", "1234567890123456789012345678.0123456789"] {
        let exact: Decimal = text.parse().unwrap();
        assert_widens(&registry, "bigdecimal(38,10)", exact, &[("double", double(text.parse().unwrap()))]);
    }
    for day in ["0001-01-01", "1969-12-31", "9999-12-31"].map(|text| text.parse::<NaiveDate>().unwrap()) {
        assert_widens(&registry, "date", day, &[("datetime", datetime(day.into()))]);
    }
}

#[test]
fn untyped_text_is_parsed_as_rust_parses_it() {
    let registry = library("widened");
    let cases = [
        ("long", "-9223372036854775808", long(i64::MIN)),
        ("float", "16777217.000000001", float("16777217.000000001".parse().unwrap())),
        ("double", "1e-320", double(1e-320)),
        ("double_inside", "[k#{(true,2.5)}]", double(2.5)),
    ];
    for (name, text, expected) in cases {
        assert_call(&registry, name, ("bytearray", text.as_bytes().into()), &expected);
    }
}

#[test]
fn widened_arguments_pass_the_tester() {
    Tester::new(&library("widened")).check();
}
