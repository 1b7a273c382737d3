//! Datetimes with their unit and zone, and the counts of ticks that Arrow stores.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use arrow_array::timezone::Tz;
use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, TimeDelta, Timelike, Utc};
use udf_schema::TimeUnit;

use super::Zone;
use crate::error::{Error, Overflow};

/// A `datetime` that remembers its column's unit and zone.
///
/// With a zone it is an instant; without one it is a wall-clock reading. Timestamps compare by their time since 1970.
#[derive(Clone, Copy)]
pub struct Timestamp {
    seconds: i64,
    nanos: u32,
    unit: TimeUnit,
    pub(super) zone: Option<Zone>,
}

impl Timestamp {
    /// `ticks` of `unit` since the start of 1970, which is in UTC if there is a zone.
    #[inline]
    pub fn new(ticks: i64, unit: TimeUnit, zone: Option<Tz>) -> Self {
        Self::in_zone(ticks, unit, zone.map(Zone::from_arrow))
    }

    #[inline]
    pub(crate) fn in_zone(ticks: i64, unit: TimeUnit, zone: Option<Zone>) -> Self {
        let (seconds, nanos) = split(ticks, unit);
        Self { seconds, nanos, unit, zone }
    }

    /// The whole `unit`s since the start of 1970.
    #[inline]
    pub fn ticks(self, unit: TimeUnit) -> Result<i64, Overflow> {
        join(self.seconds, self.nanos, unit)
    }

    /// The unit.
    pub fn unit(self) -> TimeUnit {
        self.unit
    }

    /// The zone.
    ///
    /// Convert with [`local`](Self::local), [`with_local`](Self::with_local) and [`offset`](Self::offset). Chrono's own
    /// conversions with a `Tz` go by Arrow's rules, which are older and end in 2099.
    pub fn zone(self) -> Option<Tz> {
        self.zone.map(|zone| zone.to_arrow(self.seconds))
    }

    /// How far the zone's clocks are ahead of UTC at this instant.
    #[inline]
    pub fn offset(self) -> Option<FixedOffset> {
        FixedOffset::east_opt(self.zone?.offset_at(self.seconds))
    }

    /// The instant. A wall-clock reading is taken as UTC. Fails beyond the year 262,000.
    #[inline]
    pub fn utc(self) -> Result<DateTime<Utc>, Overflow> {
        DateTime::from_timestamp(self.seconds, self.nanos).ok_or(Overflow)
    }

    /// What a clock in the zone reads.
    #[inline]
    pub fn local(self) -> Result<NaiveDateTime, Overflow> {
        let utc = self.utc()?.naive_utc();
        self.offset().map_or(Ok(utc), |offset| utc.checked_add_offset(offset).ok_or(Overflow))
    }

    /// When a clock in this zone reads `local`, in this unit.
    ///
    /// A reading that comes twice is the first; one that the clocks skip moves forward by the length of the skip.
    pub fn with_local(self, local: NaiveDateTime) -> Result<Self, Overflow> {
        let offset = self.zone.and_then(|zone| FixedOffset::east_opt(zone.offset_for(local.and_utc().timestamp())));
        let utc = offset.map_or(Some(local), |offset| local.checked_sub_offset(offset)).ok_or(Overflow)?;
        Ok(Self { unit: self.unit, zone: self.zone, ..utc.into() })
    }

    /// This time plus `span`, in the same zone.
    pub fn try_add(self, span: TimeDelta) -> Result<Self, Overflow> {
        let later = self.utc()?.checked_add_signed(span).ok_or(Overflow)?;
        Ok(Self { unit: self.unit, zone: self.zone, ..later.into() })
    }

    /// The time from `earlier` to this.
    pub fn since(self, earlier: Self) -> Result<TimeDelta, Overflow> {
        let seconds = self.seconds.checked_sub(earlier.seconds).and_then(TimeDelta::try_seconds);
        let nanos = TimeDelta::nanoseconds(i64::from(self.nanos) - i64::from(earlier.nanos));
        seconds.and_then(|seconds| seconds.checked_add(&nanos)).ok_or(Overflow)
    }

    /// The ticks in a column of `unit` and `zone`. Between an instant and a wall-clock reading, the reading is kept.
    #[inline]
    pub(crate) fn ticks_in(self, unit: TimeUnit, zone: Option<Zone>) -> Result<i64, Overflow> {
        if self.zone.is_some() == zone.is_some() {
            return self.ticks(unit);
        }
        Self { zone, ..self }.with_local(self.local()?)?.ticks(unit)
    }
}

impl From<NaiveDateTime> for Timestamp {
    fn from(local: NaiveDateTime) -> Self {
        let (seconds, nanos) = (local.and_utc().timestamp(), local.nanosecond().min(999_999_999));
        Self { seconds, nanos, unit: unit_for(nanos as i32), zone: None }
    }
}

impl From<DateTime<Utc>> for Timestamp {
    fn from(instant: DateTime<Utc>) -> Self {
        static UTC: std::sync::LazyLock<Option<Zone>> = std::sync::LazyLock::new(|| Zone::named("UTC").ok());
        Self { zone: *UTC, ..instant.naive_utc().into() }
    }
}

impl Ord for Timestamp {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.seconds, self.nanos).cmp(&(other.seconds, other.nanos))
    }
}

impl PartialOrd for Timestamp {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Timestamp {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Timestamp {}

impl Hash for Timestamp {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.seconds, self.nanos).hash(state);
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.utc(), self.local(), self.offset()) {
            (Ok(utc), Ok(_), Some(offset)) => {
                f.write_str(&utc.with_timezone(&offset).to_rfc3339_opts(SecondsFormat::AutoSi, true))
            }
            (_, Ok(local), _) => write!(f, "{local:?}"),
            _ => write!(f, "{} seconds from 1970", self.seconds),
        }
    }
}

impl fmt::Debug for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Microseconds, unless that would lose digits.
pub(crate) fn unit_for(nanos: i32) -> TimeUnit {
    if nanos % 1000 == 0 { TimeUnit::Microsecond } else { TimeUnit::Nanosecond }
}

#[inline]
fn split(ticks: i64, unit: TimeUnit) -> (i64, u32) {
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
fn join(seconds: i64, nanos: u32, unit: TimeUnit) -> Result<i64, Overflow> {
    let fraction = nanos / (1_000_000_000 / unit.per_second()) as u32;
    (i128::from(seconds) * i128::from(unit.per_second()) + i128::from(fraction)).try_into().map_err(|_| Overflow)
}

/// Gives up the row when chrono cannot hold what a column does.
#[inline]
pub(crate) fn in_range<T>(value: Option<T>, what: &str) -> T {
    value.unwrap_or_else(|| Error::bad_row(format!("the {what} is out of range")).raise())
}

#[inline]
pub(crate) fn date(days: i32) -> NaiveDate {
    in_range(NaiveDate::from_epoch_days(days), "date")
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
