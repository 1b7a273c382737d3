//! Dates as counts of days, with arithmetic that has no branch and no table, so that it runs as vector code.

use std::fmt;
use std::sync::LazyLock;

use chrono::{Datelike, NaiveDate, Weekday};

use crate::error::Overflow;

/// The calendar repeats every 400 years, which are this many days.
const CYCLE_DAYS: u32 = 146_097;
/// Counting from this many years before year 0 keeps every number positive.
const EARLIER_YEARS: i32 = 656 * 400;
/// From 1 March of that first year to 1970. A year that starts in March has its leap day last.
const DAYS_BEFORE_1970: i32 = 656 * CYCLE_DAYS as i32 + 719_468;
/// From 1 March to 1 January.
const DAYS_BEFORE_JANUARY: u32 = 306;

/// A `date` as engines store it: a count of days since 1970. It has the range of [`NaiveDate`], and is quicker.
///
/// ```
/// use udf_runtime::Date;
/// use udf_runtime::prelude::*;
///
/// #[udf]
/// fn first_of_month(date: Date) -> Option<Date> {
///     Date::from_ymd(date.year(), date.month(), 1)
/// }
///
/// let leap_day = Date::from_ymd(2024, 2, 29).unwrap();
/// assert_eq!(first_of_month(leap_day), leap_day.try_add_days(-28).ok());
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date(pub(crate) i32);

impl Date {
    /// The first day of the year -262,143.
    pub const MIN: Self = Self(NaiveDate::MIN.to_epoch_days());
    /// The last day of the year 262,142.
    pub const MAX: Self = Self(NaiveDate::MAX.to_epoch_days());

    /// The day that many days after 1 January 1970, if it is in range.
    #[inline]
    pub fn from_epoch_days(days: i32) -> Option<Self> {
        (Self::MIN.0..=Self::MAX.0).contains(&days).then_some(Self(days))
    }

    /// The date with this year, month and day, if there is one.
    #[inline]
    pub fn from_ymd(year: i32, month: u32, day: u32) -> Option<Self> {
        if !(NaiveDate::MIN.year()..=NaiveDate::MAX.year()).contains(&year) || !(1..=12).contains(&month) {
            return None;
        }
        let years = (year + EARLIER_YEARS) as u32;
        let is_leap = years.is_multiple_of(if years.is_multiple_of(100) { 16 } else { 4 });
        let length = if month == 2 { 28 + u32::from(is_leap) } else { 30 + (month + month / 8) % 2 };
        let (years, months) = if month < 3 { (years - 1, month + 9) } else { (years, month - 3) };
        (1..=length).contains(&day).then(|| Self::counted(years, days_in_months(months) + day - 1))
    }

    /// That many years and days after the first 1 March.
    #[inline(always)]
    fn counted(years: u32, days: u32) -> Self {
        let centuries = years / 100;
        Self((years * 1461 / 4 - centuries + centuries / 4 + days) as i32 - DAYS_BEFORE_1970)
    }

    /// The reverse of [`counted`](Self::counted). In quarters of a day, each century and each year is as long as the next.
    #[inline(always)]
    fn years_and_days(self) -> (u32, u32) {
        let quarters = (self.0 + DAYS_BEFORE_1970) as u32 * 4 + 3;
        let in_century = (quarters % CYCLE_DAYS) | 3;
        (quarters / CYCLE_DAYS * 100 + in_century / 1461, in_century % 1461 / 4)
    }

    /// The days since 1 January 1970.
    #[inline]
    pub fn to_epoch_days(self) -> i32 {
        self.0
    }

    /// The year. The year before 1 is 0.
    #[inline]
    pub fn year(self) -> i32 {
        let (years, days) = self.years_and_days();
        years as i32 - EARLIER_YEARS + i32::from(days >= DAYS_BEFORE_JANUARY)
    }

    /// The month, from 1 to 12.
    #[inline]
    pub fn month(self) -> u32 {
        let months = months_in_days(self.years_and_days().1);
        if months < 10 { months + 3 } else { months - 9 }
    }

    /// The day of the month, from 1.
    #[inline]
    pub fn day(self) -> u32 {
        let days = self.years_and_days().1;
        days - days_in_months(months_in_days(days)) + 1
    }

    /// The day of the week.
    #[inline]
    pub fn weekday(self) -> Weekday {
        match (self.0 + DAYS_BEFORE_1970 + 2) as u32 % 7 {
            0 => Weekday::Mon,
            1 => Weekday::Tue,
            2 => Weekday::Wed,
            3 => Weekday::Thu,
            4 => Weekday::Fri,
            5 => Weekday::Sat,
            _ => Weekday::Sun,
        }
    }

    /// The date that many days later, or earlier if `days` is negative.
    #[inline]
    pub fn try_add_days(self, days: i32) -> Result<Self, Overflow> {
        // A sum that wraps round lies far outside the range.
        Self::from_epoch_days(self.0.wrapping_add(days)).ok_or(Overflow)
    }

    /// The days from `earlier` to this.
    #[inline]
    pub fn days_since(self, earlier: Self) -> i32 {
        self.0 - earlier.0
    }
}

/// From March on, every five months have 153 days.
#[inline(always)]
fn days_in_months(months: u32) -> u32 {
    (months * 979 + 15) >> 5
}

#[inline(always)]
fn months_in_days(days: u32) -> u32 {
    (days * 535 + 333) >> 14
}

/// 1 January 1900.
pub(super) const FIRST_USUAL_DAY: i32 = -25_567;

/// The date that many days after [`FIRST_USUAL_DAY`], up to 2099. A lookup takes a fraction of chrono's time.
#[inline(always)]
pub(super) fn usual_date(days: u64) -> Option<NaiveDate> {
    const COUNT: usize = 73_049;
    static DATES: LazyLock<Box<[NaiveDate; COUNT]>> = LazyLock::new(|| {
        let dates = (FIRST_USUAL_DAY..).map_while(NaiveDate::from_epoch_days).take(COUNT);
        dates.collect::<Vec<_>>().try_into().expect("chrono has all of these")
    });
    DATES.get(usize::try_from(days).ok()?).copied()
}

/// [`NaiveDate::from_epoch_days`], but quicker.
#[inline(always)]
pub(crate) fn naive_date(days: i32) -> Option<NaiveDate> {
    usual_date((days.wrapping_sub(FIRST_USUAL_DAY) as u32).into()).or_else(|| NaiveDate::from_epoch_days(days))
}

impl From<NaiveDate> for Date {
    #[inline]
    fn from(date: NaiveDate) -> Self {
        Self::counted((date.year() + EARLIER_YEARS - 1) as u32, DAYS_BEFORE_JANUARY + date.ordinal0())
    }
}

impl From<Date> for NaiveDate {
    #[inline]
    fn from(date: Date) -> Self {
        naive_date(date.0).expect("a `Date` is within chrono's range")
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        NaiveDate::from(*self).fmt(f)
    }
}

impl fmt::Debug for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
