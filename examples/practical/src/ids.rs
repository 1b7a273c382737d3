use udf_runtime::prelude::*;
use uuid::{Builder, Uuid};

/// When a UUID of version 1, 6 or 7 was made, as in `uuid_time('0194b6a4-2c00-7000-8000-000000000000')`.
#[udf]
fn uuid_time(id: Uuid) -> Option<DateTime<Utc>> {
    let (seconds, nanoseconds) = id.get_timestamp()?.to_unix();
    DateTime::from_timestamp(seconds.try_into().ok()?, nanoseconds)
}

/// The least UUID of version 7 that can be made at a time, to find rows by the time in their keys.
#[udf]
fn first_uuid_at(at: DateTime<Utc>) -> Result<Uuid> {
    let millis = u64::try_from(at.timestamp_millis()).ok().filter(|millis| *millis < 1 << 48);
    Ok(Builder::from_unix_timestamp_millis(millis.ok_or("no UUID holds that time")?, &[0; 10]).into_uuid())
}
