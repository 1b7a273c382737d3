//! A column under construction, of any type.

use std::fmt::{self, Display, Write};
use std::sync::Arc;

use arrow_array::{
    ArrayRef, BinaryArray, BooleanArray, ListArray, NullArray, StringArray, StringViewArray, StructArray, make_array,
};
use arrow_buffer::{
    ArrowNativeType, BooleanBuffer, BooleanBufferBuilder, Buffer, IntervalMonthDayNano, MutableBuffer, NullBuffer,
    OffsetBuffer,
};
use arrow_data::ArrayData;
use arrow_schema::DataType;
use udf_schema::{DecimalType, TimeUnit, Type};

use super::budget::{LIMIT, check_limit, check_memory, too_large};
use super::layout::{map_array, refined};
use super::views::Views;
use crate::error::Error;
use crate::types::{Kind, to_arrow};
use crate::value::{Date, Decimal, Timestamp, Value, Zone, check_length, null_in_vector, temporal, variant_of};

/// Appends rows of one type. A row that fails half way is taken back with `truncate`.
///
/// Each `push` of the wrong kind converts its value or fails, so the buffers always agree with the type.
pub struct Builder {
    kind: Kind,
    ty: Type,
    len: usize,
    /// Positions, so that a row that is not null costs nothing.
    null_rows: Vec<usize>,
    fixed: MutableBuffer,
    width: usize,
    /// Text, bytes, or one byte for each boolean.
    pub(crate) bytes: Vec<u8>,
    /// Where each row of text or each bag starts, and where the last one ends.
    offsets: Vec<i32>,
    views: Option<Views>,
    zone: Option<Zone>,
    largest_decimal: Option<Decimal>,
    children: Vec<Builder>,
    /// The length at which `check_size` last looked, and an eighth more.
    checked: usize,
}

impl Builder {
    /// A builder of nulls, which allocates nothing.
    #[inline]
    pub(crate) fn unused() -> Self {
        Self {
            kind: Kind::Null,
            ty: Type::Null,
            len: 0,
            null_rows: Vec::new(),
            fixed: MutableBuffer::default(),
            width: 0,
            bytes: Vec::new(),
            offsets: Vec::new(),
            views: None,
            zone: None,
            largest_decimal: None,
            children: Vec::new(),
            checked: 1 << 14,
        }
    }

    pub(crate) fn new(ty: &Type, rows: usize) -> Result<Self, Error> {
        let mut builder = Self { kind: Kind::of(ty), ty: ty.clone(), ..Self::unused() };
        let (element, ty) = (|| Builder::new(&ty.element().unwrap_or(Type::Null), 0), &*ty.storage());
        match ty {
            Type::Tuple(schema) => {
                builder.children =
                    schema.fields().iter().map(|field| Builder::new(&field.ty, rows)).collect::<Result<_, _>>()?;
            }
            Type::Bag(_) => builder.children = vec![element()?],
            Type::Map(_) => builder.children = vec![Builder::new(&Type::CharArray, 0)?, element()?],
            Type::DateTime(Some(column)) => {
                (builder.width, builder.zone) = (8, Zone::of_column(column.zone.as_deref())?)
            }
            Type::BigDecimal(Some(column)) => {
                (builder.width, builder.largest_decimal) = (16, Some(Decimal::largest(*column)))
            }
            _ => builder.width = to_arrow(ty)?.primitive_width().unwrap_or(0),
        }
        if matches!(ty, Type::CharArray | Type::ByteArray | Type::Bag(_) | Type::Map(_)) {
            builder.offsets.reserve(rows + 1);
            builder.offsets.push(0);
        }
        builder.fixed.reserve(builder.width * rows);
        Ok(builder)
    }

