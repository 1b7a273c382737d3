//! Rust types as results.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc};

use super::{Any, Arg, Bag, Map, Tuple};
use crate::column::{Budget, Builder, check_coming};
use crate::error::Error;
use crate::types::{Kind, Shape};
use crate::value::{Date, Decimal, Interval, Timestamp, Value};

/// A type that a function can return. For a type of your own, derive [`Record`](macro@crate::Record) or implement [`IntoOutput`].
///
/// It is sealed: its members take types that no other crate can name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a constructor argument or a result of a udf",
    label = "not a supported type",
    note = "use `bool`, a number such as `i64` or `f64`, text, bytes, `Decimal`, a date or time, a tuple, `Vec<T>`, a map or `Option<T>`",
    note = "for a type of your own, derive `Record` or `udf_runtime::Enum`, or implement `IntoOutput`",
    note = "wrap another crate's type in `udf_runtime::Text` or `udf_runtime::Json`, and a map whose keys are not text in `udf_runtime::MapOf`"
)]
pub trait Output: Sized {
    #[doc(hidden)]
    const SHAPE: Shape;
    /// The shape of `Vec<Self>`, which for bytes is not a bag.
    #[doc(hidden)]
    const VEC_SHAPE: Shape = Shape::Bag(&Self::SHAPE);
    /// Which row loop suits this result.
    #[doc(hidden)]
    const STORAGE: Storage = Storage::Appended;

    #[doc(hidden)]
    fn append(self, builder: &mut Builder) -> Result<(), Error>;

    #[doc(hidden)]
    fn into_value<'a>(self) -> Value<'a>
    where
        Self: 'a;

    /// Writes a fixed-width result, or zero for a null. Gives whether it is valid, and its value if it is a boolean.
    ///
    /// # Safety
    /// The slot lies in memory that has room for its rows at the width in `STORAGE`.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn store(_: Option<Self>, _: Slot) -> (bool, bool) {
        unreachable!("only fixed-width results are stored")
    }

    #[doc(hidden)]
    fn append_vec(elements: Vec<Self>, builder: &mut Builder) -> Result<(), Error> {
        BagOf(elements).append(builder)
    }

    #[doc(hidden)]
    fn vec_into_value<'a>(elements: Vec<Self>) -> Value<'a>
    where
        Self: 'a,
    {
        BagOf(elements).into_value()
    }
}

/// One row in the reserved memory of fixed-width results. A record's fields lie there one whole column after another.
#[derive(Clone, Copy)]
pub struct Slot {
    pub(crate) column: *mut u8,
    pub(crate) row: usize,
    /// The rows that each column has room for: whole blocks.
    pub(crate) rows: usize,
}

impl Slot {
    /// The column must be of `T`.
    #[inline(always)]
    unsafe fn write<T>(self, value: T) {
        // SAFETY: the column starts on a cache line, and has room for the row.
        unsafe { self.column.cast::<T>().add(self.row).write(value) }
    }

    /// The same row in the next column, if this one's values are that wide.
    #[inline(always)]
    pub(super) fn after(self, width: usize) -> Self {
        Self { column: self.column.wrapping_add(width * self.rows), ..self }
    }
}

/// How a column of results is made.
#[derive(Clone, Copy)]
pub enum Storage {
    /// In reserved memory, this many bytes a row. Booleans take none: they are packed in a register.
    Fixed(usize),
    /// Through a builder.
    Appended,
    /// Through a builder of views into the input.
    Borrowed,
    /// The function has itself written to the builder.
    Written,
}

impl Storage {
    pub(crate) const fn width(self) -> usize {
        match self {
            Storage::Fixed(width) => width,
            _ => 0,
        }
    }
}

macro_rules! numbers {
    ($($rust:ty, $kind:ident $({ $($more:item)* })?;)*) => {$(
        impl Output for $rust {
            const SHAPE: Shape = Shape::Plain(Kind::$kind);
            const STORAGE: Storage = Storage::Fixed(size_of::<Self>());

            #[inline]
            fn append(self, builder: &mut Builder) -> Result<(), Error> {
                builder.push_number(Kind::$kind, self)
            }

            #[inline(always)]
            fn into_value<'a>(self) -> Value<'a> {
                Value::$kind(self)
            }

            #[inline(always)]
            unsafe fn store(number: Option<Self>, slot: Slot) -> (bool, bool) {
                // SAFETY: the slot has room for this width.
                unsafe { slot.write(number.unwrap_or_default()) };
                (number.is_some(), false)
            }

            $($($more)*)?
        }
    )*};
}

