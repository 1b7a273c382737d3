//! Settles a column's type from all its values.

use super::cells::{self, Moment};
use super::column::Kind;
use super::{DecimalMark, Options};
use crate::files::quoted;

/// A longer cell is text, and is not searched for every spelling of a number or a time.
const LONGEST_FIGURE: usize = 2000;

/// What every value so far could be.
#[derive(Clone)]
pub struct Profile {
    is_boolean: bool,
    is_long: bool,
    is_integer: bool,
    is_double: bool,
    /// Under `--decimal point`, and under `--decimal comma`.
    is_point_number: bool,
    is_comma_number: bool,
    is_comma_long: bool,
    is_decorated_number: bool,
    is_date: bool,
    is_local: bool,
    is_zoned: bool,
    is_other_date: bool,
    /// Two capitals, as Namibia's `NA` is.
    is_country: bool,
    has_nanoseconds: bool,
    has_na: bool,
    values: u64,
    /// How many values were numbers or times, and the first that was neither.
    figures: u64,
    first_other: Option<(u64, String)>,
    first: Option<(u64, String)>,
}

impl Profile {
    pub fn new() -> Self {
        Self {
            is_boolean: true,
            is_long: true,
            is_integer: true,
            is_double: true,
            is_point_number: true,
            is_comma_number: true,
            is_comma_long: true,
            is_decorated_number: true,
            is_date: true,
            is_local: true,
            is_zoned: true,
            is_other_date: true,
            is_country: true,
            has_nanoseconds: false,
            has_na: false,
            values: 0,
            figures: 0,
            first_other: None,
            first: None,
        }
    }

    pub fn add(&mut self, cell: &str, line: u64, options: &Options) {
        if cell.is_empty() || options.is_null(cell) {
            self.has_na |= cell == "NA";
            return;
        }
        self.values += 1;
        self.first.get_or_insert_with(|| (line, quoted(cell)));
        let (whole, cell) = (cell, if cell.len() > LONGEST_FIGURE { "text" } else { cell });
        self.is_boolean = self.is_boolean && cells::boolean(cell).is_some();
        self.is_country = self.is_country && cell.len() == 2 && cell.bytes().all(|byte| byte.is_ascii_uppercase());
        self.is_other_date = self.is_other_date && cells::is_other_date(cell);
        let may_be_figure = self.is_double || self.is_local || self.is_zoned || !cell.starts_with(char::is_alphabetic);

        let plain = options.number(cell).filter(|_| may_be_figure);
        let integer = plain.as_deref().and_then(cells::integer);
        let is_small = integer.is_some_and(|value| value.unsigned_abs() < 1 << 53);
        let is_double = is_small || plain.as_deref().and_then(cells::double).is_some();
        self.is_long &= integer.is_some_and(|value| i64::try_from(value).is_ok());
        self.is_integer &= integer.is_some();
        self.is_double &= is_double;
        if !is_small {
            let fits = |mark| cells::plain_number(cell, mark).is_some_and(|plain| cells::double(&plain).is_some());
            self.is_point_number = self.is_point_number && (is_double || fits(DecimalMark::Point));
            self.is_comma_number = self.is_comma_number && fits(DecimalMark::Comma);
            self.is_comma_long = self.is_comma_long
                && cells::plain_number(cell, DecimalMark::Comma).is_some_and(|plain| plain.parse::<i64>().is_ok());
            self.is_decorated_number = self.is_decorated_number && (is_double || cells::is_decorated_number(cell));
        }

        let may_be_time = may_be_figure && (!is_double || !options.date_formats.is_empty());
        let moment = may_be_time.then(|| Moment::parse(cell, &options.date_formats)).flatten();
        self.is_date &= matches!(moment, Some(Moment::Date(_)));
        self.is_local &= matches!(moment, Some(Moment::Date(_) | Moment::Local(_)));
        self.is_zoned &= matches!(moment, Some(Moment::Zoned(_)));
        self.has_nanoseconds |= moment.is_some_and(|moment| moment.as_utc().timestamp_subsec_nanos() % 1000 != 0);

        if moment.is_some() || integer.is_some() || (is_double && !cell.starts_with(char::is_alphabetic)) {
            self.figures += 1;
        } else {
            self.first_other.get_or_insert_with(|| (line, quoted(whole)));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.values == 0
    }

    /// The decimal mark that this column proves the file to have.
    pub fn evidence(&self) -> Option<DecimalMark> {
        match (self.is_point_number, self.is_comma_number) {
            (true, false) => Some(DecimalMark::Point),
            (false, true) => Some(DecimalMark::Comma),
            _ => None,
        }
    }

    /// The kind, and any doubt about it. `is_continental` is whether semicolons make a decimal comma likely, and `mark`
    /// is what the file's columns prove.
    pub fn settle(&self, options: &Options, is_continental: bool, mark: Option<DecimalMark>) -> (Kind, Option<String>) {
        let is_open = options.decimal.is_none();
        let nanoseconds = self.has_nanoseconds;
        let kind = match self {
            Self { values: 0, .. } => Kind::Null,
            Self { is_boolean: true, .. } => Kind::Boolean,
            Self { is_date: true, .. } => Kind::Date,
            Self { is_local: true, .. } => Kind::Timestamp { is_zoned: false, nanoseconds },
            Self { is_zoned: true, .. } => Kind::Timestamp { is_zoned: true, nanoseconds },
            Self { is_long: true, .. } => Kind::Long,
            Self { is_integer: true, .. } => Kind::BigInteger,
            Self { is_comma_number: true, .. } if is_open && is_continental && mark == Some(DecimalMark::Comma) => {
                if self.is_comma_long {
                    Kind::CommaLong
                } else {
                    Kind::CommaDouble
                }
            }
            Self { is_double: true, figures: 1.., .. } => Kind::Double,
            _ => Kind::Text,
        };
        let doubt = match kind {
            Kind::Double if is_open && is_continental && mark.is_none() && self.is_comma_number => Some(
                "is read with a decimal point, but its points could mark thousands; pass --decimal point or --decimal comma"
                    .to_owned(),
            ),
            Kind::Text => self.doubt_about_text(options),
            _ => None,
        };
        (kind, doubt)
    }

    fn doubt_about_text(&self, options: &Options) -> Option<String> {
        if self.is_country && self.has_na && options.nulls.is_empty() {
            return Some("has `NA`, which is read as null; if it is a code, pass --null ''".to_owned());
        }
        let (line, value) = self.first_other.as_ref().or(self.first.as_ref())?;
        let advice = if (self.is_point_number || self.is_comma_number) && !self.is_double {
            "to read numbers, pass --decimal point (1,234.5) or --decimal comma (1.234,5)"
        } else if self.is_other_date && self.first_other.is_some() {
            "to read dates, give their order, as in --date-format %d/%m/%Y"
        } else if self.is_decorated_number && self.first_other.is_some() && !self.is_double {
            "to get numbers, remove the signs with replace() and cast"
        } else if self.figures == self.values {
            return Some(
                "is text, since no one type holds all its numbers or times; cast it, or pass --text".to_owned(),
            );
        } else if self.figures * 2 >= self.values && !value.starts_with("`0") {
            "if that means null, name it with --null; if the column is text, name it with --text"
        } else {
            return None;
        };
        Some(format!("is text, since line {line} has {value}; {advice}"))
    }
}
