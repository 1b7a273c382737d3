//! Values as messages show them.

use std::fmt::{self, Display, Formatter, Write};

use super::Value;

impl Display for Value<'_> {
    /// Like an SQL literal, with Pig's brackets for containers: `('a', {1, 2}, ['k'#NULL])`.
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Value::Null => f.write_str("NULL"),
            Value::Boolean(value) => value.fmt(f),
            Value::Float(value) => write!(f, "{value:?}"),
            Value::Double(value) => write!(f, "{value:?}"),
            Value::BigDecimal(value) => value.fmt(f),
            Value::CharArray(text) => quote(f, text),
            Value::ByteArray(bytes) => write!(f, "b'{}'", bytes.escape_ascii()),
            Value::Date(value) => value.fmt(f),
            Value::Time(value) => value.fmt(f),
            Value::DateTime(value) => value.fmt(f),
            Value::Duration(value) => value.fmt(f),
            Value::Interval(value) => value.fmt(f),
            Value::Tuple(fields) => list(f, "()", fields, |f, field| field.fmt(f)),
            Value::Bag(elements) => list(f, "{}", elements, |f, element| element.fmt(f)),
            Value::Map(entries) => list(f, "[]", entries, |f, (key, value)| {
                quote(f, key)?;
                write!(f, "#{value}")
            }),
            integer => integer.as_integer().ok_or(fmt::Error)?.fmt(f),
        }
    }
}

fn quote(f: &mut Formatter<'_>, text: &str) -> fmt::Result {
    f.write_char('\'')?;
    for c in text.chars() {
        match c {
            '\'' => f.write_str("''")?,
            c if c.is_control() => write!(f, "{}", c.escape_debug())?,
            c => f.write_char(c)?,
        }
    }
    f.write_char('\'')
}

fn list<T>(
    f: &mut Formatter<'_>,
    brackets: &str,
    items: &[T],
    show: impl Fn(&mut Formatter<'_>, &T) -> fmt::Result,
) -> fmt::Result {
    f.write_str(&brackets[..1])?;
    for (position, item) in items.iter().enumerate() {
        f.write_str(if position == 0 { "" } else { ", " })?;
        show(f, item)?;
    }
    f.write_str(&brackets[1..])
}

/// The start of a value's text, short enough for a message however large the value is.
pub(crate) fn abridged(value: &Value<'_>) -> String {
    const MOST: usize = 120;
    struct Bounded(String);

    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let kept = text.floor_char_boundary(MOST - self.0.len());
            self.0.push_str(&text[..kept]);
            if kept < text.len() { Err(fmt::Error) } else { Ok(()) }
        }
    }

    let mut shown = Bounded(String::new());
    if write!(shown, "{value}").is_err() {
        shown.0.push_str("...");
    }
    shown.0
}
