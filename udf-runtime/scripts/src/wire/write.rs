//! Messages to a worker.

use udf_runtime::chrono::{NaiveTime, TimeDelta, Timelike};
use udf_runtime::host::uuid_text;
use udf_runtime::{Error, Overflow, Timestamp, Type, Value};

use super::{MAX_MESSAGE, tag};
use crate::memory;

pub(super) const TOO_LARGE: &str =
    "a batch for a script is past the limit of 1 GiB; use smaller values or smaller batches";

/// A message being written: a list of a word and its arguments.
pub(crate) struct Request {
    pub(super) bytes: Vec<u8>,
    /// Why some bytes were left out, after which the message cannot be sent.
    refusal: Option<&'static str>,
}

impl Request {
    pub(crate) fn new(word: &str, arguments: usize) -> Self {
        let mut request = Self { bytes: Vec::with_capacity(256), refusal: None };
        request.raw(&[0; 4]).list(1 + arguments).text(word);
        request
    }

    /// Makes the message one item longer than `new` was told.
    pub(crate) fn one_more_item(&mut self) -> &mut Self {
        self.bytes[5] += 1;
        self
    }

    /// The bytes to send, with their length in front.
    pub(crate) fn finish(&mut self) -> Result<&[u8], Error> {
        self.check()?;
        let length = self.bytes.len() as u32 - 4;
        self.bytes[..4].copy_from_slice(&length.to_le_bytes());
        Ok(&self.bytes)
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        self.refusal.map_or(Ok(()), |why| Err(Error::execution(why)))
    }

    /// Whether this many more bytes can be written.
    #[inline]
    pub(super) fn reserve(&mut self, more: usize) -> bool {
        more <= self.bytes.capacity() - self.bytes.len() || self.grow(more)
    }

    #[cold]
    fn grow(&mut self, more: usize) -> bool {
        let room = (4 + MAX_MESSAGE).saturating_sub(self.bytes.len());
        if more > room {
            self.refusal = Some(TOO_LARGE);
        } else if self.refusal.is_none() && self.bytes.try_reserve_exact(self.bytes.len().clamp(more, room)).is_err() {
            self.refusal = Some(memory::EXHAUSTED);
        }
        self.refusal.is_none()
    }

