//! Reads times, timestamps and intervals, in the spellings that Arrow's own casts accept and that we print.

use arrow_array::timezone::Tz;
use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, TimeZone};

use super::{Interval, Value};

/// What is left of a text.
#[derive(Clone, Copy)]
struct Rest<'a>(&'a str);

impl Rest<'_> {
    fn digits_ahead(self) -> usize {
        self.0.bytes().take_while(u8::is_ascii_digit).count()
    }

    fn number(&mut self, digits: usize) -> Option<u32> {
        let (number, rest) = (self.digits_ahead() >= digits).then(|| self.0.split_at(digits))?;
        self.0 = rest;
        number.parse().ok()
    }

    fn skip(&mut self, any_of: &[char]) -> Option<()> {
        self.0.strip_prefix(any_of).map(|rest| self.0 = rest)
    }

    /// A year and its dash. Before 0 and after 9999 it has a sign, as it is printed.
    fn year(&mut self) -> Option<i32> {
        let sign = if self.0.starts_with('-') { -1 } else { 1 };
        let digits = self.skip(&['+', '-']).map_or(4, |()| self.digits_ahead().clamp(4, 6));
        let year = self.number(digits)?;
        self.skip(&['-']).map(|()| sign * year as i32)
    }

    /// What follows the hour: `:MM`, and perhaps `:SS` with a fraction. Digits past the nanosecond are dropped.
    fn after_hour(&mut self) -> Option<(u32, u32, u32)> {
        self.skip(&[':'])?;
        let minute = self.number(2)?;
        if self.skip(&[':']).is_none() {
            return Some((minute, 0, 0));
        }
        let second = self.number(2)?;
        if self.skip(&['.']).is_none() {
            return Some((minute, second, 0));
        }
        let digits = self.digits_ahead().min(9);
        let nanos = self.number(digits)? * 10_u32.pow(9 - digits as u32);
        self.0 = &self.0[self.digits_ahead()..];
        Some((minute, second, nanos))
    }
}

fn clock(hour: u32, (minute, second, nanos): (u32, u32, u32)) -> Option<NaiveTime> {
    // chrono keeps a leap second in the fraction.
    let leap = u32::from(second == 60);
    NaiveTime::from_hms_nano_opt(hour, minute, second - leap, nanos + leap * 1_000_000_000)
}

/// `9:30`, `09:30:00.25` or `9:30 PM`.
pub(super) fn time(text: &str) -> Option<NaiveTime> {
    let mut rest = Rest(text);
    let (hour, after) = (rest.number(rest.digits_ahead().min(2))?, rest.after_hour()?);
    let half = [" am", " pm"].iter().position(|half| rest.0.eq_ignore_ascii_case(half));
    match half {
        Some(half) if (1..=12).contains(&hour) => clock(hour % 12 + 12 * half as u32, after),
        None if rest.0.is_empty() => clock(hour, after),
        _ => None,
    }
}

/// What follows the year and its dash, if the text starts with those.
pub(super) fn after_year(text: &str) -> Option<&str> {
    let mut rest = Rest(text);
    rest.year().map(|_| rest.0)
}

/// A date, then perhaps a time and an offset. With an offset it is an instant, and without one a reading of the clock.
/// `parse.rs` has dealt with the names of zones.
pub(super) fn timestamp(text: &str) -> Option<Value<'static>> {
    let mut rest = Rest(text);
    let (year, month) = (rest.year()?, rest.number(2)?);
    rest.skip(&['-'])?;
    let date = NaiveDate::from_ymd_opt(year, month, rest.number(2)?)?;
    if rest.0.is_empty() {
        return Some(NaiveDateTime::from(date).into());
    }
    rest.skip(&['T', 't', ' '])?;
    let hour = rest.number(2)?;
    let after = if rest.digits_ahead() == 4 { (rest.number(2)?, rest.number(2)?, 0) } else { rest.after_hour()? };
    let reading = date.and_time(clock(hour, after)?);
    Some(match rest.0 {
        "" => reading.into(),
        "Z" | "z" => reading.and_utc().into(),
        zone => zone.trim_start().parse::<Tz>().ok()?.from_local_datetime(&reading).earliest()?.to_utc().into(),
    })
}

/// Amounts are exact to this many decimal places.
const PLACES: usize = 15;
const ONE: i128 = 10_i128.pow(PLACES as u32);
const SECOND: i128 = 1_000_000_000;

#[derive(Clone, Copy)]
enum Unit {
    /// So many months. A part of a month is dropped.
    Years(i128),
    /// A fraction is in days, of which a month has 30.
    Month,
    /// So many days. A fraction is in nanoseconds.
    Days(i128),
    Nanoseconds(i128),
}

const UNITS: [(&str, Unit); 12] = [
    ("c cent cents century centuries", Unit::Years(1200)),
    ("dec decs decade decades", Unit::Years(120)),
    ("y yr yrs year years", Unit::Years(12)),
    ("mon mons month months", Unit::Month),
    ("w week weeks", Unit::Days(7)),
    ("d day days", Unit::Days(1)),
    ("h hr hrs hour hours", Unit::Nanoseconds(3600 * SECOND)),
    ("m min mins minute minutes", Unit::Nanoseconds(60 * SECOND)),
    ("s sec secs second seconds", Unit::Nanoseconds(SECOND)),
    ("ms msec msecs msecond mseconds millisecond milliseconds", Unit::Nanoseconds(1_000_000)),
    ("us usec usecs usecond useconds microsecond microseconds", Unit::Nanoseconds(1000)),
    ("nanosecond nanoseconds", Unit::Nanoseconds(1)),
];

