//! The damaged bytes of a shuffled state give a value that writes and reads back, or an error.

use udf_runtime::chrono::{NaiveDate, NaiveTime, TimeDelta};
use udf_runtime::host::Layout;
use udf_runtime::{Decimal, TimeUnit, Timestamp, Type, Value};

fn samples() -> Vec<(&'static str, Value<'static>)> {
    let texts = || Value::Bag(vec!["é".into(), Value::Null]);
    vec![
        ("(sum:double,rows:long)", Value::Tuple(vec![1.5.into(), 2_i64.into()])),
        ("(a:boolean,b:float,c:ulong)", Value::Tuple(vec![true.into(), 1.5_f32.into(), 7_u64.into()])),
        ("[{(chararray)}]", Value::Map(vec![("k".into(), texts()), ("".into(), texts())])),
        ("bytearray", b"sketch".as_slice().into()),
        ("biginteger", 5_i128.into()),
        ("bigdecimal(10,2)", Decimal::new(150, 2).into()),
        ("date", NaiveDate::MAX.into()),
        ("time(us)", NaiveTime::MIN.into()),
        ("datetime(us,'UTC')", Timestamp::new(1, TimeUnit::Microsecond, None).into()),
        ("duration(s)", TimeDelta::days(1).into()),
        ("duration(ns)", TimeDelta::days(1).into()),
    ]
}

#[test]
fn damaged_states_are_read_or_refused() {
    let (mut rng, mut accepted) = (udf_fuzz::rng(), 0);
    for (ty, sample) in samples() {
        let ty: Type = ty.parse().unwrap();
        let layout = Layout::of(&ty).unwrap();
        let written = |value: &Value<'_>| {
            let mut bytes = Vec::new();
            layout.write(value, &mut bytes).map(|()| bytes)
        };
        for _ in 0..2000 {
            let damaged = udf_fuzz::damaged_bytes(&written(&sample).unwrap(), &mut rng);
            let Ok(value) = layout.read(&mut damaged.as_slice()) else { continue };
            let Ok(array) = Value::to_array(std::slice::from_ref(&value), &ty) else { continue };
            array.to_data().validate_full().unwrap();
            assert_eq!(layout.read(&mut written(&value).unwrap().as_slice()).unwrap(), value);
            accepted += 1;
        }
    }
    assert!((2000..20_000).contains(&accepted), "the inputs must try both outcomes, but {accepted} were accepted");
}
