//! Rust types as arguments.

use std::borrow::Cow;
use std::mem::ManuallyDrop;

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc};

use super::{Bag, Gate};
use crate::column::Column;
use crate::types::{Kind, Shape, Shapes};
use crate::value::temporal::{self, in_range};
use crate::value::{Cell, Date, Decimal, Interval, Timestamp, Value, utf8};

/// A type that a function can take. For a type of your own, derive [`Record`](macro@crate::Record) or implement [`FromArg`](super::FromArg).
///
/// It is sealed: its members take types that no other crate can name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an argument of a udf",
    label = "not a supported type",
    note = "use `bool`, a number, `&str`, `&[u8]`, `Decimal`, a date or time, `Any`, or a tuple, `Bag`, slice of numbers, map or `Option` of those",
    note = "for a type of your own, derive `Record` or `udf_runtime::Enum`, or implement `FromArg` or `TryFromArg`",
    note = "for another crate's type, take `udf_runtime::Parsed<T>` if it has `FromStr`, or `udf_runtime::Json<T>` if it has `Deserialize`",
    note = "`Json` and `serde_json::Value` need the feature `json` of udf-runtime, and `Uuid` the feature `uuid`"
)]
pub trait Arg: Sized {
    #[doc(hidden)]
    const SHAPE: Shape;
    /// The shape of `Vec<Self>`, which for bytes is not a bag.
    #[doc(hidden)]
    const VEC_SHAPE: Shape = Shape::Bag(&Self::SHAPE);
    /// Its bytes in a column, if `read_argument` is only a load, which is harmless under a null. Otherwise zero.
    #[doc(hidden)]
    const PLAIN_WIDTH: usize = 0;
    #[doc(hidden)]
    type Gate: Gate;

    /// # Safety
    /// The column was opened for `SHAPE` and outlives all that `Self` borrows. The row is in it, and is not null unless
    /// the shape holds nulls.
    #[doc(hidden)]
    unsafe fn read(column: &Column, row: usize) -> Self;

    /// Reads row `start + offset` of a whole argument, where `start` begins a block.
    ///
    /// # Safety
    /// As for `read`, on a column that a row loop opened. A type with a plain width may be read under a null.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn read_argument(column: &Column, start: usize, offset: usize) -> Self {
        // SAFETY: only the plain types, which are loads, are read under a null.
        unsafe { Self::read(column, start + offset) }
    }

    /// `None` unless the cell is of just this type.
    ///
    /// # Safety
    /// The cell's bytes outlive all that `Self` borrows.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn from_cell(_: Cell<&[u8]>) -> Option<Self> {
        None
    }

    /// # Safety
    /// The value outlives all that `Self` borrows.
    #[doc(hidden)]
    unsafe fn from_value(value: &Value<'_>) -> Result<Self, Unfit>;

    /// Takes the first of the remaining arguments, or all of them for `Rest`.
    ///
    /// # Safety
    /// As for `from_value`.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn from_values(values: &[Value<'_>]) -> Result<Self, Unfit> {
        // SAFETY: each of the values outlives all that `Self` borrows.
        unsafe { Self::from_value(values.first().ok_or(Unfit::Type)?) }
    }

    /// # Safety
    /// As for `read`, with `VEC_SHAPE`.
    #[doc(hidden)]
    #[inline]
    unsafe fn read_vec(column: &Column, row: usize) -> Vec<Self> {
        // SAFETY: `VEC_SHAPE` is the shape of this bag.
        unsafe { Bag::read(column, row) }.iter().collect()
    }

    /// # Safety
    /// As for `from_value`.
    #[doc(hidden)]
    unsafe fn vec_from_value(value: &Value<'_>) -> Result<Vec<Self>, Unfit> {
        // SAFETY: the value outlives the borrows of its parts, as it does those of the whole.
        Ok(unsafe { Bag::from_value(value) }?.iter().collect())
    }
}

/// Why a value cannot be an argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unfit {
    /// It is null, or has a null where the Rust type has no room for one.
    Null,
    /// It is of another type.
    Type,
}

impl Unfit {
    #[inline]
    pub(crate) fn of(value: &Value<'_>) -> Self {
        if value.is_null() { Unfit::Null } else { Unfit::Type }
    }
}

