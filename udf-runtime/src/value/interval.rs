//! Spans of the calendar.

use std::cmp::Ordering;
use std::fmt;

use arrow_buffer::IntervalMonthDayNano;
use chrono::{Months, TimeDelta};

use super::{Decimal, Timestamp};
use crate::error::{Error, Overflow};

const DAY: i128 = 86_400_000_000_000;

/// SQL's `INTERVAL`. Its parts are kept apart, since months and days vary in length.
///
/// Two are equal only if each part is. They sort by length, with 30 days to a month.
///
/// ```
/// use udf_runtime::Interval;
/// use udf_runtime::prelude::*;
///
/// let end_of_january: NaiveDateTime = "2025-01-31T09:00:00".parse()?;
/// let later = Interval { months: 1, ..Interval::default() }.add_to(end_of_january.into())?;
/// assert_eq!(later.local()?.to_string(), "2025-02-28 09:00:00");
/// # Result::<()>::Ok(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Interval {
    /// Twelve to a year.
    pub months: i32,
    /// Days of the calendar, which a change of the clocks makes longer or shorter.
    pub days: i32,
    /// The rest.
    pub nanoseconds: i64,
}

impl Interval {
    /// The time that lies this long after `start`.
    ///
    /// Months and then days move the local date, which stops at the end of a shorter month. Nanoseconds come last.
    pub fn add_to(self, start: Timestamp) -> Result<Timestamp, Overflow> {
        let mut later = start;
        // A reading that comes twice would move to its first time.
        if (self.months, self.days) != (0, 0) {
            let (local, months) = (start.local()?, Months::new(self.months.unsigned_abs()));
            let local =
                if self.months < 0 { local.checked_sub_months(months) } else { local.checked_add_months(months) };
            let local = local.and_then(|local| local.checked_add_signed(TimeDelta::days(self.days.into())));
            later = start.with_local(local.ok_or(Overflow)?)?;
        }
        later.try_add(TimeDelta::nanoseconds(self.nanoseconds))
    }

    /// With its whole days split off, as engines do when they subtract timestamps.
    pub(crate) fn of_duration(span: TimeDelta) -> Option<Self> {
        let rest = span - TimeDelta::days(span.num_days());
        Some(Self { months: 0, days: span.num_days().try_into().ok()?, nanoseconds: rest.num_nanoseconds()? })
    }

    /// With 24 hours to a day.
    pub(crate) fn to_duration(self) -> Result<TimeDelta, Error> {
        if self.months != 0 {
            return Err(Error::bad_row(
                "an interval with months or years is not a duration, since their length varies",
            ));
        }
        let whole = TimeDelta::days(self.days.into()).checked_add(&TimeDelta::nanoseconds(self.nanoseconds));
        whole.ok_or_else(|| Error::bad_row("the interval is out of range"))
    }

    /// The months in the low half, and the days in the high half.
    pub(crate) fn calendar_word(self) -> i64 {
        i64::from(self.days) << 32 | i64::from(self.months as u32)
    }

    pub(crate) fn from_words(calendar: i64, nanoseconds: i64) -> Self {
        Self { months: calendar as i32, days: (calendar >> 32) as i32, nanoseconds }
    }

    pub(crate) fn from_arrow(IntervalMonthDayNano { months, days, nanoseconds }: IntervalMonthDayNano) -> Self {
        Self { months, days, nanoseconds }
    }
}

impl Ord for Interval {
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |&Self { months, days, nanoseconds }: &Self| {
            ((i128::from(months) * 30 + i128::from(days)) * DAY + i128::from(nanoseconds), months, days)
        };
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for Interval {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// As in `14 months 3 days 0.5 seconds`, which reads back.
impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = Decimal::new(self.nanoseconds.into(), 9).to_string();
        let seconds = seconds.trim_end_matches('0').trim_end_matches('.').to_owned();
        let counts = [(self.months.to_string(), "month"), (self.days.to_string(), "day"), (seconds, "second")];
        let parts = counts.into_iter().filter(|(count, _)| count != "0");
        let parts = parts.map(|(count, unit)| format!("{count} {unit}{}", if count == "1" { "" } else { "s" }));
        match Vec::from_iter(parts).join(" ").as_str() {
            "" => f.write_str("0 seconds"),
            text => f.write_str(text),
        }
    }
}
