//! Single values as C structs, in both directions.

use std::borrow::Cow;

use udf_schema::Type;

use super::c::{UDF_NULL, UdfValue};
use super::pointers::{Arena, Growing, elements, violation};
use crate::column::check_coming;
use crate::error::Error;
use crate::types::{Kind, closed};
use crate::value::{Decimal, Interval, Timestamp, Value, Zone, abridged, temporal};

/// A closed type, with what each value would otherwise have to look up.
pub(super) struct ValueType {
    ty: Type,
    zone: Option<Zone>,
    /// A tuple's fields, a bag's element, or a map's key and value.
    inside: Vec<ValueType>,
}

impl ValueType {
    pub(super) fn new(ty: &Type) -> Result<Self, Error> {
        let ty = closed(ty).storage().into_owned();
        let inside: Vec<Type> = match &ty {
            Type::Tuple(schema) => schema.fields().iter().map(|field| field.ty.clone()).collect(),
            Type::Map(_) => [Type::CharArray].into_iter().chain(ty.element()).collect(),
            Type::Bag(_) => ty.element().into_iter().collect(),
            _ => Vec::new(),
        };
        let zone = if let Type::DateTime(Some(at)) = &ty { Zone::of_column(at.zone.as_deref())? } else { None };
        Ok(Self { inside: inside.iter().map(Self::new).collect::<Result<_, _>>()?, ty, zone })
    }

    /// Fills in a blank struct, which then points into the value and the arena.
    #[inline(always)]
    pub(super) fn lend(&self, value: &Value<'_>, lent: &mut UdfValue, arena: &mut Arena) -> Result<(), Error> {
        match (value, &self.ty) {
            (Value::Null, _) => lent.flags = UDF_NULL,
            (Value::Long(n), Type::Long) => lent.integer = *n,
            (Value::Double(x), Type::Double) => lent.real = *x,
            (Value::CharArray(text), Type::CharArray) => (lent.data, lent.count) = (text.as_ptr().cast(), text.len()),
            _ => self.lend_rarer(value, lent, arena)?,
        }
        Ok(())
    }

    fn lend_rarer(&self, value: &Value<'_>, lent: &mut UdfValue, arena: &mut Arena) -> Result<(), Error> {
        let misfit = || Error::bad_row(format!("{} does not fit the type {}", abridged(value), self.ty));
        let halves = |digits: i128| (digits as i64, (digits >> 64) as i64);
        match (value, &self.ty) {
            (Value::Boolean(truth), Type::Boolean) => lent.integer = (*truth).into(),
            (Value::Float(x), Type::Float) => lent.real = (*x).into(),
            (Value::BigDecimal(decimal), Type::BigDecimal(Some(ty))) => {
                (lent.integer, lent.high) = halves(decimal.held_by(*ty).ok_or_else(misfit)?.mantissa());
            }
            (Value::ByteArray(bytes), Type::ByteArray) => {
                (lent.data, lent.count) = (bytes.as_ptr().cast(), bytes.len())
            }
            (Value::Interval(interval), Type::Interval) => {
                (lent.integer, lent.high) = (interval.nanoseconds, interval.calendar_word())
            }
            (Value::Date(date), Type::Date) => lent.integer = date.to_epoch_days().into(),
            (Value::Time(time), Type::Time(Some(unit))) => lent.integer = temporal::time_ticks(*time, *unit),
            (Value::DateTime(at), Type::DateTime(Some(ty))) => {
                lent.integer = at.ticks_in(ty.unit, self.zone).map_err(|_| misfit())?;
            }
            (Value::Duration(span), Type::Duration(Some(unit))) => {
                lent.integer = temporal::duration_ticks(*span, *unit).map_err(|_| misfit())?;
            }
            (Value::Tuple(values), Type::Tuple(_)) if values.len() != self.inside.len() => return Err(misfit()),
            (Value::Tuple(values), Type::Tuple(_)) | (Value::Bag(values), Type::Bag(_)) => {
                self.lend_inside(values.iter().map(Cow::Borrowed), lent, arena)?;
            }
            (Value::Map(entries), Type::Map(_)) => {
                let pairs =
                    entries.iter().flat_map(|(key, value)| [Cow::Owned(Value::from(&**key)), Cow::Borrowed(value)]);
                self.lend_inside(pairs, lent, arena)?;
            }
            _ if value.kind() == Kind::of(&self.ty) => {
                let (least, greatest) = value.kind().integer_range().ok_or_else(misfit)?;
                let whole = value.as_integer().filter(|whole| (least..=greatest).contains(whole));
                (lent.integer, lent.high) = halves(whole.ok_or_else(misfit)?);
            }
            // No cast gives text or a container, so nothing points into its result.
            _ => self.lend(&value.borrowed().cast(&self.ty)?, lent, arena)?,
        }
        Ok(())
    }