numbers! {
    i8, TinyInt; i16, SmallInt; i32, Int; i64, Long; u16, USmallInt; u32, UInt; u64, ULong; f32, Float; f64, Double;
    u8, UTinyInt {
        const VEC_SHAPE: Shape = Shape::Plain(Kind::ByteArray);

        fn append_vec(bytes: Vec<u8>, builder: &mut Builder) -> Result<(), Error> {
            builder.push_bytes(&bytes)
        }

        fn vec_into_value<'a>(bytes: Vec<u8>) -> Value<'a> {
            bytes.into()
        }
    };
}

macro_rules! scalars {
    ($($rust:ty, $shape:expr, |$value:ident, $builder:ident| $append:expr $(, { $($more:item)* })?;)*) => {$(
        impl Output for $rust {
            const SHAPE: Shape = $shape;

            #[inline(always)]
            fn append(self, $builder: &mut Builder) -> Result<(), Error> {
                let $value = self;
                $append
            }

            #[inline(always)]
            fn into_value<'a>(self) -> Value<'a>
            where
                Self: 'a,
            {
                self.into()
            }

            $($($more)*)?
        }
    )*};
}

scalars! {
    bool, Shape::Plain(Kind::Boolean), |bit, builder| builder.push_value(&bit.into()), {
        const STORAGE: Storage = Storage::Fixed(0);

        #[inline(always)]
        unsafe fn store(truth: Option<Self>, _: Slot) -> (bool, bool) {
            (truth.is_some(), truth == Some(true))
        }
    };
    i128, Shape::Plain(Kind::BigInteger), |whole, builder| builder.push_decimal(Decimal::new(whole, 0));
    Decimal, Shape::Plain(Kind::BigDecimal), |decimal, builder| builder.push_decimal(decimal);
    &str, Shape::Plain(Kind::CharArray), |text, builder| builder.push_text(text), {
        const STORAGE: Storage = Storage::Borrowed;
    };
    Cow<'_, str>, Shape::Plain(Kind::CharArray), |text, builder| builder.push_text(&text), {
        const STORAGE: Storage = Storage::Borrowed;
    };
    String, Shape::Plain(Kind::CharArray), |text, builder| builder.push_text(&text);
    &[u8], Shape::Plain(Kind::ByteArray), |bytes, builder| builder.push_bytes(bytes);
    Cow<'_, [u8]>, Shape::Plain(Kind::ByteArray), |bytes, builder| builder.push_bytes(&bytes);
    Date, Shape::Plain(Kind::Date), |date, builder| builder.push_date(date), {
        const STORAGE: Storage = i32::STORAGE;

        #[inline(always)]
        unsafe fn store(date: Option<Self>, slot: Slot) -> (bool, bool) {
            // SAFETY: it is as wide.
            unsafe { i32::store(date.map(Date::to_epoch_days), slot) }
        }
    };
    NaiveDate, Shape::Plain(Kind::Date), |date, builder| builder.push_date(date.into()), {
        const STORAGE: Storage = Date::STORAGE;

        #[inline(always)]
        unsafe fn store(date: Option<Self>, slot: Slot) -> (bool, bool) {
            // SAFETY: it is as wide.
            unsafe { Date::store(date.map(Date::from), slot) }
        }
    };
    NaiveTime, Shape::Plain(Kind::Time), |time, builder| builder.push_value(&time.into());
    TimeDelta, Shape::Plain(Kind::Duration), |span, builder| builder.push_value(&span.into());
    Interval, Shape::Plain(Kind::Interval), |span, builder| builder.push_value(&span.into());
    Timestamp, Shape::Plain(Kind::DateTime), |at, builder| builder.push_timestamp(at);
    NaiveDateTime, Shape::WallClock, |at, builder| builder.push_timestamp(at.into());
    DateTime<Utc>, Shape::Utc, |at, builder| builder.push_timestamp(at.into());
}

