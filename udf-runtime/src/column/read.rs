//! An array opened for reading one row at a time.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::ptr::null;
use std::sync::LazyLock;

use arrow_array::cast::AsArray;
use arrow_array::types::{BinaryType, BinaryViewType, ByteArrayType, ByteViewType, StringViewType, Utf8Type};
use arrow_array::{Array, ArrayRef, downcast_primitive_array, new_null_array};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};
use arrow_schema::DataType;
use udf_schema::TimeUnit;

use super::BLOCK;
use super::layout::{elements, map_as_list, plain, reached};
use crate::error::Error;
use crate::types::{Kind, Shape, from_arrow, logical_unit};
use crate::value::{Date, Decimal, Interval, Timestamp, Value, Zone, null_in_vector, temporal};

/// Raw pointers into an array that was checked against a [`Shape`].
///
/// The unsafe accessors all need a row below the length, and a column opened for a shape of their kind.
pub struct Column {
    values: *const u8,
    offsets: *const i32,
    /// Of views. There is always one.
    buffers: *const Buffer,
    /// The first bit of a boolean column.
    first_bit: usize,
    /// Maps a batch's row to this column's: a constant repeats its one block.
    pub(crate) row_mask: usize,
    has_views: bool,
    pub(crate) kind: Kind,
    scale: i8,
    unit: TimeUnit,
    zone: Option<Zone>,
    len: usize,
    /// The rows that are null, or hold a null where the Rust type has no room for one.
    pub(crate) nulls: Option<NullBuffer>,
    /// For an `Option` argument: a word of bits for each block, set where it is not null.
    valid_words: Vec<u64>,
    pub(crate) children: Vec<Column>,
    /// Keeps the pointers alive.
    array: ArrayRef,
}

// SAFETY: the pointers only read the immutable buffers of `array`, which is `Send` and `Sync`.
unsafe impl Send for Column {}
// SAFETY: as for `Send`.
unsafe impl Sync for Column {}

impl Column {
    #[inline]
    fn over(array: ArrayRef, kind: Kind) -> Self {
        Self {
            values: null(),
            offsets: null(),
            buffers: null(),
            first_bit: 0,
            row_mask: usize::MAX,
            has_views: false,
            kind,
            scale: 0,
            unit: TimeUnit::Second,
            zone: None,
            len: array.len(),
            nulls: array.logical_nulls().filter(|nulls| nulls.null_count() > 0),
            valid_words: Vec::new(),
            children: Vec::new(),
            array,
        }
    }

    pub(crate) fn new(array: &ArrayRef, shape: &Shape) -> Result<Self, Error> {
        let mut opened = plain(array)?;
        if opened.as_map_opt().is_some()
            && (shape.kind() == Kind::Bag || Kind::of(&from_arrow(array.data_type())?) == Kind::Bag)
        {
            opened = map_as_list(opened);
        }
        let mut column = Self::over(opened, Kind::Null);
        let inner = match shape.bare() {
            Shape::Bag(inner) | Shape::Map(inner) => inner,
            Shape::Rest(_) => return Err(mismatch(array, shape)),
            _ => &Shape::ANY,
        };
        if let Shape::Tuple(_, fields) = shape.bare()
            && let (Some(only), None, None) = (fields.slot(0), fields.slot(1), column.array.as_struct_opt())
        {
            // The element of a one-field bag, read as a tuple. A null goes to the outermost `Option`.
            column.nulls = column.nulls.filter(|_| shape.takes_null() || !only.holds_null());
            column.adopt(Column::new(array, only)?, only);
            return Ok(Self { kind: Kind::Tuple, ..column });
        }
        column.kind = match column.array.data_type() {
            DataType::Struct(_) => column.open_tuple(shape)?,
            DataType::List(_) | DataType::Map(..) => column.open_list(inner)?,
            _ => column.open_scalar()?,
        };
        match (shape.kind(), column.kind) {
            (Kind::Any, _) => {}
            (Kind::BigDecimal, Kind::BigInteger) => column.kind = Kind::BigDecimal,
            (wanted, kind) if wanted == kind => {}
            _ => return Err(mismatch(array, shape)),
        }
        Ok(column)
    }