/// Whether any of a row's values counts as null. A batch settles that before it reads a row, so such a row cannot fail.
pub(crate) fn has_null(values: &[Value<'_>], shapes: Shapes) -> bool {
    values.iter().zip(shapes.of_arguments()).any(|(value, shape)| counts_as_null(value, shape))
}

fn counts_as_null(value: &Value<'_>, shape: &Shape) -> bool {
    match (value, shape.bare()) {
        _ if shape.holds_null() => false,
        (_, Shape::Rest(inner)) => counts_as_null(value, inner),
        (Value::Tuple(fields), Shape::Tuple(_, shapes)) => has_null(fields, *shapes),
        (Value::Bag(elements), Shape::Bag(inner)) if !inner.holds_null() => {
            elements.iter().any(|element| counts_as_null(element, inner.as_element()))
        }
        (Value::Map(entries), Shape::Map(inner)) => entries.iter().any(|(_, value)| counts_as_null(value, inner)),
        _ => value.is_null(),
    }
}

/// Ties what [`Arg`] reads to the life of its source.
///
/// # Safety
/// Every borrow in the type must be for exactly `'a`.
pub unsafe trait Borrows<'a> {}

/// Hands an argument to the author's function; the bound is reported on the parameter's type.
#[inline(always)]
pub fn arg<T: Arg>(value: <T::Gate as Gate>::Pass<T>) -> T {
    T::Gate::leave(value)
}

macro_rules! scalars {
    ($($rust:ty, $shape:expr, |$column:ident, $row:ident| $read:expr, $($pattern:pat => $taken:expr),+ $(=> { $($more:item)* })?;)*) => {$(
        // SAFETY: the type borrows for `'a` or not at all.
        unsafe impl<'a> Borrows<'a> for $rust {}

        #[allow(clippy::extra_unused_lifetimes, reason = "some of the types borrow")]
        impl<'a> Arg for $rust {
            const SHAPE: Shape = $shape;
            const PLAIN_WIDTH: usize = plain_width::<Self>(Self::SHAPE.kind());
            type Gate = ();

            #[inline(always)]
            unsafe fn read($column: &Column, $row: usize) -> Self {
                // SAFETY: the accessor is the one for this shape.
                unsafe { $read }
            }

            #[inline(always)]
            unsafe fn from_value(value: &Value<'_>) -> Result<Self, Unfit> {
                // SAFETY: the caller keeps the value alive.
                match unsafe { unbounded(value) } {
                    $($pattern => Ok($taken),)+
                    other => Err(Unfit::of(other)),
                }
            }

            #[inline(always)]
            unsafe fn from_cell(cell: Cell<&[u8]>) -> Option<Self> {
                // SAFETY: the value borrows only the cell's bytes, which outlive `Self`.
                unsafe { Self::from_value(&ManuallyDrop::new(value_in(cell, const { Self::SHAPE.kind() })?)) }.ok()
            }

            $($($more)*)?
        }
    )*};
}

const fn plain_width<T>(kind: Kind) -> usize {
    match kind {
        Kind::BigDecimal => size_of::<i128>(),
        _ if kind.is_number() => size_of::<T>(),
        _ => 0,
    }
}

/// A cell of just this kind, or an integer that it holds. Once this is inlined, no value is ever made.
#[inline(always)]
fn value_in(cell: Cell<&[u8]>, kind: Kind) -> Option<Value<'_>> {
    Some(match (kind, cell) {
        (Kind::Boolean, Cell::Integer(whole @ (0 | 1))) => Value::Boolean(whole == 1),
        (Kind::TinyInt, Cell::Integer(whole)) => Value::TinyInt(whole.try_into().ok()?),
        (Kind::SmallInt, Cell::Integer(whole)) => Value::SmallInt(whole.try_into().ok()?),
        (Kind::Int, Cell::Integer(whole)) => Value::Int(whole.try_into().ok()?),
        (Kind::Long, Cell::Integer(whole)) => Value::Long(whole),
        (Kind::Double, Cell::Real(bits)) => Value::Double(f64::from_bits(bits)),
        (Kind::CharArray, Cell::Text(bytes)) => utf8(bytes)?.into(),
        (Kind::ByteArray, Cell::Blob(bytes)) => bytes.into(),
        _ => return None,
    })
}