impl Output for Value<'_> {
    const SHAPE: Shape = Shape::ANY;

    fn append(self, builder: &mut Builder) -> Result<(), Error> {
        builder.push_value(&self)
    }

    fn into_value<'a>(self) -> Value<'a>
    where
        Self: 'a,
    {
        self
    }
}

impl<T: Output> Output for Option<T> {
    const SHAPE: Shape = Shape::Nullable(&T::SHAPE);
    const STORAGE: Storage = T::STORAGE;

    #[inline(always)]
    fn append(self, builder: &mut Builder) -> Result<(), Error> {
        let Some(value) = self else {
            if matches!(T::STORAGE, Storage::Written) {
                builder.truncate(builder.len());
            }
            builder.push_null();
            return Ok(());
        };
        value.append(builder)
    }

    #[inline(always)]
    fn into_value<'a>(self) -> Value<'a>
    where
        Self: 'a,
    {
        self.map_or(Value::Null, T::into_value)
    }

    #[inline(always)]
    unsafe fn store(value: Option<Self>, slot: Slot) -> (bool, bool) {
        // SAFETY: it is stored as `T` is.
        unsafe { T::store(value.flatten(), slot) }
    }
}

impl<T: Output> Output for Vec<T> {
    const SHAPE: Shape = T::VEC_SHAPE;

    #[inline]
    fn append(self, builder: &mut Builder) -> Result<(), Error> {
        T::append_vec(self, builder)
    }

    fn into_value<'a>(self) -> Value<'a>
    where
        Self: 'a,
    {
        T::vec_into_value(self)
    }
}

/// Returns an iterator as a bag, without collecting it.
///
/// ```
/// use udf_runtime::prelude::*;
///
/// #[udf]
/// fn split_words(text: &str) -> BagOf<impl Iterator<Item = &str>> {
///     BagOf(text.split_whitespace())
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct BagOf<I>(pub I);

impl<I: IntoIterator<Item: Output>> Output for BagOf<I> {
    const SHAPE: Shape = Shape::Bag(&<I::Item>::SHAPE);

    #[inline]
    fn append(self, builder: &mut Builder) -> Result<(), Error> {
        append_bag(self.0, builder, Output::append)
    }