    /// The variadic tail, as one column with a child for each argument.
    pub(crate) fn tail(children: Vec<Column>) -> Self {
        Self { children, ..Self::over(new_null_array(&DataType::Null, 0), Kind::Tuple) }
    }

    /// Makes this the column of a constant, which any row of a batch of `rows` can read.
    pub(crate) fn repeating(self, rows: usize) -> Result<Self, Error> {
        if self.len < rows.min(BLOCK) {
            return Err(Error::execution("a constant is shorter than a block"));
        }
        Ok(Self { row_mask: BLOCK - 1, ..self })
    }

    /// Prepares for [`is_valid_in`](Self::is_valid_in).
    pub(crate) fn list_valid_words(&mut self) {
        self.valid_words = match &self.nulls {
            Some(nulls) => nulls.inner().bit_chunks().iter_padded().collect(),
            None => vec![u64::MAX; self.len.div_ceil(BLOCK)],
        };
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    fn open_scalar(&mut self) -> Result<Kind, Error> {
        let array = self.array.as_ref();
        match array.data_type() {
            DataType::Null => return Ok(Kind::Null),
            DataType::Boolean => {
                let bits = array.as_boolean().values();
                (self.values, self.first_bit) = (bits.inner().as_ptr(), bits.offset());
                return Ok(Kind::Boolean);
            }
            DataType::Utf8 => return Ok(self.open_bytes::<Utf8Type>(Kind::CharArray)),
            DataType::Binary => return Ok(self.open_bytes::<BinaryType>(Kind::ByteArray)),
            DataType::Utf8View => return Ok(self.open_views::<StringViewType>(Kind::CharArray)),
            DataType::BinaryView => return Ok(self.open_views::<BinaryViewType>(Kind::ByteArray)),
            DataType::Decimal128(_, scale) => self.scale = *scale,
            DataType::Time64(unit) | DataType::Duration(unit) => self.unit = logical_unit(*unit),
            DataType::Timestamp(unit, zone) => {
                (self.unit, self.zone) = (logical_unit(*unit), Zone::of_column(zone.as_deref())?);
            }
            _ => {}
        }
        let kind = Kind::of(&from_arrow(array.data_type())?);
        self.values = downcast_primitive_array! {
            array => array.values().inner().as_ptr(),
            other => return Err(Error::execution(format!("cannot read an array of {other}"))),
        };
        Ok(kind)
    }

    fn open_bytes<T: ByteArrayType<Offset = i32>>(&mut self, kind: Kind) -> Kind {
        let array = self.array.as_bytes::<T>();
        (self.values, self.offsets) = (array.values().as_ptr(), array.offsets().as_ptr());
        kind
    }

    fn open_views<T: ByteViewType>(&mut self, kind: Kind) -> Kind {
        let array = self.array.as_byte_view::<T>();
        static NONE: LazyLock<[Buffer; 1]> = LazyLock::new(Default::default);
        let buffers = if array.data_buffers().is_empty() { &NONE[..] } else { &array.data_buffers()[..] };
        (self.values, self.buffers) = (array.views().inner().as_ptr(), buffers.as_ptr());
        self.has_views = true;
        kind
    }

    fn open_tuple(&mut self, shape: &Shape) -> Result<Kind, Error> {
        let array = self.array.clone();
        let columns = array.as_struct().columns();
        let shapes: Vec<&Shape> = match shape.bare() {
            Shape::Tuple(_, fields) if fields.slots() != columns.len() => return Err(mismatch(&array, shape)),
            Shape::Tuple(_, fields) => fields.iter().collect(),
            _ => vec![&Shape::ANY; columns.len()],
        };
        for (child, shape) in columns.iter().zip(shapes) {
            self.adopt(Column::new(child, shape)?, shape);
        }
        Ok(Kind::Tuple)
    }

    fn adopt(&mut self, field: Column, shape: &Shape) {
        if !shape.holds_null() {
            self.nulls = NullBuffer::union(self.nulls.as_ref(), field.nulls.as_ref());
        }
        self.children.push(field);
    }

    fn open_list(&mut self, inner: &Shape) -> Result<Kind, Error> {
        let (kind, offsets, values) = match self.array.as_map_opt() {
            Some(map) => {
                let keys = super::layout::canonical_keys(&reached(map.keys(), map.offsets()))?;
                self.children.push(Column::new(&keys, &Shape::Plain(Kind::CharArray))?);
                (Kind::Map, map.offsets(), reached(map.values(), map.offsets()))
            }
            None => (Kind::Bag, self.array.as_list::<i32>().offsets(), elements(self.array.as_list())?),
        };
        let values = Column::new(&values, inner)?;
        if let Some(nulls) = values.nulls.as_ref().filter(|_| !inner.holds_null()) {
            let is_whole =
                |row: usize| (offsets[row]..offsets[row + 1]).all(|item| nulls.is_valid((item - offsets[0]) as usize));
            let whole = NullBuffer::new(BooleanBuffer::collect_bool(self.len, is_whole));
            self.nulls = NullBuffer::union(self.nulls.as_ref(), Some(&whole));
        }
        self.offsets = offsets.as_ptr();
        self.children.push(values);
        Ok(kind)
    }

    /// Collects the buffers that borrowed text can point into.
    pub(crate) fn text_buffers(&self, found: &mut Vec<Buffer>) {
        if let Some(views) = self.array.as_string_view_opt() {
            found.extend(views.data_buffers().iter().cloned());
        } else if let Some(text) = self.array.as_string_opt::<i32>() {
            let (first, last) = (text.offsets()[0] as usize, text.offsets()[text.len()] as usize);
            found.push(text.values().slice_with_length(first, last - first));
        }
        self.children.iter().for_each(|child| child.text_buffers(found));
    }

    /// The views, if it is text that has them.
    pub(crate) fn text_views(&self) -> Option<Buffer> {
        self.array.as_string_view_opt().map(|text| text.views().inner().clone())
    }

    /// A guess at the bytes of text in `rows` rows, to size an output by.
    pub(crate) fn text_bytes(&self, rows: usize) -> usize {
        match self.kind {
            Kind::CharArray | Kind::ByteArray if self.has_views || self.len == 0 => rows * 16,
            // SAFETY: an array has one more offset than rows.
            Kind::CharArray | Kind::ByteArray => unsafe { (*self.offsets.add(self.len) - *self.offsets) as usize },
            _ => 0,
        }
    }

    /// Hints at the block from row `start`, of values this many bytes wide.
    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    pub(crate) fn prefetch(&self, start: usize, width: usize) {
        #[cfg(target_arch = "x86_64")]
        for cache_line in 0..BLOCK * width / 64 {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: a hint reads nothing, so any address will do.
            unsafe { _mm_prefetch(self.values.wrapping_add(start * width + cache_line * 64).cast(), _MM_HINT_T0) };
        }
    }

    #[inline(always)]
    pub(crate) unsafe fn is_null(&self, row: usize) -> bool {
        // SAFETY: the caller keeps the row below the length.
        self.nulls.as_ref().is_some_and(|nulls| unsafe { !nulls.inner().value_unchecked(row) })
    }

    /// The opposite of `is_null` for row `start + offset`, in a form that vectorises. `start` begins a block.
    #[inline(always)]
    pub(crate) unsafe fn is_valid_in(&self, start: usize, offset: usize) -> bool {
        // SAFETY: the words were listed, and there is one for each block.
        unsafe { self.valid_words.get_unchecked(start / BLOCK) >> offset & 1 == 1 }
    }

    #[inline(always)]
    pub(crate) unsafe fn child(&self, position: usize) -> &Column {
        // SAFETY: a column has the children of the shape that it was opened for.
        unsafe { self.children.get_unchecked(position) }
    }

    #[inline(always)]
    pub(crate) unsafe fn fixed<T: Copy>(&self, row: usize) -> T {
        // SAFETY: the caller names the column's native type, and Arrow aligns its buffers for it.
        unsafe { *self.values.cast::<T>().add(row) }
    }

    #[inline(always)]
    pub(crate) unsafe fn boolean(&self, row: usize) -> bool {
        // SAFETY: the caller keeps the row below the length.
        unsafe { arrow_buffer::bit_util::get_bit_raw(self.values, self.first_bit + row) }
    }

    /// The caller also keeps the column alive for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn bytes<'a>(&self, row: usize) -> &'a [u8] {
        // SAFETY: the offsets and views of a valid array lie within its buffers.
        unsafe {
            if self.has_views {
                let view = self.values.cast::<u32>().add(row * 4);
                let len = *view as usize;
                // The lengths of real text vary, so a branch on them would often be mispredicted.
                let is_inline = len <= 12;
                let buffer = &*self.buffers.add(select_unpredictable(is_inline, 0, *view.add(2) as usize));
                let outside = buffer.as_ptr().wrapping_add(*view.add(3) as usize);
                let start = select_unpredictable(is_inline, view.add(1).cast(), outside);
                std::slice::from_raw_parts(start, len)
            } else {
                let (start, end) = (*self.offsets.add(row), *self.offsets.add(row + 1));
                std::slice::from_raw_parts(
                    self.values.add(start as u32 as usize),
                    end.wrapping_sub(start) as u32 as usize,
                )
            }
        }
    }

