//! Results that are written straight into the output column.

use std::marker::PhantomData;
use std::{fmt, io};

use udf_schema::Type;

use super::gate::{Decoy, Never};
use super::{Output, Storage};
use crate::column::{Builder, append_mapped};
use crate::error::Error;
use crate::types::{Kind, Shape, closed};
use crate::value::Value;

/// The trailing `&mut` parameter of a function.
pub trait Writer {
    /// What it writes.
    const SHAPE: Shape;

    /// The builder as a writer.
    fn wrap(builder: &mut Builder) -> &mut Self;
}

/// [`Writer`], in a form that gives one error: see [`Never`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a writer",
    label = "a trailing `&mut` parameter is where the result is written",
    note = "use `&mut StrWriter`, `&mut BytesWriter` or `&mut BagWriter<T>`, or return the result",
    note = "the `T` of a `BagWriter` is a type that a function could return"
)]
pub trait Writes<Form, Marker> {
    /// The builder as a writer.
    fn over(builder: &mut Builder) -> &mut Self;
}

#[diagnostic::do_not_recommend]
impl<W: Writer> Writes<(), PhantomData<W>> for W {
    #[inline(always)]
    fn over(builder: &mut Builder) -> &mut W {
        W::wrap(builder)
    }
}

#[diagnostic::do_not_recommend]
impl<W: Never> Writes<Decoy, PhantomData<Decoy>> for W {
    fn over(_: &mut Builder) -> &mut W {
        unreachable!("nothing is `Never`")
    }
}

/// Hands a writer to the author's function; the bound is reported on the parameter's type.
#[inline(always)]
pub fn writer<'w, W: Writes<Form, Marker>, Form, Marker>(builder: &'w mut Builder, _: &Marker) -> &'w mut W {
    W::over(builder)
}

macro_rules! writers {
    ($([$($generics:tt)*] $writer:ty, $shape:expr;)*) => {$(
        impl<$($generics)*> Writer for $writer {
            const SHAPE: Shape = $shape;

            #[inline(always)]
            fn wrap(builder: &mut Builder) -> &mut Self {
                assert!(builder.kind() == const { Self::SHAPE.kind() }, "the writer is not of the output's type");
                // SAFETY: each writer is a transparent wrapper of a builder.
                unsafe { &mut *std::ptr::from_mut(builder).cast() }
            }
        }
    )*};
}

writers! {
    [] StrWriter, Shape::Plain(Kind::CharArray);
    [] BytesWriter, Shape::Plain(Kind::ByteArray);
    [T: Output] BagWriter<T>, Shape::Bag(&T::SHAPE);
}

fn standalone(ty: &Type) -> Builder {
    Builder::new(&closed(ty), 0).expect("a closed type has a builder")
}

/// Writes one row's text with no allocation of its own. It works with `write!`.
///
/// ```
/// use udf_runtime::prelude::*;
///
/// #[udf]
/// fn greet(name: &str, out: &mut StrWriter) {
///     out.push_str("Hello, ");
///     out.push_str(name);
/// }
///
/// let mut out = StrWriter::default();
/// greet("Adelie", &mut out);
/// assert_eq!(out.as_str(), "Hello, Adelie");
/// ```
#[repr(transparent)]
pub struct StrWriter(Builder);

impl StrWriter {
    /// Appends text.
    #[inline(always)]
    pub fn push_str(&mut self, text: &str) {
        self.0.write(text.as_bytes());
    }

    /// Appends a character.
    #[inline]
    pub fn push(&mut self, c: char) {
        if c.is_ascii() { self.0.write(&[c as u8]) } else { self.push_str(c.encode_utf8(&mut [0; 4])) }
    }

    /// Appends ASCII text with each byte changed by `map`. Whatever it is given, what it writes is ASCII.
    #[inline(always)]
    pub(crate) fn push_ascii(&mut self, text: &str, map: impl Fn(u8) -> u8 + Copy) {
        append_mapped(&mut self.0.bytes, text.as_bytes(), move |byte| map(byte) & 0x7f);
    }

    /// Takes back this row's text.
    pub fn clear(&mut self) {
        self.0.truncate(self.0.len());
    }

    /// What has been written for this row.
    pub fn as_str(&self) -> &str {
        // SAFETY: only whole `&str`s are appended.
        unsafe { std::str::from_utf8_unchecked(self.0.open_bytes()) }
    }

    /// Makes `write!` work without importing a trait.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) -> fmt::Result {
        fmt::write(self, arguments)
    }
}

impl Default for StrWriter {
    fn default() -> Self {
        Self(standalone(&Type::CharArray))
    }
}

impl fmt::Write for StrWriter {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}

impl Extend<char> for StrWriter {
    fn extend<I: IntoIterator<Item = char>>(&mut self, characters: I) {
        characters.into_iter().for_each(|c| self.push(c));
    }
}

/// Writes one row's bytes with no allocation of its own. It is an [`io::Write`].
#[repr(transparent)]
pub struct BytesWriter(Builder);

impl BytesWriter {
    /// Appends bytes.
    #[inline(always)]
    pub fn extend_from_slice(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    /// Appends a byte.
    #[inline]
    pub fn push(&mut self, byte: u8) {
        self.0.write(&[byte]);
    }

    /// Takes back this row's bytes.
    pub fn clear(&mut self) {
        self.0.truncate(self.0.len());
    }

    /// What has been written for this row.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.open_bytes()
    }
}

impl Default for BytesWriter {
    fn default() -> Self {
        Self(standalone(&Type::ByteArray))
    }
}

impl io::Write for BytesWriter {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes one row's bag an element at a time.
#[repr(transparent)]
pub struct BagWriter<T>(Builder, PhantomData<fn(T)>);

impl<T: Output> BagWriter<T> {
    /// Appends an element. One that the output's type cannot hold fails the row.
    #[inline]
    pub fn push(&mut self, element: T) {
        let pushed = self.0.inside(Kind::Bag, 1).and_then(|inside| {
            element.append(&mut inside[0])?;
            inside[0].check_size()
        });
        pushed.unwrap_or_else(|error| error.raise());
    }

    /// Takes back this row's elements.
    pub fn clear(&mut self) {
        self.0.truncate(self.0.len());
    }

    /// The bag that was written to a writer made with `default`.
    ///
    /// # Errors
    /// The bag is past the size limit.
    pub fn into_value(mut self) -> Result<Value<'static>, Error> {
        self.0.close_container()?;
        Ok(Value::from_array(&self.0.finish()?)?.pop().unwrap_or_default())
    }
}

impl<T: Output> Default for BagWriter<T> {
    fn default() -> Self {
        Self(standalone(&Self::SHAPE.to_type()), PhantomData)
    }
}

impl<T: Output> Extend<T> for BagWriter<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, elements: I) {
        elements.into_iter().for_each(|element| self.push(element));
    }
}

/// Stands for the result that a `W` has put in the builder.
pub struct Written<W>(pub(super) PhantomData<W>);

impl<W: Writer> Output for Written<W> {
    const SHAPE: Shape = W::SHAPE;
    const STORAGE: Storage = Storage::Written;

    #[inline(always)]
    fn append(self, builder: &mut Builder) -> Result<(), Error> {
        if matches!(W::SHAPE, Shape::Bag(_)) { builder.close_container() } else { builder.close_bytes() }
    }

    /// Only says that the row is not null; the row entry takes the value from the builder.
    fn into_value<'a>(self) -> Value<'a> {
        Value::Boolean(true)
    }
}
