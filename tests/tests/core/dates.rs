use std::sync::Arc;

use udf_runtime::arrow::array::{Date32Array, ListArray, types::Date32Type};
use udf_runtime::chrono::{Datelike, Timelike};
use udf_runtime::{Date, Input};

use crate::support::*;

/// Four centuries about today, both ends of the range, and a spread between.
fn days() -> impl Iterator<Item = i32> {
    let (first, last) = (Date::MIN.to_epoch_days(), Date::MAX.to_epoch_days());
    (-30_000..120_000).chain(first..first + 800).chain(last - 800..=last).chain((first..last).step_by(9973))
}

#[test]
fn a_date_agrees_with_chrono() {
    for days in days() {
        let (ours, theirs) = (Date::from_epoch_days(days).unwrap(), NaiveDate::from_epoch_days(days).unwrap());
        assert_eq!(
            (ours.year(), ours.month(), ours.day(), ours.weekday()),
            (theirs.year(), theirs.month(), theirs.day(), theirs.weekday())
        );
        assert_eq!((NaiveDate::from(ours), Date::from(theirs)), (theirs, ours));
        assert_eq!(Date::from_ymd(theirs.year(), theirs.month(), theirs.day()), Some(ours));
    }
}

#[test]
fn only_real_dates_can_be_made() {
    for year in [i32::MIN, -262_144, -262_143, -400, -100, -4, 0, 1900, 2000, 2023, 2024, 262_142, 262_143, i32::MAX] {
        for month in (0..14).chain([u32::MAX]) {
            for day in [0, 1, 28, 29, 30, 31, 32, u32::MAX] {
                assert_eq!(Date::from_ymd(year, month, day), NaiveDate::from_ymd_opt(year, month, day).map(Date::from));
            }
        }
    }
    for (date, days) in [(Date::MAX, 1), (Date::MIN, -1), (Date::MAX, i32::MAX), (Date::MIN, i32::MIN)] {
        assert_eq!(date.try_add_days(days), Err(Overflow));
    }
    assert_eq!(Date::MIN.try_add_days(Date::MAX.days_since(Date::MIN)), Ok(Date::MAX));
}

#[test]
fn the_parts_of_a_timestamp_are_those_of_its_clock() {
    let mut random = fastrand::Rng::with_seed(1);
    for zone in [None, Some("UTC"), Some("-03:30"), Some("Pacific/Apia")] {
        for (unit, reach) in
            [(TimeUnit::Second, 1 << 42), (TimeUnit::Second, 1 << 33), (TimeUnit::Nanosecond, i64::MAX)]
        {
            for _ in 0..500 {
                let ticks = random.i64(-reach..reach);
                let at = Timestamp::new(ticks, unit, zone.map(|zone| zone.parse().unwrap()));
                let utc = DateTime::UNIX_EPOCH
                    + if unit == TimeUnit::Second { TimeDelta::seconds(ticks) } else { TimeDelta::nanoseconds(ticks) };
                let clock = at.offset().map_or(utc.naive_utc(), |offset| utc.with_timezone(&offset).naive_local());
                assert_eq!((at.utc(), at.local(), at.date()), (Ok(utc), Ok(clock), clock.date().into()));
                assert_eq!(
                    (at.year(), at.month(), at.day(), at.weekday()),
                    (clock.year(), clock.month(), clock.day(), clock.weekday())
                );
                assert_eq!((at.hour(), at.minute(), at.second()), (clock.hour(), clock.minute(), clock.second()));
                assert_eq!(Timestamp::from(utc).ticks(unit), Ok(ticks));
            }
        }
    }
}

#[udf]
fn days_apart(later: Date, earlier: Option<Date>) -> Option<i32> {
    Some(later.days_since(earlier?))
}

#[udf]
fn latest_date(dates: Bag<Date>) -> Option<Date> {
    dates.iter().max()
}

#[udf]
fn hour_of(at: Timestamp) -> u32 {
    at.hour()
}

fn dates(days: Vec<i32>, valid: Vec<bool>) -> Input {
    Input::Column(Arc::new(Date32Array::new(days.into(), Some(valid.into()))))
}

#[test]
fn a_date_out_of_range_fails_its_row_unless_the_row_is_null() {
    let far = dates(vec![3, i32::MAX, i32::MIN], vec![true, true, false]);
    let (all, first) = (dates(vec![1; 3], vec![true; 3]), dates(vec![1; 3], vec![true, false, false]));
    assert_eq!(call_batch("days_apart", &[first, far.clone()], 3).unwrap(), values![-2, NULL, NULL]);
    for inputs in [[far.clone(), all.clone()], [all, far]] {
        let error = call_batch("days_apart", &inputs, 3).unwrap_err();
        assert_eq!(error.row(), Some(1));
        assert_says(error, &["days_apart", "the date is out of range"]);
        assert_eq!(call_batch("try_days_apart", &inputs, 3).unwrap()[1..], values![NULL, NULL]);
    }
}

#[test]
fn a_far_date_in_a_bag_and_a_far_timestamp_fail_their_rows_too() {
    let bags =
        ListArray::from_iter_primitive::<Date32Type, _, _>([Some([Some(0), Some(1)]), Some([Some(0), Some(i32::MAX)])]);
    let bags = [Input::Column(Arc::new(bags))];
    assert_says(call_batch("latest_date", &bags, 2).unwrap_err(), &["the date is out of range"]);
    assert_eq!(call_batch("try_latest_date", &bags, 2).unwrap(), values![Date::from_epoch_days(1), NULL]);
    let times = [-1, i64::MAX].map(|ticks| Timestamp::new(ticks, TimeUnit::Microsecond, None).into());
    let times = [column("datetime(us)", times.into())];
    assert_says(call_batch("hour_of", &times, 2).unwrap_err(), &["the datetime is out of range"]);
    assert_eq!(call("try_hour_of", &times), values![23u32, NULL]);
}
