//! Runs a function's body on one row.

use std::borrow::Cow;
use std::fmt::Display;

use udf_schema::Type;

use crate::column::Builder;
use crate::contract::RowBuffer;
use crate::error::Error;
use crate::typed::{AllBorrow, Args, Output, Storage, Unfit, has_null, packed};
use crate::types::{Kind, Refinement, Shape};
use crate::value::{Cell, Value};

/// One row to run a function's body on.
pub(super) struct RowJob<'a, 'job> {
    pub(super) row: RowForm<'a, 'job>,
    pub(super) buffer: &'a mut RowBuffer,
    pub(super) ty: &'a Type,
}

/// The arguments, and where the result goes.
pub(super) enum RowForm<'a, 'job> {
    /// The place holds a null.
    Values(&'a [Value<'a>], &'job mut Value<'a>),
    /// The place stays empty unless the arguments and the result can all be cells.
    Cells(&'job [Cell<&'a [u8]>], &'job mut Option<Cell<&'a [u8]>>),
}

impl<'a> RowJob<'a, '_> {
    /// Calls the body once.
    #[inline]
    pub(super) fn run<A, R, E>(self, body: impl Fn(A, &mut Builder) -> Result<R, E>) -> Result<(), Error>
    where
        A: Args + AllBorrow<'a>,
        R: Output + 'a,
        E: Display,
    {
        let RowBuffer { builder, returned, .. } = self.buffer;
        match self.row {
            RowForm::Values(values, out) => on_values(values, out, builder, self.ty, body),
            RowForm::Cells(cells, out) => {
                if const { fits_cell(&R::SHAPE) }
                    // SAFETY: the cells' bytes live for `'a`.
                    && let Some(arguments) = unsafe { A::from_cells(cells) }
                {
                    let value = produce(
                        builder,
                        self.ty,
                        #[inline(always)]
                        |builder| body(arguments, builder),
                    )?;
                    *out = Some(into_cell(value, returned));
                }
                Ok(())
            }
        }
    }
}

#[inline(never)]
fn on_values<'a, A: Args + AllBorrow<'a>, R: Output + 'a, E: Display>(
    values: &'a [Value<'a>],
    out: &mut Value<'a>,
    builder: &'a mut Builder,
    ty: &Type,
    body: impl Fn(A, &mut Builder) -> Result<R, E>,
) -> Result<(), Error> {
    if const { A::SHAPES.has_inside() } && has_null(values, A::SHAPES) {
        return Ok(());
    }
    let packed = if const { A::SHAPES.has_slice() } { Some(packed(values, A::SHAPES)) } else { None };
    // SAFETY: the values live for `'a`. Packed ones outlive the body, and its result is copied before they go.
    let arguments = match unsafe { A::from_values(packed.as_deref().unwrap_or(values)) } {
        Ok(arguments) => arguments,
        Err(Unfit::Null) => return Ok(()),
        Err(Unfit::Type) => return Err(wrong_values()),
    };
    // Dropping the null would be a call.
    let mut set = |value: Value<'a>| {
        std::mem::forget(std::mem::replace(
            out,
            if const { A::SHAPES.has_slice() } { value.into_owned() } else { value },
        ));
    };
    if const { !matches!(R::STORAGE, Storage::Written) && is_exact(&R::SHAPE) } {
        set(body(arguments, builder).map_err(Error::bad_row)?.into_value());
        return Ok(());
    }
    produce(
        builder,
        ty,
        #[inline(always)]
        |builder| body(arguments, builder),
    )
    .map(set)
}

const fn fits_cell(shape: &Shape) -> bool {
    is_exact(shape)
        && !matches!(shape.kind(), Kind::ULong | Kind::Date)
        && matches!(shape.refinement(), None | Some(Refinement::Enum(_)))
}

/// The value is of a shape that [`fits_cell`]. Once this is inlined, it is never made.
#[inline(always)]
fn into_cell<'a>(value: Value<'a>, returned: &'a mut Vec<u8>) -> Cell<&'a [u8]> {
    // Nothing is left in it to drop, and dropping it would be a call.
    let mut value = std::mem::ManuallyDrop::new(value);
    let keep = move |bytes: Vec<u8>| -> &'a [u8] {
        let returned = returned;
        *returned = bytes;
        returned
    };
    match &mut *value {
        Value::Boolean(truth) => Cell::Integer((*truth).into()),
        Value::Float(x) => Cell::Real(f64::from(*x).to_bits()),
        Value::Double(x) => Cell::Real(x.to_bits()),
        Value::CharArray(Cow::Borrowed(text)) => Cell::Text(text.as_bytes()),
        Value::CharArray(Cow::Owned(text)) => Cell::Text(keep(std::mem::take(text).into_bytes())),
        Value::ByteArray(Cow::Borrowed(bytes)) => Cell::Blob(bytes),
        Value::ByteArray(Cow::Owned(bytes)) => Cell::Blob(keep(std::mem::take(bytes))),
        other => other.as_integer().map_or(Cell::Null, |whole| Cell::Integer(whole as i64)),
    }
}

#[cold]
pub(super) fn wrong_values() -> Error {
    Error::execution("the values are not of the types that the call was bound to")
}

/// The value of one result, which a writer leaves in the builder.
#[inline(always)]
pub(super) fn produce<'a, R: Output + 'a, E: Display>(
    builder: &'a mut Builder,
    ty: &Type,
    body: impl FnOnce(&mut Builder) -> Result<R, E>,
) -> Result<Value<'a>, Error> {
    if const { !matches!(R::STORAGE, Storage::Written) } {
        let value = body(builder).map_err(Error::bad_row)?.into_value();
        return if const { is_exact(&R::SHAPE) } { Ok(value) } else { value.cast(ty) };
    }
    if builder.kind() == Kind::of(ty) && !ty.is_container() {
        builder.truncate(0);
    } else {
        *builder = Builder::new(ty, 1)?;
    }
    if body(builder).map_err(Error::bad_row)?.into_value().is_null() { Ok(Value::Null) } else { take_written(builder) }
}

/// Whether a value of this shape always fits its output type.
const fn is_exact(shape: &Shape) -> bool {
    (shape.kind() as u8) < Kind::BigInteger as u8
        || matches!(shape.kind(), Kind::CharArray | Kind::ByteArray | Kind::Date)
}

#[inline]
fn take_written(builder: &mut Builder) -> Result<Value<'_>, Error> {
    Ok(match builder.kind() {
        // SAFETY: a text builder is given only whole `&str`s.
        Kind::CharArray => unsafe { std::str::from_utf8_unchecked(builder.open_bytes()) }.into(),
        Kind::ByteArray => builder.open_bytes().into(),
        _ => {
            builder.close_container()?;
            let array = std::mem::replace(builder, Builder::unused()).finish()?;
            Value::from_array(&array)?.pop().unwrap_or_default()
        }
    })
}