    fn into_value<'a>(self) -> Value<'a>
    where
        Self: 'a,
    {
        let is_wrapped = const {
            matches!(<I::Item>::SHAPE.kind(), Kind::Tuple)
                && !matches!(<I::Item>::SHAPE.as_element().kind(), Kind::Tuple)
        };
        let (items, mut budget) = (self.0.into_iter(), Budget::default());
        check_coming(items.size_hint().0, size_of::<Value<'_>>()).unwrap_or_else(|error| error.raise());
        let element = |item: I::Item| {
            let value = match item.into_value() {
                Value::Tuple(mut only) if is_wrapped => only.remove(0),
                other => other,
            };
            budget.spend(size_of_val(&value) + value.heap_size()).unwrap_or_else(|error| error.raise());
            value
        };
        Value::Bag(items.map(element).collect())
    }
}

#[inline]
pub(super) fn append_bag<T>(
    elements: impl IntoIterator<Item = T>,
    builder: &mut Builder,
    append: impl Fn(T, &mut Builder) -> Result<(), Error>,
) -> Result<(), Error> {
    let inside = &mut builder.inside(Kind::Bag, 1)?[0];
    let elements = elements.into_iter();
    inside.expect(elements.size_hint().0)?;
    for element in elements {
        append(element, inside)?;
        inside.check_size()?;
    }
    builder.close_container()
}

pub(super) fn append_entries<K, T>(
    entries: impl IntoIterator<Item = (K, T)>,
    builder: &mut Builder,
    append_key: impl Fn(K, &mut Builder) -> Result<(), Error>,
    append_value: impl Fn(T, &mut Builder) -> Result<(), Error>,
) -> Result<(), Error> {
    let append = |(key, value), pair: &mut [Builder]| {
        append_key(key, &mut pair[0])?;
        append_value(value, &mut pair[1])?;
        pair[1].check_size()
    };
    if builder.kind() == Kind::Bag {
        return append_bag(entries, builder, |entry, pair| {
            append(entry, pair.inside(Kind::Tuple, 2)?)?;
            pair.close_container()
        });
    }
    let pair = builder.inside(Kind::Map, 2)?;
    entries.into_iter().try_for_each(|entry| append(entry, pair))?;
    builder.close_container()
}

/// In key order, so that a result does not depend on a hasher's seed.
fn by_key<K: AsRef<str>, T>(entries: impl IntoIterator<Item = (K, T)>) -> Vec<(K, T)> {
    let mut entries: Vec<_> = entries.into_iter().collect();
    entries.sort_by(|a, b| a.0.as_ref().cmp(b.0.as_ref()));
    entries
}

macro_rules! maps {
    ($([$($generics:tt)*] $map:ty, $entries:expr;)*) => {$(
        impl<$($generics)*> Output for $map {
            const SHAPE: Shape = Shape::Map(&<T as Output>::SHAPE);

            fn append(self, builder: &mut Builder) -> Result<(), Error> {
                append_entries($entries(self), builder, |key, keys| keys.push_text(key.as_ref()), T::append)
            }

            fn into_value<'a>(self) -> Value<'a>
            where
                Self: 'a,
            {
                let entries = $entries(self).into_iter();
                Value::Map(entries.map(|(key, value)| (AsRef::<str>::as_ref(&key).to_owned().into(), value.into_value())).collect())
            }
        }
    )*};
}

maps! {
    [K: AsRef<str>, T: Output, S] HashMap<K, T, S>, by_key;
    [K: AsRef<str>, T: Output] BTreeMap<K, T>, std::convert::identity;
    ['m, T: Arg + Output] Map<'m, T>, |map: Map<'m, T>| map.iter();
}

macro_rules! views {
    ($([$($generics:tt)*] $view:ty, |$value:ident| $output:expr;)*) => {$(
        impl<$($generics)*> Output for $view {
            const SHAPE: Shape = <Self as Arg>::SHAPE;

            fn append(self, builder: &mut Builder) -> Result<(), Error> {
                let $value = self;
                $output.append(builder)
            }

            fn into_value<'a>(self) -> Value<'a>
            where
                Self: 'a,
            {
                let $value = self;
                $output.into_value()
            }
        }
    )*};
}

views! {
    [T: Arg + Output] Bag<'_, T>, |bag| BagOf(bag);
    [] Any<'_>, |any| any.value();
    [] Tuple<'_>, |tuple| Value::Tuple(tuple.iter().map(Any::value).collect());
}

/// Lets a type of your own be a result, as a supported one.
///
/// ```
/// use udf_runtime::prelude::*;
///
/// enum Sign {
///     Negative,
///     Other,
/// }
///
/// impl IntoOutput for Sign {
///     type Output = &'static str;
///
///     fn into_output(self) -> &'static str {
///         if matches!(self, Sign::Negative) { "-" } else { "+" }
///     }
/// }
///
/// #[udf]
/// fn sign_of(x: f64) -> Sign {
///     if x < 0.0 { Sign::Negative } else { Sign::Other }
/// }
/// ```
pub trait IntoOutput {
    /// The supported type that calls get.
    type Output;

    /// Converts one result.
    fn into_output(self) -> Self::Output;
}

#[diagnostic::do_not_recommend]
impl<T: IntoOutput<Output: Output>> Output for T {
    const SHAPE: Shape = <T::Output>::SHAPE;
    const STORAGE: Storage = <T::Output>::STORAGE;

    #[inline(always)]
    fn append(self, builder: &mut Builder) -> Result<(), Error> {
        self.into_output().append(builder)
    }

    #[inline(always)]
    fn into_value<'a>(self) -> Value<'a>
    where
        Self: 'a,
    {
        self.into_output().into_value()
    }

    #[inline(always)]
    unsafe fn store(value: Option<Self>, slot: Slot) -> (bool, bool) {
        // SAFETY: it is stored as its output is.
        unsafe { Output::store(value.map(T::into_output), slot) }
    }
}