    /// A builder of `Utf8View` that points into `sources` where it can. `short` holds the input's own views, if any.
    pub(crate) fn of_views(sources: Vec<Buffer>, short: Buffer, rows: usize) -> Self {
        Self {
            kind: Kind::CharArray,
            ty: Type::CharArray,
            views: Some(Views::new(sources, short, rows)),
            ..Self::unused()
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn kind(&self) -> Kind {
        self.kind
    }

    pub(crate) fn push_null(&mut self) {
        self.null_rows.push(self.len);
        self.len += 1;
        self.fixed.extend_zeros(self.width);
        match (self.kind, &mut self.views) {
            (_, Some(views)) => views.views.push(0),
            (Kind::Boolean, _) => self.bytes.push(0),
            (Kind::Tuple, _) => self.children.iter_mut().for_each(Builder::push_null),
            _ => self.offsets.extend(self.offsets.last().copied()),
        }
    }

    /// Pushes a number whose Rust type is the native type of `kind`.
    #[inline]
    pub(crate) fn push_number<T: ArrowNativeType + Into<Value<'static>>>(
        &mut self,
        kind: Kind,
        number: T,
    ) -> Result<(), Error> {
        if self.kind == kind { self.push_fixed(number) } else { self.push_converted(number.into()) }
    }

    #[inline(always)]
    fn push_fixed<T: ArrowNativeType>(&mut self, native: T) -> Result<(), Error> {
        if self.fixed.capacity() - self.fixed.len() >= size_of::<T>() {
            // SAFETY: there is room. `push` is too large to be inlined.
            unsafe { self.fixed.push_unchecked(native) };
        } else {
            self.fixed.push(native);
        }
        self.len += 1;
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn push_decimal(&mut self, decimal: Decimal) -> Result<(), Error> {
        match self.largest_decimal {
            Some(largest) if decimal.is_within(largest) => self.push_fixed(decimal.mantissa()),
            _ => self.push_other_decimal(decimal.mantissa(), decimal.scale()),
        }
    }

    /// It takes the parts, so that the usual path keeps them in registers.
    #[inline(never)]
    fn push_other_decimal(&mut self, mantissa: i128, scale: i8) -> Result<(), Error> {
        let decimal = Decimal::new(mantissa, scale);
        let column = match self.ty {
            Type::BigDecimal(column) => column,
            Type::BigInteger => DecimalType::new(38, 0),
            _ => None,
        };
        match column.and_then(|column| decimal.held_by(column)) {
            Some(held) => self.push_fixed(held.mantissa()),
            None if column.is_some() => Err(self.misfit(&decimal.into())),
            None => self.push_converted(decimal.into()),
        }
    }

    #[inline]
    pub(crate) fn push_date(&mut self, date: Date) -> Result<(), Error> {
        if self.kind == Kind::Date { self.push_fixed(date.0) } else { self.push_converted(date.into()) }
    }

    #[inline]
    pub(crate) fn push_timestamp(&mut self, at: Timestamp) -> Result<(), Error> {
        match &self.ty {
            Type::DateTime(Some(column)) => {
                self.push_fixed(at.ticks_in(column.unit, self.zone).map_err(|_| self.misfit(&at.into()))?)
            }
            _ => Err(self.misfit(&at.into())),
        }
    }

    #[inline(always)]
    pub(crate) fn push_text(&mut self, text: &str) -> Result<(), Error> {
        match &mut self.views {
            Some(views) => {
                views.push(text.as_bytes(), &mut self.bytes);
                self.len += 1;
                Ok(())
            }
            None if self.kind == Kind::CharArray => {
                super::append(&mut self.bytes, text.as_bytes());
                self.close_bytes()
            }
            None => self.push_converted(text.into()),
        }
    }

    /// Pushes a value's text, with no copy of its own.
    #[inline]
    pub(crate) fn push_display(&mut self, value: &impl Display) -> Result<(), Error> {
        struct Open<'b>(&'b mut Builder);

        impl fmt::Write for Open<'_> {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.0.write(text.as_bytes());
                Ok(())
            }
        }

