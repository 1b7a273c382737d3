//! The standard library's maps and sets.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, Hash};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc};

use super::output::{append_bag, append_entries};
use super::{Arg, Bag, BagOf, Borrows, Gate, Mapped, Output, State, Unfit};
use crate::column::{Builder, Column};
use crate::error::Error;
use crate::types::{Kind, Refinement, Shape, Shapes};
use crate::value::{Date, Decimal, Interval, Timestamp, Value};

/// A map from keys of one shape to values of another. Unless the keys are text, it is a bag of pairs.
macro_rules! map_shape {
    ($key:expr, $value:expr) => {
        if matches!($key.kind(), Kind::CharArray) {
            Shape::Map(&$value)
        } else {
            let pairs = &Shape::Bag(&Shape::Tuple(
                &["key", "value"],
                Shapes(Some((&$key, &Shapes(Some((&$value, &Shapes::NONE)))))),
            ));
            Shape::Refined(pairs, Refinement::KeyedMap)
        }
    };
}

/// Returns pairs of a key and a value as a map, in the order of the keys. Of two equal keys, the last counts.
///
/// A function may return a map as it is. One that lies inside another type needs this, unless its keys are text.
///
/// ```
/// use udf_runtime::MapOf;
/// use udf_runtime::prelude::*;
///
/// #[udf]
/// fn squares(count: i64) -> (i64, MapOf<Vec<(i64, i64)>>) {
///     (count, MapOf((1..=count).map(|n| (n, n * n)).collect()))
/// }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MapOf<M>(pub M);

derefs!(MapOf);

impl<K: Output + Ord, T: Output, M: IntoIterator<Item = (K, T)>> Output for MapOf<M> {
    const SHAPE: Shape = map_shape!(K::SHAPE, T::SHAPE);

    fn append(self, builder: &mut Builder) -> Result<(), Error> {
        append_entries(BTreeMap::from_iter(self.0), builder, K::append, T::append)
    }

    fn into_value<'a>(self) -> Value<'a>
    where
        Self: 'a,
    {
        // `Self: 'a` says nothing of the items, so they are copied.
        let entries = BTreeMap::from_iter(self.0).into_iter();
        let entries = entries.map(|(key, value)| (key.into_value().into_owned(), value.into_value().into_owned()));
        if const { matches!(K::SHAPE.kind(), Kind::CharArray) } {
            let text = |key: Value<'_>| key.as_str().map_or_else(|| null_key().raise(), str::to_owned).into();
            Value::Map(entries.map(|(key, value)| (text(key), value)).collect())
        } else {
            let pair = |(key, value): (Value<'a>, _)| {
                if key.is_null() { null_key().raise() } else { Value::Tuple(vec![key, value]) }
            };
            Value::Bag(entries.map(pair).collect())
        }
    }
}

fn null_key() -> Error {
    Error::bad_row("a map's key is null")
}

impl<M: Arg> Mapped for MapOf<M> {
    type Source = M;

    fn from_source(map: M) -> Self {
        Self(map)
    }
}

impl<M: State> State for MapOf<M> {
    const HAS_HEAP: bool = M::HAS_HEAP;
    type Known = M::Known;

    fn write(&self, builder: &mut Builder) -> Result<(), Error> {
        self.0.write(builder)
    }

    fn heap_size(&self) -> usize {
        self.0.heap_size()
    }
}

/// A key that is not `AsRef<str>`. `#[derive(Enum)]` implements it.
pub trait MapKey {}

macro_rules! keys {
    ($($key:ty),*) => { $(impl MapKey for $key {})* };
}

keys!(
    bool,
    i8,
    i16,
    i32,
    i64,
    i128,
    isize,
    u8,
    u16,
    u32,
    u64,
    usize,
    char,
    Decimal,
    Vec<u8>,
    IpAddr,
    Ipv4Addr,
    Ipv6Addr
);
keys!(Date, NaiveDate, NaiveTime, TimeDelta, Timestamp, NaiveDateTime, DateTime<Utc>, Interval);
#[cfg(feature = "uuid")]
keys!(uuid::Uuid);

impl<const N: usize> MapKey for [u8; N] {}

/// A map that is a result only inside [`MapOf`].
pub trait KeyedMap {}

impl<K: MapKey + Output + Ord, T: Output, S> KeyedMap for HashMap<K, T, S> {}
impl<K: MapKey + Output + Ord, T: Output> KeyedMap for BTreeMap<K, T> {}

/// # Safety
/// As for [`Arg::read`], with the shape of a map from `K` to `T`.
unsafe fn read_entries<K: Arg, T: Arg, M: FromIterator<(K, T)>>(map: &Column, row: usize) -> M {
    // SAFETY: the keys and the values are a map's children, or those of a bag's pairs.
    unsafe {
        let pair = if const { matches!(K::SHAPE.kind(), Kind::CharArray) } { map } else { map.child(0) };
        map.items(row).map(|item| (K::read(pair.child(0), item), T::read(pair.child(1), item))).collect()
    }
}