    #[inline(always)]
    pub(crate) unsafe fn text<'a>(&self, row: usize) -> &'a str {
        // SAFETY: a text array holds UTF-8.
        unsafe { std::str::from_utf8_unchecked(self.bytes(row)) }
    }

    #[inline(always)]
    pub(crate) unsafe fn decimal(&self, row: usize) -> Decimal {
        // SAFETY: decimals are opened as 128 bits.
        Decimal::new(unsafe { self.fixed(row) }, self.scale)
    }

    #[inline(always)]
    pub(crate) unsafe fn timestamp(&self, row: usize) -> Timestamp {
        // SAFETY: timestamps are 64 bits.
        Timestamp::in_zone(unsafe { self.fixed(row) }, self.unit, self.zone)
    }

    #[inline(always)]
    pub(crate) unsafe fn time(&self, row: usize) -> chrono::NaiveTime {
        // SAFETY: times are opened as 64 bits.
        temporal::time(unsafe { self.fixed(row) }, self.unit)
    }

    #[inline(always)]
    pub(crate) unsafe fn duration(&self, row: usize) -> chrono::TimeDelta {
        // SAFETY: durations are 64 bits.
        temporal::duration(unsafe { self.fixed(row) }, self.unit)
    }

    #[inline(always)]
    pub(crate) unsafe fn interval(&self, row: usize) -> Interval {
        // SAFETY: intervals are opened as months, days and nanoseconds.
        Interval::from_arrow(unsafe { self.fixed(row) })
    }

