//! Hands a result to SQLite.

use rusqlite::ffi;
use udf_runtime::host::dynamic::Cell;
use udf_runtime::host::{json, spelled, uuid_text};
use udf_runtime::{Error, Type, Value};

use crate::callback::Context;

/// Tells SQLite's JSON functions not to quote the text.
const JSON_SUBTYPE: u32 = b'J' as u32;

/// Leaves the value owning nothing, so that it need not be dropped, which would be a call.
///
/// # Safety
/// The context is that of a callback in progress.
#[inline(always)]
pub(crate) unsafe fn write(context: Context, value: &mut Value<'_>, ty: &Type) -> Result<(), Error> {
    // SAFETY: a callback is in progress, so SQLite takes a result in its context.
    unsafe {
        match value {
            Value::Long(whole) => ffi::sqlite3_result_int64(context, *whole),
            Value::Double(x) => ffi::sqlite3_result_double(context, *x),
            Value::CharArray(text) => {
                write_cell(context, Cell::Text(text.as_bytes()));
                *text = "".into();
                if matches!(ty, Type::Json) {
                    ffi::sqlite3_result_subtype(context, JSON_SUBTYPE);
                }
            }
            _ => return write_other(context, &std::mem::take(value), ty),
        }
    }
    Ok(())
}

#[inline(never)]
unsafe fn write_other(context: Context, value: &Value<'_>, ty: &Type) -> Result<(), Error> {
    let printed;
    let cell = match value {
        Value::Null => Cell::Null,
        Value::Boolean(truth) => Cell::Integer((*truth).into()),
        Value::ByteArray(uuid) if *ty == Type::Uuid => {
            printed = uuid_text(uuid)?.into_bytes();
            Cell::Text(printed.as_slice())
        }
        // As SQLite's vector extensions store them.
        Value::Bag(floats) if matches!(ty, Type::Vector(number, _) if **number == Type::Float) => {
            printed =
                floats.iter().flat_map(|float| (float.as_f64().unwrap_or(f64::NAN) as f32).to_le_bytes()).collect();
            Cell::Blob(printed.as_slice())
        }
        Value::ByteArray(bytes) => Cell::Blob(&**bytes),
        Value::Float(x) => Cell::Real(f64::from(*x).to_bits()),
        Value::Tuple(_) | Value::Bag(_) | Value::Map(_) => {
            printed = json::print(value, ty)?;
            Cell::Text(printed.as_slice())
        }
        _ => match value.as_integer().map(i64::try_from) {
            Some(Ok(whole)) => Cell::Integer(whole),
            _ => {
                printed = spelled::print(value)?.into_bytes();
                Cell::Text(printed.as_slice())
            }
        },
    };
    // SAFETY: the context is live.
    unsafe { write_cell(context, cell) };
    Ok(())
}

/// # Safety
/// The context is that of a callback in progress.
#[inline(always)]
pub(crate) unsafe fn write_cell(context: Context, cell: Cell<&[u8]>) {
    // An empty slice's address is not null, which would mean NULL, but it may point at nothing.
    let start = |bytes: &[u8]| if bytes.is_empty() { c"".as_ptr() } else { bytes.as_ptr().cast() };
    let (copy, utf8) = (ffi::SQLITE_TRANSIENT(), ffi::SQLITE_UTF8 as u8);
    // SAFETY: the context is live, and SQLite copies the bytes or fails the statement as too big.
    unsafe {
        match cell {
            Cell::Null => ffi::sqlite3_result_null(context),
            Cell::Integer(whole) => ffi::sqlite3_result_int64(context, whole),
            Cell::Real(bits) => ffi::sqlite3_result_double(context, f64::from_bits(bits)),
            Cell::Text(bytes) => ffi::sqlite3_result_text64(context, start(bytes), bytes.len() as u64, copy, utf8),
            Cell::Blob(bytes) => ffi::sqlite3_result_blob64(context, start(bytes).cast(), bytes.len() as u64, copy),
        }
    }
}