    #[inline]
    pub(super) fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        if self.reserve(bytes.len()) {
            self.bytes.extend_from_slice(bytes);
        }
        self
    }

    /// A count too large for this makes a message that `finish` refuses.
    pub(super) fn count(&mut self, count: usize) -> &mut Self {
        self.raw(&(count as u32).to_le_bytes())
    }

    pub(super) fn tag(&mut self, tag: u8) -> &mut Self {
        self.raw(&[tag])
    }

    fn sized(&mut self, bytes: &[u8]) -> &mut Self {
        self.count(bytes.len()).raw(bytes)
    }

    /// The next `count` values are its items.
    pub(crate) fn list(&mut self, count: usize) -> &mut Self {
        self.tag(tag::LIST).count(count)
    }

    pub(crate) fn null(&mut self) -> &mut Self {
        self.tag(tag::NULL)
    }

    pub(crate) fn boolean(&mut self, value: bool) -> &mut Self {
        self.tag(if value { tag::TRUE } else { tag::FALSE })
    }

    pub(crate) fn index(&mut self, index: usize) -> &mut Self {
        self.tag(tag::INT).count(index.min(i32::MAX as usize))
    }

    pub(crate) fn indexes(&mut self, indexes: impl ExactSizeIterator<Item = usize>) -> &mut Self {
        self.raw(&[tag::PACKED, tag::INT]).count(indexes.len());
        if self.reserve(4 * indexes.len()) {
            self.bytes.extend(indexes.flat_map(|index| (index as u32).to_le_bytes()));
        }
        self
    }

    pub(crate) fn text(&mut self, text: &str) -> &mut Self {
        self.tag(tag::TEXT).sized(text.as_bytes())
    }

    pub(crate) fn optional_text(&mut self, text: Option<&str>) -> &mut Self {
        match text {
            Some(text) => self.text(text),
            None => self.null(),
        }
    }

    pub(crate) fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.tag(tag::BYTES).sized(bytes)
    }

    pub(crate) fn value(&mut self, value: &Value<'_>, ty: &Type) -> Result<(), Error> {
        match value {
            Value::Null => self.null(),
            Value::Boolean(value) => self.boolean(*value),
            Value::Float(value) => self.tag(tag::FLOAT).raw(&value.to_le_bytes()),
            Value::Double(value) => self.tag(tag::DOUBLE).raw(&value.to_le_bytes()),
            Value::BigDecimal(value) => self.tag(tag::DECIMAL).sized(value.to_string().as_bytes()),
            Value::CharArray(text) => self.text(text),
            Value::ByteArray(uuid) if *ty == Type::Uuid => self.text(&uuid_text(uuid)?),
            Value::Interval(span) => {
                self.tag(tag::TUPLE)
                    .count(3)
                    .integer(span.months.into(), &Type::Int)
                    .integer(span.days.into(), &Type::Int);
                self.integer(span.nanoseconds.into(), &Type::Long)
            }
            Value::Bag(entries) if let Type::KeyedMap(..) = ty => {
                self.tag(tag::MAP).count(entries.len());
                let parts =
                    entries.iter().flat_map(|entry| if let Value::Tuple(pair) = entry { &pair[..] } else { &[] });
                return parts.zip(ty.inside().into_iter().cycle()).try_for_each(|(part, ty)| self.value(part, ty));
            }
            Value::ByteArray(bytes) => self.bytes(bytes),
            Value::Date(date) => self.tag(tag::DATE).raw(&date.to_epoch_days().to_le_bytes()),
            Value::Time(time) => self.time(*time),
            Value::DateTime(at) => self.datetime(*at).map_err(Error::bad_row)?,
            Value::Duration(span) => self.duration(*span),
            Value::Tuple(values) => return self.tuple(values, ty),
            Value::Bag(elements) => return self.bag(elements, &ty.element().unwrap_or(Type::Any)),
            Value::Map(entries) => {
                let element = ty.element().unwrap_or(Type::Any);
                self.tag(tag::MAP).count(entries.len());
                return entries.iter().try_for_each(|(key, value)| self.text(key).value(value, &element));
            }
            other => {
                let unknown = || Error::execution(format!("scripts cannot take the type {ty}"));
                self.integer(other.as_integer().ok_or_else(unknown)?, &other.ty())
            }
        };
        Ok(())
    }

    /// The width follows the type and not the value, since Groovy tells them apart.
    fn integer(&mut self, value: i128, ty: &Type) -> &mut Self {
        match ty {
            Type::ULong | Type::BigInteger => self.tag(tag::BIG_INTEGER).sized(value.to_string().as_bytes()),
            Type::UInt | Type::Long => self.tag(tag::LONG).raw(&(value as i64).to_le_bytes()),
            _ => self.tag(tag::INT).raw(&(value as i32).to_le_bytes()),
        }
    }

    fn time(&mut self, time: NaiveTime) -> &mut Self {
        let nanos = i64::from(time.num_seconds_from_midnight()) * 1_000_000_000 + i64::from(time.nanosecond());
        self.tag(tag::TIME).raw(&nanos.to_le_bytes())
    }

    fn datetime(&mut self, at: Timestamp) -> Result<&mut Self, Overflow> {
        let utc = at.utc()?;
        let offset = at.offset().map_or(0, |offset| offset.local_minus_utc());
        let zone = at.zone().map(|zone| zone.to_string()).unwrap_or_default();
        self.tag(tag::DATETIME).raw(&utc.timestamp().to_le_bytes()).raw(&utc.nanosecond().to_le_bytes());
        Ok(self.raw(&offset.to_le_bytes()).sized(zone.as_bytes()))
    }

    fn duration(&mut self, span: TimeDelta) -> &mut Self {
        let seconds = span.num_seconds() - i64::from(span.subsec_nanos() < 0);
        let nanos = span.subsec_nanos().rem_euclid(1_000_000_000);
        self.tag(tag::DURATION).raw(&seconds.to_le_bytes()).raw(&nanos.to_le_bytes())
    }

    fn tuple(&mut self, values: &[Value<'_>], ty: &Type) -> Result<(), Error> {
        let fields = if let Type::Tuple(schema) = ty { schema.fields() } else { &[] };
        let types = fields.iter().map(|field| &field.ty).chain(std::iter::repeat(&Type::Any));
        self.tag(tag::TUPLE).count(values.len());
        values.iter().zip(types).try_for_each(|(value, ty)| self.value(value, ty))
    }

    /// To a script, each row of a bag is a tuple, even of one field.
    fn bag(&mut self, elements: &[Value<'_>], element: &Type) -> Result<(), Error> {
        self.tag(tag::BAG).count(elements.len());
        elements.iter().try_for_each(|value| {
            if !matches!(element, Type::Tuple(_)) {
                self.tag(tag::TUPLE).count(1);
            }
            self.value(value, element)
        })
    }
}
