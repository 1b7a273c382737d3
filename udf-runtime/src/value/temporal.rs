//! Dates, times and durations, to and from the counts that Arrow stores.

use chrono::{NaiveDate, NaiveTime, TimeDelta, Timelike};
use udf_schema::TimeUnit;

use super::date::naive_date;
use crate::error::{Error, Overflow};

/// Microseconds, unless that would lose digits.
#[inline]
pub(crate) fn unit_for(nanos: i32) -> TimeUnit {
    if nanos % 1000 == 0 { TimeUnit::Microsecond } else { TimeUnit::Nanosecond }
}

#[inline(always)]
pub(super) fn split(ticks: i64, unit: TimeUnit) -> (i64, u32) {
    // One arm a unit, so that each divides by a constant.
    let by = |per_second: i64| {
        (ticks.div_euclid(per_second), (ticks.rem_euclid(per_second) * (1_000_000_000 / per_second)) as u32)
    };
    match unit {
        TimeUnit::Second => by(1),
        TimeUnit::Millisecond => by(1_000),
        TimeUnit::Microsecond => by(1_000_000),
        TimeUnit::Nanosecond => by(1_000_000_000),
    }
}

#[inline]
pub(super) fn join(seconds: i64, nanos: u32, unit: TimeUnit) -> Result<i64, Overflow> {
    // One arm a unit, as in `split`.
    let by = |per_second: u32| {
        i128::from(seconds) * i128::from(per_second) + i128::from(nanos / (1_000_000_000 / per_second))
    };
    let ticks = match unit {
        TimeUnit::Second => by(1),
        TimeUnit::Millisecond => by(1_000),
        TimeUnit::Microsecond => by(1_000_000),
        TimeUnit::Nanosecond => by(1_000_000_000),
    };
    ticks.try_into().map_err(|_| Overflow)
}

/// Gives up the row when chrono cannot hold what a column does.
#[inline(always)]
pub(crate) fn in_range<T>(value: Option<T>, what: &str) -> T {
    value.unwrap_or_else(|| out_of_range(what).raise())
}

#[cold]
pub(crate) fn out_of_range(what: &str) -> Error {
    Error::bad_row(format!("the {what} is out of range"))
}

#[inline(always)]
pub(crate) fn date(days: i32) -> NaiveDate {
    in_range(naive_date(days), "date")
}

#[inline]
pub(crate) fn time(ticks: i64, unit: TimeUnit) -> NaiveTime {
    let (seconds, nanos) = split(ticks, unit);
    in_range(
        seconds.try_into().ok().and_then(|seconds| NaiveTime::from_num_seconds_from_midnight_opt(seconds, nanos)),
        "time",
    )
}

#[inline]
pub(crate) fn time_ticks(time: NaiveTime, unit: TimeUnit) -> i64 {
    let nanos =
        i64::from(time.num_seconds_from_midnight()) * 1_000_000_000 + i64::from(time.nanosecond().min(999_999_999));
    nanos / (1_000_000_000 / unit.per_second())
}

#[inline]
pub(crate) fn duration(ticks: i64, unit: TimeUnit) -> TimeDelta {
    let (seconds, nanos) = split(ticks, unit);
    in_range(TimeDelta::new(seconds, nanos), "duration")
}

#[inline]
pub(crate) fn duration_ticks(span: TimeDelta, unit: TimeUnit) -> Result<i64, Overflow> {
    match unit {
        TimeUnit::Second => Some(span.num_seconds()),
        TimeUnit::Millisecond => Some(span.num_milliseconds()),
        TimeUnit::Microsecond => span.num_microseconds(),
        TimeUnit::Nanosecond => span.num_nanoseconds(),
    }
    .ok_or(Overflow)
}
