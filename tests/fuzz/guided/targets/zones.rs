//! A zone's own name finds it again, and its clocks agree with its instants, however far from today.

#![no_main]

use udf_guided::{accepted, target};
use udf_runtime::chrono::TimeDelta;
use udf_runtime::host::zone_name;
use udf_runtime::{DateTimeType, TimeUnit, Timestamp, Type, Value};

target!(seeds, check);

/// Seconds since 1970, and then a name.
fn seeds() -> Vec<Vec<u8>> {
    let names = [
        "UTC",
        "europe/paris",
        "Pacific/Apia",
        "Australia/Lord_Howe",
        "PST",
        "SystemV/EST5EDT",
        "+03:30",
        "GMT-3:30:15",
    ];
    let at = |seconds: i64| names.map(|name| [&seconds.to_le_bytes(), name.as_bytes()].concat());
    [-3_000_000_000, 150_000_000, 1_761_440_400, 8_000_000_000_000].into_iter().flat_map(at).collect()
}

fn check(input: &[u8]) -> Option<()> {
    let (seconds, name) = input.split_first_chunk()?;
    let name = accepted(zone_name(str::from_utf8(name).ok()?))?;
    assert_eq!(zone_name(name), Ok(name));

    let ty = Type::DateTime(Some(DateTimeType { unit: TimeUnit::Second, zone: Some(name.into()) }));
    let instant = Value::from(Timestamp::new(i64::from_le_bytes(*seconds), TimeUnit::Second, "UTC".parse().ok()));
    let Value::DateTime(at) = instant.clone().cast(&ty).unwrap() else { panic!("it is no datetime") };
    assert_eq!(Value::from(at), instant);
    assert!(at.zone().is_some() && !at.to_string().is_empty());

    let (local, utc) = (at.local().ok()?, at.utc().ok()?);
    assert_eq!(local - utc.naive_utc(), TimeDelta::seconds(at.offset().unwrap().local_minus_utc().into()));
    // A reading that comes twice is its first time.
    let first = at.with_local(local).ok()?;
    assert!(first.local() == Ok(local) && first <= at, "{at} became {first}");
    Some(())
}
