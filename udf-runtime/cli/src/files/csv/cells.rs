//! The spellings of numbers, truth values and times in a cell.

use std::borrow::Cow;

use datafusion::arrow::compute::kernels::cast_utils::string_to_datetime;
use udf_runtime::chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, Utc};
use udf_runtime::{Type, Value};

use super::DecimalMark;

pub fn boolean(cell: &str) -> Option<bool> {
    [("true", true), ("false", false)].iter().find(|(word, _)| cell.eq_ignore_ascii_case(word)).map(|(_, truth)| *truth)
}

/// Postcodes and telephone numbers, which would not survive being numbers.
fn is_code(cell: &str) -> bool {
    match cell.as_bytes() {
        [b'0', b'0'..=b'9', ..] => true,
        [b'+', digits @ ..] => digits.len() > 7 && digits.iter().all(u8::is_ascii_digit),
        _ => false,
    }
}

/// A whole number of up to 38 digits.
pub fn integer(cell: &str) -> Option<i128> {
    if is_code(cell) {
        return None;
    }
    let wide = || cell.parse().ok().filter(|value: &i128| value.unsigned_abs() < 10u128.pow(38));
    if cell.len() < 19 { cell.parse::<i64>().ok().map(Into::into) } else { wide() }
}

pub fn double(cell: &str) -> Option<f64> {
    let value: f64 = cell.parse().ok().filter(|_| !is_code(cell))?;
    let is_spelled_out = || !cell.contains(|c: char| c.is_ascii_digit());
    let is_exact = || cell.contains(['.', 'e', 'E']) || integer(cell) == Some(value as i128);
    (value.abs() < (1u64 << 53) as f64 || is_spelled_out() || (value.is_finite() && is_exact())).then_some(value)
}

/// A number written with this decimal mark, and perhaps in groups of thousands, as Rust spells it.
pub fn plain_number(cell: &str, mark: DecimalMark) -> Option<Cow<'_, str>> {
    let (point, group) = if mark == DecimalMark::Comma { (',', '.') } else { ('.', ',') };
    let is_separator = |c: char| c == group || matches!(c, ' ' | '\'' | '\u{a0}' | '\u{202f}');
    if !cell.contains(|c| c == ',' || is_separator(c)) {
        return Some(cell.into());
    }
    let (whole, fraction) = cell.split_once(point).map_or((cell, None), |(whole, fraction)| (whole, Some(fraction)));
    let mut groups = whole.trim_start_matches(['-', '+']).split(is_separator);
    let lead = groups.next()?;
    let is_grouped = (1..=3).contains(&lead.len()) && !lead.starts_with('0') && groups.all(|group| group.len() == 3);
    if whole.contains(is_separator) && !is_grouped {
        return None;
    }
    let whole = whole.replace(is_separator, "");
    Some(fraction.map_or_else(|| whole.clone(), |fraction| format!("{whole}.{fraction}")).into())
}

/// Whether it would be a number without its currency sign, percent sign or brackets.
pub fn is_decorated_number(cell: &str) -> bool {
    let is_decoration = |c: char| "$€£¥%()\u{2212}\u{a0} ,-".contains(c);
    double(&cell.replace(is_decoration, "")).is_some() && cell.contains(['$', '€', '£', '¥', '%', '(', '\u{2212}'])
}

#[derive(Clone, Copy)]
pub enum Moment {
    Date(NaiveDate),
    Local(NaiveDateTime),
    Zoned(DateTime<Utc>),
}

impl Moment {
    /// In ISO 8601 or one of `formats`.
    pub fn parse(cell: &str, formats: &[String]) -> Option<Self> {
        let formatted = |format: &String| {
            let zoned = DateTime::parse_from_str(cell, format).map(|at| Self::Zoned(at.to_utc()));
            let local = zoned.or_else(|_| NaiveDateTime::parse_from_str(cell, format).map(Self::Local));
            // As a date, an incomplete time would be dropped. `%Y` would take `24` for the year 24.
            let has_hour = format.contains("%H") || format.contains("%I");
            let date = || NaiveDate::parse_from_str(cell, format).ok().filter(|_| !has_hour).map(Self::Date);
            local.ok().or_else(date).filter(|at| at.as_utc().year() >= 100)
        };
        formats.iter().find_map(formatted).or_else(|| Self::iso(cell))
    }

    fn iso(cell: &str) -> Option<Self> {
        let (date, time) = cell.split_at_checked(10).filter(|(date, _)| date.as_bytes()[4] == b'-')?;
        if time.len() == ":hh:mm".len() {
            return Self::iso(&format!("{date}{time}:00"));
        }
        let at = || string_to_datetime(&Utc, cell).ok();
        Some(match time.get(1..) {
            None => Self::Date(at()?.date_naive()),
            Some(time) if time.bytes().all(|byte| matches!(byte, b'0'..=b':' | b'.')) => Self::Local(at()?.naive_utc()),
            // Arrow would look a zone's name up in its own, older rules.
            Some(time) if time.bytes().filter(u8::is_ascii_alphabetic).count() > 1 => {
                let Value::DateTime(at) = Value::from(cell).cast(&Type::DateTime(None)).ok()? else { return None };
                Self::Zoned(at.utc().ok()?)
            }
            Some(_) => Self::Zoned(at()?),
        })
    }

    pub fn as_utc(self) -> DateTime<Utc> {
        match self {
            Self::Date(date) => date.and_time(NaiveTime::MIN).and_utc(),
            Self::Local(at) => at.and_utc(),
            Self::Zoned(at) => at,
        }
    }
}

/// Whether it starts like `31/12/2024`, `12.31.24` or `31 Dec 2024`, whose order only the user knows.
pub fn is_other_date(cell: &str) -> bool {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let is_number = |part: &&str| matches!(part.len(), 1 | 2 | 4) && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_month =
        |part: &&str| MONTHS.iter().any(|month| part.get(..3).is_some_and(|is| is.eq_ignore_ascii_case(month)));
    let parts: Vec<&str> = cell.split(['/', '.', '-', ' ', ',']).filter(|part| !part.is_empty()).take(3).collect();
    let numbers = parts.iter().copied().filter(is_number).count();
    cell.len() >= 6 && (numbers == 3 || (numbers == 2 && parts.iter().any(is_month)))
}
