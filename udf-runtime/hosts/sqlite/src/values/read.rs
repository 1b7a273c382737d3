//! Reads a cell as a parameter's type.

use std::mem::MaybeUninit;

use rusqlite::ffi;
use udf_runtime::host::dynamic::{Cell, Reading, utf8};
use udf_runtime::host::{json, read_bytes, spelled, type_of};
use udf_runtime::{Error, Overload, Type, Value};

/// # Safety
/// The value is live and unchanged for `'a`.
#[inline(always)]
pub(crate) unsafe fn cell_of<'a>(value: *mut ffi::sqlite3_value) -> Result<Cell<&'a [u8]>, Error> {
    // SAFETY: the value lasts as long as the slices. The length is read after the pointer, as SQLite asks.
    unsafe {
        let bytes = |start: *const u8| match ffi::sqlite3_value_bytes(value) {
            0 => Ok(&[][..]),
            _ if start.is_null() => Err(Error::execution("SQLite is out of memory")),
            length => Ok(std::slice::from_raw_parts(start, length as usize)),
        };
        // Two predictable branches are quicker than a jump through a table.
        let class = ffi::sqlite3_value_type(value);
        Ok(if class < ffi::SQLITE_TEXT {
            match class {
                ffi::SQLITE_INTEGER => Cell::Integer(ffi::sqlite3_value_int64(value)),
                _ => Cell::Real(ffi::sqlite3_value_double(value).to_bits()),
            }
        } else {
            match class {
                ffi::SQLITE_TEXT => Cell::Text(bytes(ffi::sqlite3_value_text(value))?),
                ffi::SQLITE_BLOB => Cell::Blob(bytes(ffi::sqlite3_value_blob(value).cast())?),
                _ => Cell::Null,
            }
        })
    }
}

/// From cells to the values of one parameter.
#[derive(Clone)]
pub(crate) struct Conversion {
    parameter: Type,
    is_exact: bool,
    takes_long: bool,
    takes_double: bool,
    takes_text: bool,
}

impl Reading for Conversion {
    fn new(overload: &Overload, position: usize, class: &Type) -> Option<Self> {
        let is_exact = overload.is_exact();
        let parameter = match overload.signature().parameter(position)? {
            Type::Any => Type::Any,
            parameter if !may_hold(class, parameter, is_exact) => return None,
            vector @ Type::Vector(..) => vector.clone(),
            // The runtime parses a bytearray itself.
            _ if *class == Type::ByteArray => Type::ByteArray,
            parameter => parameter.clone(),
        };
        let [takes_long, takes_double, takes_text] =
            [Type::Long, Type::Double, Type::CharArray].map(|ty| parameter == ty || parameter == Type::Any);
        Some(Self { parameter, is_exact, takes_long, takes_double, takes_text })
    }

    fn parameter(&self) -> &Type {
        &self.parameter
    }

    #[inline(always)]
    fn read<'a>(&self, cell: Cell<&'a [u8]>) -> Result<Value<'a>, Error> {
        let mut slot = MaybeUninit::uninit();
        // SAFETY: `borrow` is true only when it has written the slot.
        if self.borrow(cell, &mut slot) { Ok(unsafe { slot.assume_init() }) } else { self.convert(cell) }
    }
}

impl Conversion {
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
                    return spelled::parse(text, ty);
                }
                // Elements that spell their own types are brought to one.
                let value = json::parse(text, ty)?;
                if self.is_open() { type_of(&value, ty).and_then(|ty| value.cast(&ty)) } else { Ok(value) }
            }
            (Cell::Blob(bytes), _) => read_bytes(bytes, ty),
            _ => cell.sample().cast(ty).map(Value::into_owned),
        }
    }
}

/// Whether some cell of this class can be read as the type.
fn may_hold(class: &Type, ty: &Type, is_exact: bool) -> bool {
    use Type::*;
    let is_wide = matches!(ty, ULong | BigInteger | BigDecimal(_));
    let is_number =
        is_wide || matches!(ty, TinyInt | SmallInt | Int | Long | UTinyInt | USmallInt | UInt | Float | Double);
    let is_temporal = matches!(ty, Date | Time(_) | DateTime(_) | Duration(_) | Interval);
    match class {
        Long => is_number || *ty == Boolean,
        Double => is_number,
        CharArray => matches!(ty, CharArray | Json | Enum(_) | Uuid) || is_wide || is_temporal || ty.is_container(),
        ByteArray => matches!(ty, ByteArray | Vector(..)) || !is_exact,
        _ => true,
    }
}

/// Runs `work` on the cells' values. The outer error is that of a cell which cannot be read, with its position.
#[inline(always)]
pub(crate) fn with_values<T>(
    readings: &[Conversion],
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
fn read_all<'a>(readings: &[Conversion], cells: &[Cell<&'a [u8]>]) -> Result<Vec<Value<'a>>, (usize, Error)> {
    let read = |position: usize| readings[position].read(cells[position]).map_err(|error| (position, error));
    (0..cells.len()).map(read).collect()
}
