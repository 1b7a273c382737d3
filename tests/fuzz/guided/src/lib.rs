//! What the targets share: their seeds, and the properties of any value.

pub mod functions;
pub mod requests;

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

#[doc(hidden)]
pub use libfuzzer_sys;
use udf_runtime::host::json;
use udf_runtime::{Error, ErrorKind, Type, Value};

/// Makes a target of `seeds`, which gives valid inputs, and `check`, which gives `None` for one that is refused.
///
/// libFuzzer stops at any panic, even one that the runtime would catch.
#[macro_export]
macro_rules! target {
    ($seeds:ident, $check:ident) => {
        $crate::libfuzzer_sys::fuzz_target!(init: $crate::write_seeds($seeds(), $check), |input: &[u8]| {
            $check(input);
        });
    };
}

/// Writes them to `UDF_FUZZ_CORPUS`, before libFuzzer reads it. A target that refused its seeds would test nothing.
pub fn write_seeds(seeds: Vec<Vec<u8>>, check: fn(&[u8]) -> Option<()>) {
    let Some(corpus) = env::var_os("UDF_FUZZ_CORPUS") else { return };
    for (number, seed) in seeds.iter().enumerate() {
        assert!(check(seed).is_some(), "a seed is refused: {}", seed.escape_ascii());
        fs::write(Path::new(&corpus).join(format!("seed-{number}")), seed).unwrap();
    }
}

/// Each sort of type, with a value in JSON.
const SAMPLES: [(&str, &str); 37] = [
    ("boolean", "true"),
    ("tinyint", "-128"),
    ("smallint", "32767"),
    ("int", "-7"),
    ("long", "9223372036854775807"),
    ("utinyint", "255"),
    ("usmallint", "65535"),
    ("uint", "4294967295"),
    ("ulong", "18446744073709551615"),
    ("float", "1.5e10"),
    ("double", "-0.25"),
    ("biginteger", "99999999999999999999999999999999999999"),
    ("bigdecimal(10,2)", "-12345678.99"),
    ("bigdecimal(38,38)", "0.5"),
    ("bigdecimal(5,-3)", "12000"),
    ("chararray", r#""é\n日本""#),
    ("bytearray", r#""00FF""#),
    ("date", r#""2024-02-29""#),
    ("time(s)", r#""09:30:00""#),
    ("time(ns)", r#""23:59:59.999999999""#),
    ("datetime(ns)", r#""2262-04-11 23:47:16""#),
    ("datetime(s,'UTC')", r#""9999-12-31T23:59:59Z""#),
    ("datetime(us,'Europe/Paris')", r#""2025-10-26 02:30:00.5+01:00""#),
    ("duration(s)", r#""3 days 4 hours""#),
    ("duration(ns)", r#""-0.000000005 seconds""#),
    ("interval", r#""14 months -3 days 0.5 seconds""#),
    ("uuid", r#""67e55044-10b1-426f-9247-bb680e5fe0c8""#),
    ("json", r#"{"a":[1,null]}"#),
    ("enum('Low','High')", r#""High""#),
    ("float[2]", "[1.5,-2]"),
    ("(sum:double,rows:long)", r#"{"sum":1.5,"rows":2}"#),
    ("(int,(date,bytearray))", r#"[1,["2000-01-01",null]]"#),
    ("{(long)}", "[1,null,3]"),
    ("{(a:chararray,b:{(boolean)})}", r#"[{"a":"x","b":[true]},null]"#),
    ("[{(chararray)}]", r#"{"k":["é",null],"":[]}"#),
    ("[bigdecimal(38,18)]", r#"{"k":1.25}"#),
    ("[long#date]", r#"{"1":"2024-01-01"}"#),
];

pub struct Sample {
    pub ty: Type,
    pub value: Value<'static>,
}

pub static TYPES: LazyLock<[Sample; SAMPLES.len()]> = LazyLock::new(|| {
    SAMPLES.map(|(ty, text)| {
        let ty = ty.parse().unwrap();
        Sample { value: json::parse(text, &ty).unwrap(), ty }
    })
});

/// Takes a byte from the front of the input, to choose one of the options.
pub fn choose<'a, T>(options: &'a [T], input: &mut &[u8]) -> Option<&'a T> {
    options.get(usize::from(*input.split_off_first()?))
}

/// The seeds of each option, behind the byte that chooses it.
pub fn seeds_of<T, S: IntoIterator<Item = Vec<u8>>>(options: &[T], seeds: impl Fn(&T) -> S) -> Vec<Vec<u8>> {
    let each = |(number, option)| seeds(option).into_iter().map(move |seed| [vec![number as u8], seed].concat());
    options.iter().enumerate().flat_map(each).collect()
}

/// A refusal must have a message.
pub fn accepted<T>(outcome: Result<T, Error>) -> Option<T> {
    outcome.map_err(|error| assert!(error.kind() != ErrorKind::Panic && !error.to_string().is_empty())).ok()
}

/// The value as a column gives it back, if its type holds it. The column must be valid Arrow.
pub fn through_array(value: &Value<'_>, ty: &Type) -> Option<Value<'static>> {
    let array = accepted(Value::to_array(std::slice::from_ref(value), ty))?;
    array.to_data().validate_full().unwrap();
    Some(Value::from_array(&array).unwrap().remove(0))
}
