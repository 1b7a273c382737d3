//! Messages from a worker. Nothing in them is trusted.

use std::fmt::{self, Display, Formatter};

use udf_runtime::chrono::{DateTime, FixedOffset, NaiveDate, NaiveTime, TimeDelta};
use udf_runtime::{MAX_DEPTH, Value};

use super::tag;
use crate::memory;

/// A bag and its tuple are one level of a type but two here, and the message has levels of its own.
const MAX_NESTING: usize = 2 * MAX_DEPTH + 8;

/// About the most memory that a value takes on its way to an array, as an item and then as a `Value`.
const BYTES_PER_VALUE: usize = 112;

type Parsed<T> = Result<T, &'static str>;

/// A value as a script gave it, before it meets a schema.
#[derive(Clone, Debug)]
pub(crate) enum Item<'a> {
    /// Never a container.
    Plain(Value<'a>),
    /// A datetime with a zone.
    Instant(DateTime<FixedOffset>),
    /// The digits of a number that no type of ours holds.
    Huge(&'a str),
    /// A description of something that has no type of ours.
    Foreign(&'a str),
    Tuple(Vec<Item<'a>>),
    List(Vec<Item<'a>>),
    Map(Vec<(Item<'a>, Item<'a>)>),
    /// Names joined by NUL, and the tuple or the list whose items they name.
    Labelled(Box<(&'a str, Item<'a>)>),
    // Lists that are left packed, so that they can become an array in one step. Only a message's own items are.
    Booleans(&'a [u8]),
    Longs(&'a [[u8; 8]]),
    Doubles(&'a [[u8; 8]]),
    /// This many texts, joined by NUL.
    Texts(usize, &'a str),
    /// A list, with null at these positions.
    Holes(Vec<usize>, Box<Item<'a>>),
}

/// A message that starts with `ok`.
pub(crate) struct Reply(pub(crate) Vec<u8>);

impl Reply {
    pub(crate) fn is_in(message: &[u8]) -> bool {
        message.first() == Some(&tag::LIST) && message.get(5..12) == Some(b"s\x02\0\0\0ok")
    }

    /// What follows the word.
    pub(crate) fn items<const N: usize>(&self) -> Parsed<[Item<'_>; N]> {
        let items: Vec<Item<'_>> = Item::list_in(&self.0)?.into_iter().skip(1).collect();
        items.try_into().map_err(|_| "it has the wrong number of items")
    }
}

impl<'a> Item<'a> {
    pub(crate) const NULL: Self = Item::Plain(Value::Null);

    pub(crate) fn list_in(message: &'a [u8]) -> Parsed<Vec<Self>> {
        let mut reader = Reader { rest: message, values: 0, values_with_room: 1 << 18 };
        match reader.item(0)? {
            Item::List(items) if reader.rest.is_empty() => Ok(items),
            _ => Err("it is not one list"),
        }
    }

    pub(crate) fn plain(&self) -> Option<&Value<'a>> {
        if let Item::Plain(value) = self { Some(value) } else { None }
    }

    pub(crate) fn text(&self) -> Option<&str> {
        self.plain()?.as_str()
    }

    pub(crate) fn index(&self) -> Option<usize> {
        self.plain()?.as_integer()?.try_into().ok()
    }

    pub(crate) fn is_true(&self) -> bool {
        matches!(self, Item::Plain(Value::Boolean(true)))
    }

    pub(crate) fn unlabelled(&self) -> &Self {
        if let Item::Labelled(labelled) = self { &labelled.1 } else { self }
    }

    /// Those of a tuple or of a list that is not packed.
    pub(crate) fn items(&self) -> Option<&[Self]> {
        match self {
            Item::List(items) | Item::Tuple(items) => Some(items),
            _ => None,
        }
    }

    /// The length of a list in any form.
    pub(crate) fn length(&self) -> Option<usize> {
        match self {
            Item::List(items) | Item::Tuple(items) => Some(items.len()),
            Item::Booleans(values) => Some(values.len()),
            Item::Longs(values) | Item::Doubles(values) => Some(values.len()),
            Item::Texts(count, _) => Some(*count),
            Item::Holes(_, list) => list.length(),
            _ => None,
        }
    }

    /// The items of a list in any form.
    pub(crate) fn into_list(self) -> Parsed<Vec<Self>> {
        fn plain<'a, T: Into<Value<'a>>>(values: impl Iterator<Item = T>) -> Vec<Item<'a>> {
            values.map(|value| Item::Plain(value.into())).collect()
        }
        Ok(match self {
            Item::List(items) | Item::Tuple(items) => items,
            Item::Booleans(values) => plain(values.iter().map(|value| *value != 0)),
            Item::Longs(values) => plain(values.iter().copied().map(i64::from_le_bytes)),
            Item::Doubles(values) => plain(values.iter().copied().map(f64::from_le_bytes)),
            Item::Texts(_, joined) => plain(joined.split('\0')),
            Item::Holes(holes, list) => {
                let mut items = list.into_list()?;
                holes.into_iter().for_each(|hole| items[hole] = Item::NULL);
                items
            }
            _ => return Err("a list was expected"),
        })
    }

    pub(crate) fn into_indexes(self, below: usize) -> Parsed<Vec<usize>> {
        let index = |item: &Self| item.index().filter(|index| *index < below).ok_or("a position is out of range");
        self.into_list()?.iter().map(index).collect()
    }
}

impl Display for Item<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let comma = |position: usize| if position == 0 { "" } else { ", " };
        match self {
            Item::Plain(value) => value.fmt(f),
            Item::Instant(at) => f.write_str(&at.to_rfc3339()),
            Item::Huge(text) | Item::Foreign(text) => f.write_str(text),
            Item::Tuple(items) | Item::List(items) => {
                let (open, close) = if matches!(self, Item::Tuple(_)) { ("(", ")") } else { ("{", "}") };
                f.write_str(open)?;
                items.iter().enumerate().try_for_each(|(position, item)| write!(f, "{}{item}", comma(position)))?;
                f.write_str(close)
            }
            Item::Labelled(labelled) => {
                let (names, items) = (labelled.0.split('\0'), labelled.1.items().unwrap_or_default());
                f.write_str("(")?;
                for (position, (name, item)) in names.zip(items).enumerate() {
                    write!(f, "{}{name}: {item}", comma(position))?;
                }
                f.write_str(")")
            }
            Item::Map(entries) => {
                f.write_str("[")?;
                for (position, (key, value)) in entries.iter().enumerate() {
                    write!(f, "{}{key}#{value}", comma(position))?;
                }
                f.write_str("]")
            }
            _ => f.write_str("a packed list"),
        }
    }
}

const CUT_SHORT: &str = "it ends in the middle of a value";

struct Reader<'a> {
    rest: &'a [u8],
    /// How many values the containers so far hold.
    values: usize,
    values_with_room: usize,
}

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Parsed<&'a [u8]> {
        self.rest.split_off(..length).ok_or(CUT_SHORT)
    }

    /// A value of one byte here takes many in memory.
    fn make_room(&mut self, values: usize) -> Parsed<()> {
        self.values += values;
        if self.values > self.values_with_room {
            self.values_with_room = self.values + self.values / 4;
            if !memory::has_room(self.values_with_room * BYTES_PER_VALUE + 2 * self.rest.len()) {
                return Err(memory::EXHAUSTED);
            }
        }
        Ok(())
    }

    /// The count of a container, each of whose elements is this many values.
    fn elements(&mut self, values_each: usize) -> Parsed<usize> {
        let count = Some(self.count()?).filter(|count| *count <= self.rest.len()).ok_or(CUT_SHORT)?;
        self.make_room(count * values_each).map(|()| count)
    }

    fn fixed<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        Ok(self.take(N)?.as_chunks().0[0])
    }

    fn int(&mut self) -> Parsed<i32> {
        self.fixed().map(i32::from_le_bytes)
    }

    fn long(&mut self) -> Parsed<i64> {
        self.fixed().map(i64::from_le_bytes)
    }

    fn count(&mut self) -> Parsed<usize> {
        Ok(u32::from_le_bytes(self.fixed()?) as usize)
    }

    fn bytes(&mut self) -> Parsed<&'a [u8]> {
        let length = self.count()?;
        self.take(length)
    }

    fn text(&mut self) -> Parsed<&'a str> {
        str::from_utf8(self.bytes()?).map_err(|_| "text is not UTF-8")
    }

    fn items(&mut self, depth: usize) -> Parsed<Vec<Item<'a>>> {
        let count = self.elements(1)?;
        let mut items = Vec::with_capacity(count);
        for _ in 0..count {
            items.push(self.item(depth + 1)?);
        }
        Ok(items)
    }

    fn item(&mut self, depth: usize) -> Parsed<Item<'a>> {
        if depth > MAX_NESTING {
            return Err("its values nest too deeply");
        }
        let outside_calendar = || Item::Foreign("a time outside the calendar");
        let [tag] = self.fixed()?;
        Ok(Item::Plain(match tag {
            tag::NULL => Value::Null,
            tag::TRUE | tag::FALSE => Value::Boolean(tag == tag::TRUE),
            tag::INT => self.int()?.into(),
            tag::LONG => self.long()?.into(),
            tag::FLOAT => f32::from_le_bytes(self.fixed()?).into(),
            tag::DOUBLE => f64::from_le_bytes(self.fixed()?).into(),
            tag::TEXT => self.text()?.into(),
            tag::BYTES => self.bytes()?.into(),
            tag::BIG_INTEGER | tag::DECIMAL => return Ok(number(self.text()?, tag == tag::BIG_INTEGER)),
            tag::DATE | tag::TIME | tag::DATETIME | tag::DURATION => {
                return Ok(self.moment(tag)?.unwrap_or_else(outside_calendar));
            }
            tag::FOREIGN => return self.text().map(Item::Foreign),
            tag::TUPLE => return self.items(depth).map(Item::Tuple),
            tag::LIST | tag::BAG => return self.items(depth).map(Item::List),
            tag::LABELS => {
                let (names, [tag]) = (self.text()?, self.fixed()?);
                let items = match tag {
                    tag::TUPLE => Item::Tuple(self.items(depth)?),
                    tag::LIST => Item::List(self.items(depth)?),
                    _ => return Err("names stand before neither a tuple nor a list"),
                };
                return Ok(Item::Labelled(Box::new((names, items))));
            }
            tag::MAP => {
                let entries = (0..self.elements(2)?).map(|_| Ok((self.item(depth + 1)?, self.item(depth + 1)?)));
                return entries.collect::<Parsed<_>>().map(Item::Map);
            }
            _ if depth <= 1 => return self.packed(tag, depth),
            _ => {
                let list = self.packed(tag, depth)?;
                self.make_room(list.length().unwrap_or(0))?;
                return list.into_list().map(Item::List);
            }
        }))
    }

    fn moment(&mut self, tag: u8) -> Parsed<Option<Item<'a>>> {
        let value = match tag {
            tag::DATE => NaiveDate::from_epoch_days(self.int()?).map(Value::Date),
            tag::TIME => Some(self.long()?)
                .filter(|nanos| (0..86_400_000_000_000).contains(nanos))
                .map(|nanos| Value::Time(NaiveTime::MIN + TimeDelta::nanoseconds(nanos))),
            tag::DURATION => TimeDelta::new(self.long()?, self.int()?.cast_unsigned()).map(Value::Duration),
            _ => {
                let utc = DateTime::from_timestamp(self.long()?, self.int()?.cast_unsigned());
                let (offset, zone) = (FixedOffset::east_opt(self.int()?), self.text()?);
                if !zone.is_empty() {
                    return Ok(utc.zip(offset).map(|(utc, offset)| Item::Instant(utc.with_timezone(&offset))));
                }
                utc.map(|utc| utc.naive_utc().into())
            }
        };
        Ok(value.map(Item::Plain))
    }

    fn packed(&mut self, tag: u8, depth: usize) -> Parsed<Item<'a>> {
        match tag {
            tag::PACKED => {
                let ([kind], count) = (self.fixed()?, self.count()?);
                match kind {
                    tag::BOOLEAN => self.take(count).map(Item::Booleans),
                    tag::LONG => Ok(Item::Longs(self.take(count.saturating_mul(8))?.as_chunks().0)),
                    tag::DOUBLE => Ok(Item::Doubles(self.take(count.saturating_mul(8))?.as_chunks().0)),
                    _ => Err("a worker can pack only `?`, `q` and `d`"),
                }
            }
            tag::TEXTS => {
                let (count, joined) = (self.count()?, self.text()?);
                let has_count = memchr::memchr_iter(0, joined.as_bytes()).count() + 1 == count;
                has_count.then_some(Item::Texts(count, joined)).ok_or("joined texts are not as many as it says")
            }
            tag::HOLES => {
                let (holes, [tag]) = (self.item(depth + 1)?, self.fixed()?);
                let list = if tag == tag::HOLES { return Err("holes lie in holes") } else { self.packed(tag, depth)? };
                Ok(Item::Holes(holes.into_indexes(list.length().unwrap_or(0))?, Box::new(list)))
            }
            _ => Err("a value has an unknown tag"),
        }
    }
}

fn number(digits: &str, is_whole: bool) -> Item<'_> {
    let value = if is_whole {
        digits.parse().ok().filter(|whole: &i128| whole.unsigned_abs() < 10_u128.pow(38)).map(Value::BigInteger)
    } else {
        let trimmed = if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits };
        digits.parse().or_else(|_| trimmed.parse()).ok().map(Value::BigDecimal)
    };
    value.map_or(Item::Huge(digits), Item::Plain)
}
