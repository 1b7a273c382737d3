//! Reads a cell as a parameter's type.

use std::mem::MaybeUninit;

use udf_runtime::{Error, Overload, Type, Value};

use super::{Cell, Class, is_closed, json, text, type_of};

/// How one parameter reads its cells.
#[derive(Clone)]
pub(crate) struct Reading {
    pub(crate) parameter: Type,
    is_exact: bool,
    takes_long: bool,
    takes_double: bool,
    takes_text: bool,
}

impl Reading {
    pub(crate) fn new(overload: &Overload, position: usize, class: Class) -> Self {
        let parameter = match overload.signature().parameter(position) {
            None | Some(Type::Any) => Type::Any,
            // The runtime parses a bytearray itself.
            Some(_) if class == Class::Blob => Type::ByteArray,
            Some(parameter) => parameter.clone(),
        };
        let [takes_long, takes_double, takes_text] =
            [Type::Long, Type::Double, Type::CharArray].map(|ty| parameter == ty || parameter == Type::Any);
        Self { parameter, is_exact: overload.is_exact(), takes_long, takes_double, takes_text }
    }

    /// Whether the values that it reads can differ in more than their class says: a scale, a zone, an element's type.
    pub(crate) fn is_open(&self) -> bool {
        self.parameter != Type::Any && !is_closed(&self.parameter)
    }

    #[inline(always)]
    pub(crate) fn read<'a>(&self, cell: Cell<&'a [u8]>) -> Result<Value<'a>, Error> {
        let mut slot = MaybeUninit::uninit();
        // SAFETY: it says that it wrote the slot.
        if self.borrow(cell, &mut slot) { Ok(unsafe { slot.assume_init() }) } else { self.convert(cell) }
    }

    /// The common cases, in which the value owns nothing. Says whether this is one.
    #[inline(always)]
    fn borrow<'a>(&self, cell: Cell<&'a [u8]>, slot: &mut MaybeUninit<Value<'a>>) -> bool {
        match cell {
            Cell::Integer(whole) if self.takes_long => slot.write(Value::Long(whole)),
            Cell::Real(bits) if self.takes_double => slot.write(Value::Double(f64::from_bits(bits))),
            Cell::Text(bytes) if self.takes_text => match utf8(bytes) {
                Some(text) => slot.write(Value::CharArray(text.into())),
                None => return false,
            },
            _ => return self.borrow_rare(cell, slot),
        };
        true
    }

    #[inline(never)]
    fn borrow_rare<'a>(&self, cell: Cell<&'a [u8]>, slot: &mut MaybeUninit<Value<'a>>) -> bool {
        match (cell, &self.parameter) {
            (Cell::Integer(whole), Type::Double) if !self.is_exact => slot.write(Value::Double(whole as f64)),
            (Cell::Integer(whole), Type::Int) if whole as i32 as i64 == whole => slot.write(Value::Int(whole as i32)),
            (Cell::Blob(bytes), Type::ByteArray | Type::Any) => slot.write(bytes.into()),
            (Cell::Null, _) => slot.write(Value::Null),
            _ => return false,
        };
        true
    }

    #[inline(never)]
    fn convert(&self, cell: Cell<&[u8]>) -> Result<Value<'static>, Error> {
        let ty = &self.parameter;
        match (cell, ty) {
            (Cell::Integer(whole @ (0 | 1)), Type::Boolean) => Ok((whole == 1).into()),
            (Cell::Integer(whole), Type::Float) if !self.is_exact => Ok((whole as f32).into()),
            (Cell::Text(bytes), _) => {
                let text = std::str::from_utf8(bytes).map_err(|error| {
                    Error::bad_row(format!("the text is not valid UTF-8 at byte {}", error.valid_up_to() + 1))
                })?;
                if !ty.is_container() {
                    return text::parse(text, ty);
                }
                // Elements that spell their own types are brought to one.
                let value = json::parse(text, ty)?;
                if self.is_open() { type_of(&value, ty, true).and_then(|ty| value.cast(&ty)) } else { Ok(value) }
            }
            _ => cell.sample().cast(ty).map(Value::into_owned),
        }
    }
}

/// The test for ASCII is inlined, and several times quicker on short text.
#[inline(always)]
fn utf8(bytes: &[u8]) -> Option<&str> {
    if bytes.is_ascii() {
        // SAFETY: ASCII is UTF-8.
        Some(unsafe { std::str::from_utf8_unchecked(bytes) })
    } else {
        std::str::from_utf8(bytes).ok()
    }
}

/// Whether some cell of this class can be read as the type.
pub(crate) fn may_hold(class: Class, ty: &Type, is_exact: bool) -> bool {
    use Type::*;
    let is_wide = matches!(ty, ULong | BigInteger | BigDecimal(_));
    let is_number =
        is_wide || matches!(ty, TinyInt | SmallInt | Int | Long | UTinyInt | USmallInt | UInt | Float | Double);
    let is_temporal = matches!(ty, Date | Time(_) | DateTime(_) | Duration(_));
    *ty == Any
        || match class {
            Class::Null => true,
            Class::Integer => is_number || *ty == Boolean,
            Class::Real => is_number,
            Class::Text => *ty == CharArray || is_wide || is_temporal || ty.is_container(),
            Class::Blob => *ty == ByteArray || !is_exact,
        }
}

/// Runs `work` on the cells' values. The outer error is that of a cell which cannot be read, with its position.
#[inline(always)]
pub(crate) fn with_values<T>(
    readings: &[Reading],
    cells: &[Cell<&[u8]>],
    work: impl FnOnce(&[Value<'_>]) -> T,
) -> Result<T, (usize, Error)> {
    const ON_STACK: usize = 6;
    assert!(readings.len() == cells.len(), "each argument has its reading");
    let mut few = [const { MaybeUninit::uninit() }; ON_STACK];
    let mut is_borrowed = cells.len() <= ON_STACK;
    for position in 0..cells.len() {
        is_borrowed = is_borrowed && readings[position].borrow(cells[position], &mut few[position]);
    }
    let converted;
    let values = if is_borrowed {
        // SAFETY: each has been written. None owns anything, so none needs dropping.
        unsafe { few[..cells.len()].assume_init_ref() }
    } else {
        converted = read_all(readings, cells)?;
        converted.as_slice()
    };
    Ok(work(values))
}

#[inline(never)]
fn read_all<'a>(readings: &[Reading], cells: &[Cell<&'a [u8]>]) -> Result<Vec<Value<'a>>, (usize, Error)> {
    let read = |position: usize| readings[position].read(cells[position]).map_err(|error| (position, error));
    (0..cells.len()).map(read).collect()
}