/// # Safety
/// The value lives for `'a`.
#[inline(always)]
pub(super) unsafe fn unbounded<'a>(value: &Value<'_>) -> &'a Value<'a> {
    // SAFETY: only the lifetime changes, and the value lives for `'a`.
    unsafe { &*std::ptr::from_ref(value).cast() }
}

pub(super) const TEXT: Shape = Shape::Plain(Kind::CharArray);
pub(super) const BYTES: Shape = Shape::Plain(Kind::ByteArray);

scalars! {
    bool, Shape::Plain(Kind::Boolean), |column, row| column.boolean(row), Value::Boolean(v) => *v;
    i8, Shape::Plain(Kind::TinyInt), |column, row| column.fixed(row), Value::TinyInt(v) => *v;
    i16, Shape::Plain(Kind::SmallInt), |column, row| column.fixed(row), Value::SmallInt(v) => *v;
    i32, Shape::Plain(Kind::Int), |column, row| column.fixed(row), Value::Int(v) => *v;
    i64, Shape::Plain(Kind::Long), |column, row| column.fixed(row), Value::Long(v) => *v;
    u8, Shape::Plain(Kind::UTinyInt), |column, row| column.fixed(row), Value::UTinyInt(v) => *v => {
        const VEC_SHAPE: Shape = BYTES;

        unsafe fn read_vec(column: &Column, row: usize) -> Vec<u8> {
            // SAFETY: the column was opened for bytes, which are copied at once.
            unsafe { column.bytes(row) }.to_vec()
        }

        unsafe fn vec_from_value(value: &Value<'_>) -> Result<Vec<u8>, Unfit> {
            // SAFETY: the bytes are copied at once.
            unsafe { <&[u8]>::from_value(value) }.map(<[u8]>::to_vec)
        }
    };
    u16, Shape::Plain(Kind::USmallInt), |column, row| column.fixed(row), Value::USmallInt(v) => *v;
    u32, Shape::Plain(Kind::UInt), |column, row| column.fixed(row), Value::UInt(v) => *v;
    u64, Shape::Plain(Kind::ULong), |column, row| column.fixed(row), Value::ULong(v) => *v;
    f32, Shape::Plain(Kind::Float), |column, row| column.fixed(row), Value::Float(v) => *v;
    f64, Shape::Plain(Kind::Double), |column, row| column.fixed(row), Value::Double(v) => *v;
    i128, Shape::Plain(Kind::BigInteger), |column, row| column.fixed(row), Value::BigInteger(v) => *v;
    Decimal, Shape::Plain(Kind::BigDecimal), |column, row| column.decimal(row),
        Value::BigDecimal(v) => *v, Value::BigInteger(v) => Decimal::new(*v, 0);
    &'a str, TEXT, |column, row| column.text(row), Value::CharArray(v) => v;
    Cow<'a, str>, TEXT, |column, row| column.text(row).into(), Value::CharArray(v) => Cow::Borrowed(v);
    String, TEXT, |column, row| column.text(row).into(), Value::CharArray(v) => v.as_ref().into();
    &'a [u8], BYTES, |column, row| column.bytes(row), Value::ByteArray(v) => v;
    Cow<'a, [u8]>, BYTES, |column, row| column.bytes(row).into(), Value::ByteArray(v) => Cow::Borrowed(v);
    NaiveDate, Shape::Plain(Kind::Date), |column, row| temporal::date(column.fixed(row)), Value::Date(v) => *v;
    NaiveTime, Shape::Plain(Kind::Time), |column, row| column.time(row), Value::Time(v) => *v;
    TimeDelta, Shape::Plain(Kind::Duration), |column, row| column.duration(row), Value::Duration(v) => *v;
    Interval, Shape::Plain(Kind::Interval), |column, row| column.interval(row), Value::Interval(v) => *v;
    Timestamp, Shape::Plain(Kind::DateTime), |column, row| column.timestamp(row), Value::DateTime(v) => *v;
    NaiveDateTime, Shape::WallClock, |column, row| in_range(column.timestamp(row).local().ok(), "datetime"),
        Value::DateTime(v) => in_range(v.local().ok(), "datetime");
    DateTime<Utc>, Shape::Utc, |column, row| in_range(column.timestamp(row).utc().ok(), "datetime"),
        Value::DateTime(v) => in_range(v.utc().ok(), "datetime");
}