    /// A bag's numbers where they lie. It raises an error at a null. The caller names their native type, and keeps the
    /// column alive for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn numbers<'a, T>(&self, row: usize) -> &'a [T] {
        // SAFETY: a bag's items lie within its child, whose buffer Arrow aligns.
        unsafe {
            let (numbers, items) = (self.child(0), self.items(row));
            if let Some(nulls) = &numbers.nulls {
                refuse_nulls(nulls, items.clone());
            }
            std::slice::from_raw_parts(numbers.values.cast::<T>().add(items.start), items.len())
        }
    }

    /// The rows of the children that belong to this row of a bag or a map.
    #[inline(always)]
    pub(crate) unsafe fn items(&self, row: usize) -> Range<usize> {
        // SAFETY: a list has one more offset than rows. Its children were cut to start at the first.
        let offset =
            |position: usize| unsafe { (*self.offsets.add(position)).wrapping_sub(*self.offsets) as u32 as usize };
        offset(row)..offset(row + 1)
    }

    /// How many values these rows make, with all that is inside them.
    pub(super) fn values_in(&self, rows: Range<usize>) -> usize {
        assert!(rows.end <= self.len, "the rows are outside the column");
        let inside = match self.kind {
            _ if rows.is_empty() => return 0,
            // SAFETY: the rows were checked.
            Kind::Bag | Kind::Map => unsafe { self.items(rows.start).start..self.items(rows.end - 1).end },
            _ => rows.clone(),
        };
        rows.len() + self.children.iter().map(|child| child.values_in(inside.clone())).sum::<usize>()
    }

    /// The rows that are null or within the calendar's range, if some are not.
    pub(crate) fn within_calendar(&self, shape: &Shape) -> Option<NullBuffer> {
        let (first, last) = (Date::MIN.0, Date::MAX.0);
        // SAFETY: each arm reads the native type of its kind.
        let fitting = unsafe {
            match (shape.bare(), self.kind) {
                (Shape::Plain(Kind::Date), Kind::Date) => self.within(first, last)?,
                (Shape::WallClock | Shape::Utc, Kind::DateTime) => {
                    let start_of = |day: i32| (i64::from(day) * 86_400).saturating_mul(self.unit.per_second());
                    self.within(start_of(first), start_of(last + 1))?
                }
                _ => return None,
            }
        };
        let fitting = self.nulls.as_ref().map_or_else(|| fitting.clone(), |nulls| &fitting | &!nulls.inner());
        Some(NullBuffer::new(fitting)).filter(|fitting| fitting.null_count() > 0)
    }

    /// The rows whose values lie from `least` to `most`, if some do not. `T` must be the column's native type.
    unsafe fn within<T: Copy + Ord>(&self, least: T, most: T) -> Option<BooleanBuffer> {
        // SAFETY: the column has that many values of that type.
        let values = unsafe { std::slice::from_raw_parts(self.values.cast::<T>(), self.len) };
        let is_outside = |value: T| (value < least) | (value > most);
        let has_outlier = values.iter().fold(0, |found, value| found | u32::from(is_outside(*value))) != 0;
        has_outlier.then(|| BooleanBuffer::collect_bool(self.len, |row| !is_outside(values[row])))
    }

    /// Any row as a value.
    pub(crate) fn value(&self, row: usize) -> Value<'_> {
        assert!(row < self.len, "the row is outside the column");
        // SAFETY: the row was checked, and each accessor is the one for the column's kind.
        unsafe {
            if self.is_null(row) {
                return Value::Null;
            }
            match self.kind {
                Kind::Null | Kind::Any => Value::Null,
                Kind::Boolean => self.boolean(row).into(),
                Kind::TinyInt => Value::TinyInt(self.fixed(row)),
                Kind::SmallInt => Value::SmallInt(self.fixed(row)),
                Kind::Int => Value::Int(self.fixed(row)),
                Kind::Long => Value::Long(self.fixed(row)),
                Kind::UTinyInt => Value::UTinyInt(self.fixed(row)),
                Kind::USmallInt => Value::USmallInt(self.fixed(row)),
                Kind::UInt => Value::UInt(self.fixed(row)),
                Kind::ULong => Value::ULong(self.fixed(row)),
                Kind::Float => Value::Float(self.fixed(row)),
                Kind::Double => Value::Double(self.fixed(row)),
                Kind::BigInteger => Value::BigInteger(self.fixed(row)),
                Kind::BigDecimal => self.decimal(row).into(),
                Kind::CharArray => self.text(row).into(),
                Kind::ByteArray => self.bytes(row).into(),
                Kind::Date => temporal::date(self.fixed(row)).into(),
                Kind::Time => self.time(row).into(),
                Kind::DateTime => self.timestamp(row).into(),
                Kind::Duration => self.duration(row).into(),
                Kind::Interval => self.interval(row).into(),
                Kind::Tuple => Value::Tuple(self.children.iter().map(|field| field.value(row)).collect()),
                Kind::Bag => Value::Bag(self.items(row).map(|item| self.child(0).value(item)).collect()),
                Kind::Map => {
                    let entry = |item: usize| (self.child(0).text(item).into(), self.child(1).value(item));
                    Value::Map(self.items(row).map(entry).collect())
                }
            }
        }
    }
}

#[inline(never)]
fn refuse_nulls(nulls: &NullBuffer, items: Range<usize>) {
    let valid = nulls.inner().slice(items.start, items.len());
    if valid.count_set_bits() < valid.len() {
        null_in_vector(valid.iter().take_while(|is_valid| *is_valid).count()).raise();
    }
}

#[cold]
fn mismatch(array: &ArrayRef, shape: &Shape) -> Error {
    Error::execution(format!("an array of {} cannot be read as {}", array.data_type(), shape.to_type()))
}