/// Amounts with units, such as `1 month 2.5 days` or `1h 30m`. A unit comes at most once.
pub(super) fn interval(text: &str) -> Option<Interval> {
    let (months, days, nanos) = months_days_and_nanos(text)?;
    Some(Interval { months: months.try_into().ok()?, days: days.try_into().ok()?, nanoseconds: nanos.try_into().ok()? })
}

/// The same with no months. It may be longer than the 292 years that an interval's nanoseconds hold.
pub(super) fn duration(text: &str) -> Option<TimeDelta> {
    let (0, days, nanos) = months_days_and_nanos(text)? else { return None };
    TimeDelta::new((days * 86_400 + nanos.div_euclid(SECOND)).try_into().ok()?, nanos.rem_euclid(SECOND) as u32)
}

fn months_days_and_nanos(text: &str) -> Option<(i128, i128, i128)> {
    let (mut words, mut is_used) = (text.split_whitespace(), [false; UNITS.len()]);
    let (mut months, mut days, mut nanos) = (0, 0, 0);
    while let Some(word) = words.next() {
        let (amount, name) = match word.find(char::is_alphabetic) {
            Some(at) => word.split_at(at),
            None => (word, words.next()?),
        };
        let unit = UNITS.iter().position(|(names, _)| names.split(' ').any(|own| own.eq_ignore_ascii_case(name)))?;
        if std::mem::replace(&mut is_used[unit], true) {
            return None;
        }
        let (whole, fraction) = amount_of(amount)?;
        match UNITS[unit].1 {
            Unit::Years(each) => months += whole * each + fraction * each / ONE,
            Unit::Month => (months, days) = (months + whole, days + fraction * 30 / ONE),
            Unit::Days(each) => (days, nanos) = (days + whole * each, nanos + fraction * each * 86_400 * SECOND / ONE),
            Unit::Nanoseconds(each) => nanos += whole * each + fraction * each / ONE,
        }
    }
    is_used.contains(&true).then_some((months, days, nanos))
}

/// The whole part, and the fraction in parts of [`ONE`]. Both have the amount's sign.
fn amount_of(text: &str) -> Option<(i128, i128)> {
    let (sign, unsigned) = text.strip_prefix('-').map_or((1, text), |unsigned| (-1, unsigned));
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    let number = |digits: &str| digits.parse::<u64>().ok().filter(|_| !digits.starts_with('+')).map(i128::from);
    let whole = if unsigned.starts_with('.') { 0 } else { number(whole)? };
    let scale = 10_i128.pow(PLACES.checked_sub(fraction.len())? as u32);
    Some((sign * whole, sign * number(fraction)? * scale))
}

#[cfg(all(test, feature = "arrow-kernels"))]
mod fuzz {
    use arrow_cast::parse::{parse_interval_month_day_nano, string_to_datetime, string_to_time_nanoseconds};
    use chrono::{FixedOffset, Timelike, Utc};

    use super::*;

    /// Each sample, and many copies with a few faults.
    fn spellings(samples: &[&str]) -> Vec<String> {
        let (mut rng, stock) = (udf_fuzz::rng(), Vec::from_iter("01269:.-+ TZPMdhé".chars()));
        let damaged = |round: usize| {
            let mut text = Vec::from_iter(samples[round % samples.len()].chars());
            (0..round / samples.len() % 3).for_each(|_| udf_fuzz::damage(&mut text, &stock, &mut rng));
            String::from_iter(text).trim().to_owned()
        };
        (0..20_000).map(damaged).collect()
    }

    #[test]
    fn times_are_read_as_arrow_reads_them() {
        for text in spellings(&["9:30", "12:05:60.25 am", "23:59:59.1234567891", "12:00 PM", "01:02:03"]) {
            let nanos = |time: NaiveTime| {
                i64::from(time.num_seconds_from_midnight()) * SECOND as i64 + i64::from(time.nanosecond())
            };
            let theirs = string_to_time_nanoseconds(&text).ok().filter(|_| text.contains(':'));
            assert_eq!(time(&text).map(nanos), theirs, "{text}");
        }
    }

    #[test]
    fn timestamps_are_read_as_arrow_reads_them() {
        let samples = [
            "2024-02-29",
            "2024-02-29T10:20",
            "2016-12-31 23:59:60.5Z",
            "1999-01-02t102030+0530",
            "2001-09-09 01:46:40.1234567890123456 -07:00",
            "2001-09-09 01:46:40 Europe/Paris",
        ];
        for text in spellings(&samples) {
            let theirs = string_to_datetime(&Utc, &text).ok().map(|instant| -> Value<'_> {
                let elsewhere = string_to_datetime(&FixedOffset::east_opt(3600).unwrap(), &text).unwrap();
                if elsewhere == instant { instant.into() } else { instant.naive_utc().into() }
            });
            // Arrow takes no offset after a time that has no colons.
            if theirs.is_some() || text.as_bytes().get(13) == Some(&b':') {
                assert_eq!(timestamp(&text), theirs, "{text}");
            }
        }
    }

    #[test]
    fn intervals_that_arrow_reads_are_read_the_same_unless_an_amount_has_no_unit() {
        let samples =
            ["1.5 years -2 mons", "2.25w 3 Days", "-.5h 30 min 1.000001 s", "0.3 month 7ms 9 us", "1.1 c 2dec"];
        for text in spellings(&samples).into_iter().filter(|text| text.ends_with(char::is_alphabetic)) {
            match parse_interval_month_day_nano(&text) {
                Ok(theirs) => assert_eq!(interval(&text), Some(Interval::from_arrow(theirs)), "{text}"),
                Err(_) => assert!(interval(&text).is_none() || text.contains("  "), "{text}"),
            }
        }
        assert_eq!(interval("1 day 2"), None);
    }
}