// SAFETY: it borrows nothing.
unsafe impl Borrows<'_> for Date {}

impl Arg for Date {
    const SHAPE: Shape = Shape::Plain(Kind::Date);
    const PLAIN_WIDTH: usize = size_of::<Self>();
    type Gate = ();

    #[inline(always)]
    unsafe fn read(column: &Column, row: usize) -> Self {
        // SAFETY: dates are opened as days in 32 bits.
        in_range(Date::from_epoch_days(unsafe { column.fixed(row) }), "date")
    }

    /// The range of every live row was checked when the column was opened.
    #[inline(always)]
    unsafe fn read_argument(column: &Column, start: usize, offset: usize) -> Self {
        // SAFETY: dates are opened as days in 32 bits.
        Date(unsafe { column.fixed(start + offset) })
    }

    #[inline(always)]
    unsafe fn from_value(value: &Value<'_>) -> Result<Self, Unfit> {
        // SAFETY: a date borrows nothing.
        unsafe { NaiveDate::from_value(value) }.map(Date::from)
    }
}

// SAFETY: it is owned.
unsafe impl Borrows<'_> for Value<'static> {}

impl Arg for Value<'static> {
    const SHAPE: Shape = Shape::ANY;
    type Gate = ();

    unsafe fn read(column: &Column, row: usize) -> Self {
        column.value(row).into_owned()
    }

    unsafe fn from_value(value: &Value<'_>) -> Result<Self, Unfit> {
        Ok(value.borrowed().into_owned())
    }
}

// SAFETY: it borrows what `T` does.
unsafe impl<'a, T: Borrows<'a>> Borrows<'a> for Option<T> {}

impl<T: Arg> Arg for Option<T> {
    const SHAPE: Shape = Shape::Nullable(&T::SHAPE);
    const PLAIN_WIDTH: usize = T::PLAIN_WIDTH;
    type Gate = T::Gate;

    #[inline(always)]
    unsafe fn read(column: &Column, row: usize) -> Self {
        // SAFETY: the column was opened for `T` with nulls, and `T` reads only a row that is not null.
        unsafe { if column.is_null(row) { None } else { Some(T::read(column, row)) } }
    }

    #[inline(always)]
    unsafe fn read_argument(column: &Column, start: usize, offset: usize) -> Self {
        // SAFETY: a row loop lists the words of an `Option`'s column. Only a plain type is read under a null.
        unsafe {
            let is_valid = column.is_valid_in(start, offset);
            if const { T::PLAIN_WIDTH > 0 } {
                is_valid.then_some(T::read_argument(column, start, offset))
            } else {
                is_valid.then(
                    #[inline(always)]
                    || T::read_argument(column, start, offset),
                )
            }
        }
    }

    #[inline(always)]
    unsafe fn from_cell(cell: Cell<&[u8]>) -> Option<Self> {
        // SAFETY: it borrows what `T` does.
        if matches!(cell, Cell::Null) { Some(None) } else { unsafe { T::from_cell(cell) }.map(Some) }
    }

    #[inline(always)]
    unsafe fn from_value(value: &Value<'_>) -> Result<Self, Unfit> {
        let is_null = value.is_null() || (const { T::SHAPE.has_inside() } && counts_as_null(value, &T::SHAPE));
        // SAFETY: an `Option` borrows only what `T` does.
        match if is_null { Err(Unfit::Null) } else { unsafe { T::from_value(value) } } {
            Err(Unfit::Null) => Ok(None),
            other => other.map(Some),
        }
    }
}

// SAFETY: it borrows what `T` does.
unsafe impl<'a, T: Borrows<'a>> Borrows<'a> for Vec<T> {}

impl<T: Arg> Arg for Vec<T> {
    const SHAPE: Shape = T::VEC_SHAPE;
    type Gate = T::Gate;

    #[inline]
    unsafe fn read(column: &Column, row: usize) -> Self {
        // SAFETY: this type's shape is `T::VEC_SHAPE`.
        unsafe { T::read_vec(column, row) }
    }

    unsafe fn from_value(value: &Value<'_>) -> Result<Self, Unfit> {
        // SAFETY: a `Vec` borrows only what `T` does.
        unsafe { T::vec_from_value(value) }
    }
}