    fn lend_inside<'v, 'a: 'v>(
        &self,
        values: impl Iterator<Item = Cow<'v, Value<'a>>>,
        lent: &mut UdfValue,
        arena: &mut Arena,
    ) -> Result<(), Error> {
        check_coming(values.size_hint().0, size_of::<UdfValue>())?;
        let mut all = Vec::with_capacity(values.size_hint().0);
        for (value, ty) in values.zip(self.inside.iter().cycle()) {
            ty.lend(&value, all.push_mut(UdfValue::blank()), arena)?;
        }
        (lent.count, lent.data) = (all.len(), arena.list(all).cast());
        Ok(())
    }

    /// Reads into a slot that holds a null, checking all but the pointers.
    ///
    /// # Safety
    /// The struct follows the header, and what it points to lives for `'a`.
    #[inline(always)]
    pub(super) unsafe fn read<'a>(&self, lent: &UdfValue, slot: &mut Value<'a>) -> Result<(), Error> {
        // Dropping the null would be a call.
        let mut set = |value| std::mem::forget(std::mem::replace(slot, value));
        // SAFETY: the struct is of this type, and its memory lives for `'a`.
        unsafe {
            match self.ty {
                _ if lent.flags & UDF_NULL != 0 => {}
                Type::Long => set(Value::Long(lent.integer)),
                Type::Double => set(Value::Double(lent.real)),
                Type::CharArray => {
                    set(str::from_utf8(bytes(lent)?).map_err(|_| violation("text is not UTF-8"))?.into())
                }
                _ => set(self.read_rarer(lent)?),
            }
        }
        Ok(())
    }

    /// # Safety
    /// As for [`read`](Self::read).
    unsafe fn read_rarer<'a>(&self, lent: &UdfValue) -> Result<Value<'a>, Error> {
        fn narrow<T: TryFrom<i64>>(whole: i64) -> Result<T, Error> {
            whole.try_into().map_err(|_| violation(format_args!("UdfValue.integer is {whole}, outside its type")))
        }
        let (whole, digits) = (lent.integer, i128::from(lent.high) << 64 | i128::from(lent.integer as u64));
        Ok(match &self.ty {
            Type::Boolean => Value::Boolean(whole != 0),
            Type::TinyInt => Value::TinyInt(narrow(whole)?),
            Type::SmallInt => Value::SmallInt(narrow(whole)?),
            Type::Int => Value::Int(narrow(whole)?),
            Type::UTinyInt => Value::UTinyInt(narrow(whole)?),
            Type::USmallInt => Value::USmallInt(narrow(whole)?),
            Type::UInt => Value::UInt(narrow(whole)?),
            Type::ULong => Value::ULong(whole as u64),
            Type::Float => Value::Float(lent.real as f32),
            Type::BigInteger => Value::BigInteger(digits).cast(&self.ty)?,
            Type::BigDecimal(Some(ty)) => Value::from(Decimal::new(digits, ty.scale())).cast(&self.ty)?,
            // SAFETY: the bytes live for `'a`.
            Type::ByteArray => unsafe { bytes(lent) }?.into(),
            Type::Interval => Interval::from_words(lent.high, whole).into(),
            Type::Date => temporal::date(narrow(whole)?).into(),
            Type::Time(Some(unit)) => temporal::time(whole, *unit).into(),
            Type::DateTime(Some(ty)) => Timestamp::in_zone(whole, ty.unit, self.zone).into(),
            Type::Duration(Some(unit)) => temporal::duration(whole, *unit).into(),
            // SAFETY: the values inside live for `'a`.
            Type::Tuple(_) | Type::Bag(_) | Type::Map(_) => unsafe { self.read_container(lent) }?,
            _ => Value::Null,
        })
    }

    /// # Safety
    /// As for [`read`](Self::read).
    unsafe fn read_container<'a>(&self, lent: &UdfValue) -> Result<Value<'a>, Error> {
        check_coming(lent.count, size_of::<Value<'_>>())?;
        let mut values = Vec::with_capacity(lent.count);
        // SAFETY: a container points to that many structs, of the types inside it.
        unsafe {
            for (inner, ty) in elements(lent.data.cast::<UdfValue>(), lent.count).zip(self.inside.iter().cycle()) {
                ty.read(&inner?, values.push_mut(Value::Null))?;
            }
        }
        match self.ty {
            Type::Bag(_) => Ok(Value::Bag(values)),
            Type::Tuple(_) if lent.count == self.inside.len() => Ok(Value::Tuple(values)),
            Type::Map(_) if lent.count.is_multiple_of(2) => {
                let entry = |[key, value]: &mut [Value<'a>; 2]| match std::mem::take(key) {
                    Value::CharArray(key) => Ok((key, std::mem::take(value))),
                    _ => Err(violation("a map's key is null")),
                };
                values.as_chunks_mut().0.iter_mut().map(entry).collect::<Result<_, _>>().map(Value::Map)
            }
            _ => Err(violation(format_args!("{} values are not one {}", lent.count, self.ty))),
        }
    }
}

/// # Safety
/// `data` is null or points to `count` bytes that live for `'a`.
#[inline(always)]
unsafe fn bytes<'a>(lent: &UdfValue) -> Result<&'a [u8], Error> {
    match lent.count {
        0 => Ok(&[]),
        _ if lent.data.is_null() => Err(violation("UdfValue.data is NULL")),
        // SAFETY: there are that many bytes.
        count => Ok(unsafe { std::slice::from_raw_parts(lent.data.cast(), count) }),
    }
}
