//! A datetime with its unit and zone.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use arrow_array::timezone::Tz;
use chrono::{
    DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, TimeDelta, Timelike, Utc,
    Weekday,
};
use udf_schema::TimeUnit;

use super::Zone;
use super::date::{Date, FIRST_USUAL_DAY, usual_date};
use super::temporal::{in_range, join, split, unit_for};
use crate::error::Overflow;

const DAY: u64 = 86_400;

/// A `datetime` that remembers its column's unit and zone.
///
/// With a zone it is an instant; without one it is a wall-clock reading. Timestamps compare by their time since 1970.
///
/// [`date`](Self::date), [`year`](Self::year), [`hour`](Self::hour) and their like read the zone's clock. Beyond the range
/// of [`Date`] they fail the row, as a `NaiveDateTime` argument does; outside a function that is a panic.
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

    #[inline(always)]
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
    #[inline(always)]
    pub fn utc(self) -> Result<DateTime<Utc>, Overflow> {
        self.reading(0).map(|utc| utc.and_utc())
    }

    /// What a clock in the zone reads.
    #[inline(always)]
    pub fn local(self) -> Result<NaiveDateTime, Overflow> {
        self.reading(self.seconds_ahead())
    }

    #[inline(always)]
    fn seconds_ahead(self) -> i32 {
        self.zone.map_or(0, |zone| zone.offset_at(self.seconds))
    }

    /// The seconds from the start of `day` on a clock that is `ahead` of UTC. An earlier time gives a huge number.
    #[inline(always)]
    fn seconds_from(self, day: i32, ahead: i32) -> u64 {
        self.seconds.wrapping_add(i64::from(ahead) - i64::from(day) * DAY as i64) as u64
    }

    #[inline(always)]
    fn reading(self, ahead: i32) -> Result<NaiveDateTime, Overflow> {
        let seconds = self.seconds_from(FIRST_USUAL_DAY, ahead);
        let time = NaiveTime::from_num_seconds_from_midnight_opt((seconds % DAY) as u32, self.nanos.min(999_999_999));
        match (usual_date(seconds / DAY), time) {
            (Some(date), Some(time)) => Ok(date.and_time(time)),
            _ => unusual_reading(self.seconds, self.nanos, ahead).ok_or(Overflow),
        }
    }

    /// The zone's clock, as the seconds from the start of [`Date::MIN`].
    #[inline(always)]
    fn clock(self) -> u64 {
        const END: u64 = (Date::MAX.0 - Date::MIN.0 + 1) as u64 * DAY;
        in_range(Some(self.seconds_from(Date::MIN.0, self.seconds_ahead())).filter(|clock| *clock < END), "datetime")
    }

    /// The date.
    #[inline(always)]
    pub fn date(self) -> Date {
        Date((self.clock() / DAY) as i32 + Date::MIN.0)
    }

    /// The year.
    #[inline(always)]
    pub fn year(self) -> i32 {
        self.naive_date().year()
    }

    /// The month, from 1 to 12.
    #[inline(always)]
    pub fn month(self) -> u32 {
        self.naive_date().month()
    }

    /// The day of the month, from 1.
    #[inline(always)]
    pub fn day(self) -> u32 {
        self.naive_date().day()
    }

    /// Ticks are divided one row at a time, and there a lookup is quicker than the arithmetic of [`Date`].
    #[inline(always)]
    fn naive_date(self) -> NaiveDate {
        in_range(self.local().ok(), "datetime").date()
    }

    /// The day of the week.
    #[inline(always)]
    pub fn weekday(self) -> Weekday {
        self.date().weekday()
    }

    /// The hour, from 0 to 23.
    #[inline(always)]
    pub fn hour(self) -> u32 {
        (self.clock() % DAY) as u32 / 3600
    }

    /// The minute, from 0 to 59.
    #[inline(always)]
    pub fn minute(self) -> u32 {
        (self.clock() % 3600) as u32 / 60
    }

    /// The whole second, from 0 to 59.
    #[inline(always)]
    pub fn second(self) -> u32 {
        (self.clock() % 60) as u32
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

#[cold]
fn unusual_reading(seconds: i64, nanos: u32, ahead: i32) -> Option<NaiveDateTime> {
    DateTime::from_timestamp(seconds, nanos)?.naive_utc().checked_add_offset(FixedOffset::east_opt(ahead)?)
}

impl From<NaiveDateTime> for Timestamp {
    #[inline]
    fn from(local: NaiveDateTime) -> Self {
        let seconds = i64::from(Date::from(local.date()).0) * DAY as i64 + i64::from(local.num_seconds_from_midnight());
        let nanos = local.nanosecond().min(999_999_999);
        Self { seconds, nanos, unit: unit_for(nanos as i32), zone: None }
    }
}

impl From<DateTime<Utc>> for Timestamp {
    #[inline]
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