        if self.kind != Kind::CharArray || self.views.is_some() {
            return self.push_text(&value.to_string());
        }
        write!(Open(self), "{value}").map_err(|_| Error::bad_row("the result's `Display` failed"))?;
        self.close_bytes()
    }

    /// Pushes a bag of numbers whose Rust type is the native type of `kind`.
    #[inline]
    pub(crate) fn push_numbers<T: ArrowNativeType + Into<Value<'static>>>(
        &mut self,
        kind: Kind,
        numbers: &[T],
    ) -> Result<(), Error> {
        let inside = &mut self.inside(Kind::Bag, 1)?[0];
        if inside.kind == kind {
            inside.fixed.extend_from_slice(numbers);
            inside.len += numbers.len();
        } else {
            numbers.iter().try_for_each(|number| inside.push_converted((*number).into()))?;
        }
        inside.check_size()?;
        self.close_container()
    }

    #[inline]
    pub(crate) fn push_bytes(&mut self, bytes: &[u8]) -> Result<(), Error> {
        if self.kind != Kind::ByteArray {
            return Err(self.misfit(&bytes.into()));
        }
        super::append(&mut self.bytes, bytes);
        self.close_bytes()
    }

    /// Adds to the open row, for a writer. One that never stops is stopped at the limit, before memory runs out.
    #[inline(always)]
    pub(crate) fn write(&mut self, bytes: &[u8]) {
        super::append(&mut self.bytes, bytes);
    }

    /// Ends a row whose text or bytes were appended to `bytes`.
    #[inline(always)]
    pub(crate) fn close_bytes(&mut self) -> Result<(), Error> {
        self.close_at(self.bytes.len())
    }

    /// What was appended to `bytes` since the last row.
    pub(crate) fn open_bytes(&self) -> &[u8] {
        &self.bytes[self.offsets.last().map_or(0, |end| *end as usize)..]
    }

    #[inline(always)]
    fn close_at(&mut self, end: usize) -> Result<(), Error> {
        if end > LIMIT {
            return Err(too_large());
        }
        self.offsets.push(end as i32);
        self.len += 1;
        Ok(())
    }

    /// The builders inside, if this is a container of `kind` with `count` of them.
    #[inline]
    pub(crate) fn inside(&mut self, kind: Kind, count: usize) -> Result<&mut [Builder], Error> {
        if self.kind != kind || self.children.len() != count {
            return Err(Error::bad_row(format!("a `{}` does not fit the type {}", kind.text(), self.ty)));
        }
        Ok(&mut self.children)
    }

    /// Ends a row whose parts were pushed to the builders inside.
    #[inline]
    pub(crate) fn close_container(&mut self) -> Result<(), Error> {
        if self.kind == Kind::Tuple {
            self.len += 1;
            return Ok(());
        }
        if let (Type::Vector(_, length), [numbers], Some(start)) = (&self.ty, &self.children[..], self.offsets.last()) {
            check_length(numbers.len - *start as usize, *length)?;
            if let Some(position) = numbers.null_rows.last().and_then(|row| row.checked_sub(*start as usize)) {
                return Err(null_in_vector(position));
            }
        }
        self.close_at(self.children.first().map_or(0, Builder::len))
    }

    /// Stops a bag or a map that is still growing, before it passes the limit by much or memory runs out.
    #[inline]
    pub(crate) fn check_size(&mut self) -> Result<(), Error> {
        if self.len > self.checked { self.measure() } else { Ok(()) }
    }

    #[cold]
    fn measure(&mut self) -> Result<(), Error> {
        self.checked = self.len + self.len / 8;
        let (used, needed) = self.memory();
        check_limit(used)?;
        check_memory(needed)
    }

    /// The bytes in use, and those of the buffers that must be made if it grows by an eighth.
    fn memory(&self) -> (usize, usize) {
        fn sizes<T>(all: &Vec<T>) -> (usize, usize) {
            (all.len() * size_of::<T>(), all.capacity() * size_of::<T>())
        }
        let fixed = (self.fixed.len(), self.fixed.capacity());
        let own = [fixed, sizes(&self.bytes), sizes(&self.offsets), sizes(&self.null_rows)];
        let own = own.map(|(len, capacity)| (len, if len + len / 8 > capacity { 2 * capacity } else { 0 }));
        let all = own.into_iter().chain(self.children.iter().map(Builder::memory));
        let (used, needed) = all.fold((0, 0), |sums, (used, needed)| (sums.0 + used, sums.1 + needed));
        // A tuple of no fields takes no memory, and must still end.
        (used.max(self.len), needed)
    }

    /// Refuses at once a bag that says that it has too many elements.
    #[inline]
    pub(crate) fn expect(&self, elements: usize) -> Result<(), Error> {
        check_limit(elements.saturating_mul(self.width.max(1)))
    }

    pub(crate) fn push_value(&mut self, value: &Value<'_>) -> Result<(), Error> {
        match (value, &self.ty) {
            (Value::Null, _) => {
                self.push_null();
                Ok(())
            }
            (Value::Boolean(bit), Type::Boolean) => {
                self.bytes.push(u8::from(*bit));
                self.len += 1;
                Ok(())
            }
            (Value::TinyInt(n), Type::TinyInt) => self.push_fixed(*n),
            (Value::SmallInt(n), Type::SmallInt) => self.push_fixed(*n),
            (Value::Int(n), Type::Int) => self.push_fixed(*n),
            (Value::Long(n), Type::Long) => self.push_fixed(*n),
            (Value::UTinyInt(n), Type::UTinyInt) => self.push_fixed(*n),
            (Value::USmallInt(n), Type::USmallInt) => self.push_fixed(*n),
            (Value::UInt(n), Type::UInt) => self.push_fixed(*n),
            (Value::ULong(n), Type::ULong) => self.push_fixed(*n),
            (Value::Float(x), Type::Float) => self.push_fixed(*x),
            (Value::Double(x), Type::Double) => self.push_fixed(*x),
            (Value::BigInteger(n), _) => self.push_decimal(Decimal::new(*n, 0)),
            (Value::BigDecimal(decimal), _) => self.push_decimal(*decimal),
            (Value::CharArray(text), Type::Enum(labels)) => match &labels[variant_of(labels, text)?] {
                label if label == text => self.push_text(text),
                label => self.push_text(&label.clone()),
            },
            (Value::ByteArray(bytes), Type::Uuid) if bytes.len() != 16 => Err(self.misfit(value)),
            (Value::Interval(span), Type::Interval) => {
                self.push_fixed(IntervalMonthDayNano::new(span.months, span.days, span.nanoseconds))
            }
            (Value::CharArray(text), _) => self.push_text(text),
            (Value::ByteArray(bytes), _) => self.push_bytes(bytes),
            (Value::Date(date), Type::Date) => self.push_fixed(Date::from(*date).0),
            (Value::Time(time), Type::Time(Some(unit))) => match temporal::time_ticks(*time, *unit) {
                ticks if *unit < TimeUnit::Microsecond => self.push_fixed(ticks as i32),
                ticks => self.push_fixed(ticks),
            },
            (Value::DateTime(at), _) => self.push_timestamp(*at),
            (Value::Duration(span), Type::Duration(Some(unit))) => {
                self.push_fixed(temporal::duration_ticks(*span, *unit).map_err(|_| self.misfit(value))?)
            }
            (Value::Tuple(fields), Type::Tuple(_)) if fields.len() == self.children.len() => {
                self.children.iter_mut().zip(fields).try_for_each(|(child, field)| child.push_value(field))?;
                self.close_container()
            }
            (Value::Bag(elements), _) if self.kind == Kind::Bag => {
                elements.iter().try_for_each(|element| self.children[0].push_value(element))?;
                self.children[0].check_size()?;
                self.close_container()
            }
            (Value::Map(entries), Type::Map(_)) => {
                for (key, value) in entries {
                    self.children[0].push_text(key)?;
                    self.children[1].push_value(value)?;
                }
                self.children[1].check_size()?;
                self.close_container()
            }
            _ => self.push_converted(value.borrowed()),
        }
    }

    #[cold]
    fn push_converted(&mut self, value: Value<'_>) -> Result<(), Error> {
        if value.kind() == self.kind {
            return Err(self.misfit(&value));
        }
        self.push_value(&value.cast(&self.ty)?)
    }

    #[cold]
    fn misfit(&self, value: &Value<'_>) -> Error {
        Error::bad_row(format!("{} does not fit the type {}", crate::value::abridged(value), self.ty))
    }

    /// Takes back every row from `len` on, and whatever was written for a row that is still open.
    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = len.min(self.len);
        self.null_rows.truncate(self.null_rows.partition_point(|row| *row < self.len));
        self.fixed.truncate(self.len * self.width);
        self.offsets.truncate(self.len + 1);
        let inside = self.offsets.last().map_or(self.len, |end| *end as usize);
        match &mut self.views {
            Some(views) => views.views.truncate(self.len),
            None => self.bytes.truncate(inside),
        }
        self.children.iter_mut().for_each(|child| child.truncate(inside));
    }

    pub(crate) fn finish(self) -> Result<ArrayRef, Error> {
        let nulls = (!self.null_rows.is_empty()).then(|| {
            let mut validity = BooleanBufferBuilder::new(self.len);
            validity.append_n(self.len, true);
            self.null_rows.iter().for_each(|row| validity.set_bit(*row, false));
            NullBuffer::new(validity.finish())
        });
        if let Some(Views { views, mut sources, .. }) = self.views {
            sources.extend((!self.bytes.is_empty()).then(|| self.bytes.into()));
            // SAFETY: each view was made from a `&str` that lies at that place in that buffer.
            return Ok(Arc::new(unsafe { StringViewArray::new_unchecked(views.into(), sources.into(), nulls) }));
        }
        // SAFETY: where a type has offsets they start at zero, and each is the length of something that only grew.
        let offsets = || unsafe { OffsetBuffer::new_unchecked(self.offsets.into()) };
        let mut children = self.children.into_iter().map(Builder::finish).collect::<Result<Vec<_>, _>>()?;
        let stored: ArrayRef = match to_arrow(&self.ty.storage())? {
            DataType::Null => Arc::new(NullArray::new(self.len)),
            DataType::Boolean => {
                Arc::new(BooleanArray::new(BooleanBuffer::collect_bool(self.len, |row| self.bytes[row] != 0), nulls))
            }
            // SAFETY: the offsets lie within the bytes, and a text builder is given only whole `&str`s.
            DataType::Utf8 => Arc::new(unsafe { StringArray::new_unchecked(offsets(), self.bytes.into(), nulls) }),
            DataType::Binary => Arc::new(BinaryArray::try_new(offsets(), self.bytes.into(), nulls)?),
            DataType::Struct(fields) => Arc::new(StructArray::try_new_with_length(fields, children, nulls, self.len)?),
            DataType::List(item) => Arc::new(ListArray::try_new(item, offsets(), children.remove(0), nulls)?),
            DataType::Map(entry, _) => map_array(&entry, offsets(), children.remove(0), children.remove(0), nulls)?,
            other => {
                make_array(ArrayData::builder(other).len(self.len).add_buffer(self.fixed.into()).nulls(nulls).build()?)
            }
        };
        if self.ty.is_refined() { refined(&stored, &to_arrow(&self.ty)?) } else { Ok(stored) }
    }
}
