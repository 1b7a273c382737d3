//! Text that is read as a number, a time, a UUID or one of Pig's containers gives a value of that type.

#![no_main]

use udf_guided::{TYPES, accepted, choose, seeds_of, target, through_array};
use udf_runtime::host::{read_bytes, spelled};
use udf_runtime::{Decimal, Type, Value};

target!(seeds, check);

const SPELLINGS: [&str; 17] = [
    "true",
    "120",
    "-1.2e4",
    "0.5",
    "High",
    "2024-02-29",
    "12:05:60.25 am",
    "2001-09-09 01:46:40.123 -07:00",
    "1999-01-02t102030 America/New_York",
    "2.25w 3 Days -.5h 30 min 7ms",
    "1.5 years -2 mons 1c 2dec",
    "67e55044-10b1-426f-9247-bb680e5fe0c8",
    "(1.5,2)",
    "(1,(2000-01-01,))",
    "{(1),(),(3)}",
    "{(x,{(true)})}",
    "[k#{(a)},l#]",
];

fn seeds() -> Vec<Vec<u8>> {
    seeds_of(&*TYPES, |sample| {
        Vec::from_iter(SPELLINGS.into_iter().map(Vec::from).filter(|text| read_bytes(text, &sample.ty).is_ok()))
    })
}

fn check(mut input: &[u8]) -> Option<()> {
    let ty = &choose(&*TYPES, &mut input)?.ty;
    if let Ok(text) = str::from_utf8(input) {
        if let Ok(decimal) = text.parse::<Decimal>() {
            assert_eq!(decimal.to_string().parse(), Ok(decimal));
            assert_eq!(text.trim().parse::<f64>().unwrap(), decimal.to_string().parse::<f64>().unwrap());
        }
        if let Some(value) = accepted(spelled::parse(text, ty)) {
            assert_eq!(through_array(&value, ty).as_ref(), Some(&value));
            let is_printed = !matches!(value, Value::CharArray(_) | Value::ByteArray(_));
            if let Some(printed) = accepted(spelled::print(&value)).filter(|_| is_printed) {
                assert_eq!(spelled::parse(&printed, ty), Ok(value), "{printed}");
            }
        }
        accepted(spelled::parse(text, &Type::DateTime(None)));
    }
    let value = accepted(read_bytes(input, ty))?;
    assert_eq!(through_array(&value, ty), Some(value));
    Some(())
}
