//! Writes a reply in pickle's text protocol, which has no zero byte, so that ctypes makes `bytes` of it in one step.
//!
//! `None`, booleans, numbers, text and lists stand for themselves. Any other value is a tuple that starts with a tag,
//! for `_native.py`.

use std::ffi::c_char;
use std::fmt::{Display, Write};

use udf_runtime::chrono::{Datelike, Timelike};
use udf_runtime::{Error, ErrorKind, Result, TimeUnit, Type, Value};

#[derive(Default)]
pub(super) struct Reply(String);

impl Reply {
    pub(super) fn cleared(mut self) -> Self {
        const MOST_KEPT: usize = 1 << 12;
        self.0.clear();
        self.0.shrink_to(MOST_KEPT);
        self
    }

    pub(super) fn finish(&mut self) -> *const c_char {
        self.0.push_str(".\0");
        self.0.as_ptr().cast()
    }

    pub(super) fn error(&mut self, error: &Error) {
        let class = match error.kind() {
            ErrorKind::Planning => "TypeError",
            ErrorKind::Row => "ValueError",
            _ => "RuntimeError",
        };
        self.0.push_str("(Verror\n");
        self.text(class);
        self.text(&error.to_string());
        self.0.push('t');
    }

    pub(super) fn integer(&mut self, number: impl Display) {
        let _ = writeln!(self.0, "I{number}");
    }

    pub(super) fn text(&mut self, text: &str) {
        self.0.push('V');
        for character in text.chars() {
            match character {
                ' '..='~' if character != '\\' => self.0.push(character),
                _ => _ = write!(self.0, "\\U{:08x}", u32::from(character)),
            }
        }
        self.0.push('\n');
    }

    pub(super) fn tagged(&mut self, tag: &str, parts: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.0.push('(');
        self.text(tag);
        parts(self)?;
        self.0.push('t');
        Ok(())
    }

    pub(super) fn list(&mut self, values: &[Value<'_>], ty: &Type) -> Result<()> {
        self.0.push('(');
        values.iter().try_for_each(|value| self.value(value, ty))?;
        self.0.push('l');
        Ok(())
    }

    fn tagged_integers(&mut self, tag: &str, numbers: &[i128]) -> Result<()> {
        self.tagged(tag, |reply| {
            numbers.iter().for_each(|number| reply.integer(number));
            Ok(())
        })
    }

    fn tagged_text(&mut self, tag: &str, text: &str) -> Result<()> {
        self.tagged(tag, |reply| {
            reply.text(text);
            Ok(())
        })
    }

    pub(super) fn value(&mut self, value: &Value<'_>, ty: &Type) -> Result<()> {
        let micros = |nanos: i128| {
            let why = || Error::bad_row(format!("{value} is finer than Python's microseconds; pass arrays to get it"));
            (nanos % 1000 == 0).then_some(nanos / 1000).ok_or_else(why)
        };
        let inside = || ty.element().unwrap_or(Type::Null);
        match value {
            Value::Null => self.0.push('N'),
            Value::Boolean(flag) => self.0.push_str(if *flag { "I01\n" } else { "I00\n" }),
            Value::Long(number) => self.integer(number),
            Value::Float(_) | Value::Double(_) => _ = writeln!(self.0, "F{:?}", value.as_f64().unwrap_or_default()),
            Value::BigDecimal(decimal) => self.tagged_text("decimal", &decimal.to_string())?,
            Value::CharArray(text) => self.text(text),
            Value::ByteArray(bytes) if *ty == Type::Uuid => self.text(&udf_runtime::host::uuid_text(bytes)?),
            // Python reads this text back as Latin-1.
            Value::ByteArray(bytes) => {
                self.tagged_text("bytes", &String::from_iter(bytes.iter().copied().map(char::from)))?
            }
            Value::Interval(interval) => self.text(&interval.to_string()),
            Value::Date(date) => self.tagged_integers("date", &[date.num_days_from_ce().into()])?,
            Value::Time(time) => {
                let nanos =
                    i128::from(time.num_seconds_from_midnight()) * 1_000_000_000 + i128::from(time.nanosecond());
                self.tagged_integers("time", &[micros(nanos)?])?;
            }
            Value::Duration(span) => {
                let nanos = i128::from(span.num_seconds()) * 1_000_000_000 + i128::from(span.subsec_nanos());
                self.tagged_integers("duration", &[micros(nanos)?])?;
            }
            Value::DateTime(at) => {
                let nanos = at.ticks(TimeUnit::Nanosecond).map(i128::from);
                let since = micros(
                    nanos.or_else(|_| at.ticks(TimeUnit::Microsecond).map(|micros| i128::from(micros) * 1000))?,
                )?;
                let zone = if let Type::DateTime(Some(at)) = ty { at.zone.as_deref() } else { None };
                self.tagged("datetime", |reply| {
                    reply.integer(since);
                    reply.text(zone.unwrap_or_default());
                    Ok(())
                })?;
            }
            Value::Tuple(values) => self.tagged("tuple", |reply| {
                let fields = if let Type::Tuple(schema) = ty { schema.fields() } else { &[] };
                fields.iter().zip(values).try_for_each(|(field, value)| {
                    reply.text(field.name.as_deref().unwrap_or_default());
                    reply.value(value, &field.ty)
                })
            })?,
            Value::Bag(entries) if let Type::KeyedMap(key, item) = ty => self.tagged("map", |reply| {
                let pairs =
                    entries.iter().filter_map(|entry| if let Value::Tuple(pair) = entry { Some(pair) } else { None });
                pairs.flat_map(|pair| pair.iter().zip([key, item])).try_for_each(|(value, ty)| reply.value(value, ty))
            })?,
            Value::Bag(items) => self.list(items, &inside())?,
            Value::Map(entries) => self.tagged("map", |reply| {
                let item = inside();
                entries.iter().try_for_each(|(key, value)| {
                    reply.text(key);
                    reply.value(value, &item)
                })
            })?,
            whole => match whole.borrowed().cast(&Type::BigInteger)? {
                Value::BigInteger(number) => self.integer(number),
                other => return Err(format!("Python has no form for {other}").into()),
            },
        }
        Ok(())
    }
}