/// # Safety
/// As for [`Arg::from_value`], and `K` borrows nothing.
unsafe fn entries_of<K: Arg, T: Arg, M: FromIterator<(K, T)>>(map: &Value<'_>) -> Result<M, Unfit> {
    // SAFETY: keys borrow nothing, and the map outlives what its values borrow.
    unsafe {
        match map {
            Value::Map(entries) => entries
                .iter()
                .map(|(key, value)| Ok((K::from_value(&Value::from(&**key))?, T::from_value(value)?)))
                .collect(),
            Value::Bag(pairs) => pairs.iter().map(|pair| <(K, T)>::from_value(pair)).collect(),
            other => Err(Unfit::of(other)),
        }
    }
}

/// A hash table fills seven eighths of its slots.
fn hashed_slots(capacity: usize) -> usize {
    capacity * 8 / 7
}

/// A tree's nodes hold eleven entries and are about two thirds full.
fn tree_slots(len: usize) -> usize {
    (len * 3 / 2).next_multiple_of(11)
}

macro_rules! maps {
    ($([$($key:tt)*] $map:ty $(, $hasher:ident)?; $slots:expr;)*) => {$(
        // SAFETY: it borrows what `T` does.
        unsafe impl<'a, K, T: Borrows<'a> $(, $hasher)?> Borrows<'a> for $map {}

        impl<K: Arg + for<'a> Borrows<'a> + $($key)*, T: Arg $(, $hasher: BuildHasher + Default)?> Arg for $map {
            const SHAPE: Shape = map_shape!(K::SHAPE, T::SHAPE);
            type Gate = <K::Gate as Gate>::And<T::Gate>;

            unsafe fn read(column: &Column, row: usize) -> Self {
                // SAFETY: the column was opened for a map of these keys and values.
                unsafe { read_entries(column, row) }
            }

            unsafe fn from_value(value: &Value<'_>) -> Result<Self, Unfit> {
                // SAFETY: a `MapKey` borrows nothing, and the value outlives what `T` borrows.
                unsafe { entries_of(value) }
            }
        }

        impl<K: State + $($key)*, T: State $(, $hasher: BuildHasher + Default + Send + 'static)?> State for $map {
            const HAS_HEAP: bool = true;
            type Known = T::Known;

            fn write(&self, builder: &mut Builder) -> Result<(), Error> {
                append_entries(self, builder, K::write, T::write)
            }

            fn heap_size(&self) -> usize {
                let held = |(key, value): (&K, &T)| key.heap_size() + value.heap_size();
                $slots(self) * (size_of::<(K, T)>() + 1) + if K::HAS_HEAP || T::HAS_HEAP { self.iter().map(held).sum() } else { 0 }
            }
        }
    )*};
}

maps! {
    [Eq + Hash] HashMap<K, T, S>, S; |map: &Self| hashed_slots(map.capacity());
    [Ord] BTreeMap<K, T>; |map: &Self| tree_slots(map.len());
}

macro_rules! sets {
    ($([$($element:tt)*] $set:ty $(, $hasher:ident)?; $slots:expr;)*) => {$(
        // SAFETY: it borrows what `T` does.
        unsafe impl<'a, T: Borrows<'a> $(, $hasher)?> Borrows<'a> for $set {}

        impl<T: Arg + $($element)* $(, $hasher: BuildHasher + Default)?> Arg for $set {
            const SHAPE: Shape = Shape::Bag(&T::SHAPE);
            type Gate = T::Gate;

            unsafe fn read(column: &Column, row: usize) -> Self {
                // SAFETY: a set has the shape of a bag of its elements.
                unsafe { Bag::read(column, row) }.iter().collect()
            }

            unsafe fn from_value(value: &Value<'_>) -> Result<Self, Unfit> {
                // SAFETY: the value outlives the borrows of its parts, as it does those of the whole.
                Ok(unsafe { Bag::from_value(value) }?.iter().collect())
            }
        }

        /// In order, so that a result does not depend on a hasher's seed.
        impl<T: Output + Ord $(, $hasher)?> Output for $set {
            const SHAPE: Shape = Shape::Bag(&T::SHAPE);

            fn append(self, builder: &mut Builder) -> Result<(), Error> {
                BagOf(BTreeSet::from_iter(self)).append(builder)
            }

            fn into_value<'a>(self) -> Value<'a>
            where
                Self: 'a,
            {
                BagOf(BTreeSet::from_iter(self)).into_value()
            }
        }

        impl<T: State + $($element)* $(, $hasher: BuildHasher + Default + Send + 'static)?> State for $set {
            const HAS_HEAP: bool = true;
            type Known = T::Known;

            fn write(&self, builder: &mut Builder) -> Result<(), Error> {
                append_bag(self, builder, T::write)
            }

            fn heap_size(&self) -> usize {
                $slots(self) * (size_of::<T>() + 1) + if T::HAS_HEAP { self.iter().map(T::heap_size).sum() } else { 0 }
            }
        }
    )*};
}

sets! {
    [Eq + Hash] HashSet<T, S>, S; |set: &Self| hashed_slots(set.capacity());
    [Ord] BTreeSet<T>; |set: &Self| tree_slots(set.len());
}
