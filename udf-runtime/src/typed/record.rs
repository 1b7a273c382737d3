//! Tuples and derived records, as arguments, results and states.

use super::arg::unbounded;
use super::{AllBorrow, Arg, Args, Borrows, IntoOutput, Mapped, Output, Slot, State, Storage, Unfit};
use crate::column::{Builder, Column};
use crate::error::Error;
use crate::types::{Kind, Shape, Shapes};
use crate::value::Value;

/// A struct or a tuple as nested pairs of its fields. `#[derive(Record)]` implements it.
///
/// # Safety
/// Unless it `HAS_SKIPPED` fields, the type holds nothing but these. A state of plain fields is copied and shared between
/// threads.
pub unsafe trait Record: Sized {
    /// The fields' names, or none.
    const NAMES: &'static [&'static str];
    /// Whether it has more fields, which start from their defaults.
    const HAS_SKIPPED: bool = false;
    /// `(A, (B, ()))`
    type Fields: Fields;

    /// Builds the record.
    fn from_fields(fields: Self::Fields) -> Self;
    /// Takes it apart.
    fn into_fields(self) -> Self::Fields;
    /// Borrows each field.
    fn fields(&self) -> <Self::Fields as Fields>::Refs<'_>;
}

/// Nested pairs.
pub trait Fields {
    /// The same pairs, of references.
    type Refs<'r>: Copy
    where
        Self: 'r;
}

impl Fields for () {
    type Refs<'r> = ();
}

impl<H, T: Fields> Fields for (H, T) {
    type Refs<'r>
        = (&'r H, T::Refs<'r>)
    where
        Self: 'r;
}

/// A record on its way in or out. It is an argument or a result when all its fields are.
pub struct Named<R>(pub R);

// SAFETY: safe code made it from fields that borrow for `'a`.
unsafe impl<'a, R: Record<Fields: AllBorrow<'a>>> Borrows<'a> for Named<R> {}

impl<R: Record<Fields: Args>> Arg for Named<R> {
    const SHAPE: Shape = Shape::Tuple(R::NAMES, <R::Fields as Args>::SHAPES);
    type Gate = <R::Fields as Args>::Gate;

    #[inline(always)]
    unsafe fn read(column: &Column, row: usize) -> Self {
        // SAFETY: a tuple has a child for each field, and counts as null when one cannot be read.
        Self(R::from_fields(unsafe { Args::read_fields(&column.children, row) }))
    }

    unsafe fn from_value(value: &Value<'_>) -> Result<Self, Unfit> {
        // SAFETY: the value outlives the borrows of its parts, as it does those of the whole.
        unsafe {
            let fields = match unbounded(value) {
                Value::Tuple(fields) => fields,
                Value::Null if const { <R::Fields as Args>::SHAPES.slots() > 1 } => return Err(Unfit::Null),
                // The element of a one-field bag.
                only => std::slice::from_ref(only),
            };
            Args::from_values(fields).map(R::from_fields).map(Self)
        }
    }
}

/// [`Output`] for each field.
pub trait Outputs: Sized {
    /// One shape each.
    const SHAPES: Shapes;
    /// The bytes of them all, if each is a number or a date that cannot be null.
    const WIDTH: Option<usize>;

    /// # Safety
    /// As for [`Output::store`], with `WIDTH`. `None` stores zeros.
    unsafe fn store(fields: Option<Self>, slot: Slot);
    /// Appends each field to its builder.
    fn append(self, builders: &mut [Builder]) -> Result<(), Error>;
    /// Pushes each field.
    fn push_values<'a>(self, values: &mut Vec<Value<'a>>)
    where
        Self: 'a;
}

impl Outputs for () {
    const SHAPES: Shapes = Shapes::NONE;
    const WIDTH: Option<usize> = Some(0);

    #[inline(always)]
    unsafe fn store(_: Option<()>, _: Slot) {}

    #[inline]
    fn append(self, _: &mut [Builder]) -> Result<(), Error> {
        Ok(())
    }

    fn push_values<'a>(self, _: &mut Vec<Value<'a>>)
    where
        Self: 'a,
    {
    }
}

impl<H: Output, T: Outputs> Outputs for (H, T) {
    const SHAPES: Shapes = Shapes(Some((&H::SHAPE, &T::SHAPES)));
    const WIDTH: Option<usize> = match (H::SHAPE, H::STORAGE, T::WIDTH) {
        (Shape::Plain(_), Storage::Fixed(first @ 1..), Some(later)) => Some(first + later),
        _ => None,
    };

    #[inline(always)]
    unsafe fn store(fields: Option<Self>, slot: Slot) {
        let (first, later) = fields.unzip();
        // SAFETY: each field has a column of its width.
        unsafe {
            H::store(first, slot);
            T::store(later, slot.after(H::STORAGE.width()));
        }
    }

    #[inline]
    fn append(self, builders: &mut [Builder]) -> Result<(), Error> {
        self.0.append(&mut builders[0])?;
        self.1.append(&mut builders[1..])
    }

    fn push_values<'a>(self, values: &mut Vec<Value<'a>>)
    where
        Self: 'a,
    {
        values.push(self.0.into_value());
        self.1.push_values(values);
    }
}

#[inline]
fn append_tuple(
    count: usize,
    builder: &mut Builder,
    append: impl FnOnce(&mut [Builder]) -> Result<(), Error>,
) -> Result<(), Error> {
    if count == 1 && builder.kind() != Kind::Tuple {
        // The element of a one-field bag.
        return append(std::slice::from_mut(builder));
    }
    append(builder.inside(Kind::Tuple, count)?)?;
    builder.close_container()
}

impl<R: Record<Fields: Outputs>> Output for Named<R> {
    const SHAPE: Shape = Shape::Tuple(R::NAMES, <R::Fields as Outputs>::SHAPES);
    // A single field may stand for its record.
    const STORAGE: Storage = match <R::Fields>::WIDTH {
        Some(width) if <R::Fields as Outputs>::SHAPES.slots() > 1 => Storage::Fixed(width),
        _ => Storage::Appended,
    };

    #[inline(always)]
    unsafe fn store(record: Option<Self>, slot: Slot) -> (bool, bool) {
        let is_valid = record.is_some();
        // SAFETY: its width is that of its fields.
        unsafe { Outputs::store(record.map(|record| record.0.into_fields()), slot) };
        (is_valid, false)
    }

    #[inline]
    fn append(self, builder: &mut Builder) -> Result<(), Error> {
        let count = const { <R::Fields as Outputs>::SHAPES.slots() };
        append_tuple(count, builder, |builders| self.0.into_fields().append(builders))
    }

    fn into_value<'a>(self) -> Value<'a>
    where
        Self: 'a,
    {
        let mut values = Vec::new();
        self.0.into_fields().push_values(&mut values);
        Value::Tuple(values)
    }
}

/// [`State`] for each field.
pub trait StateFields: Fields + Args + 'static {
    /// Whether any owns heap memory.
    const HAS_HEAP: bool;

    /// Appends each field to its builder.
    fn write(fields: Self::Refs<'_>, builders: &mut [Builder]) -> Result<(), Error>;
    /// The sum over the fields.
    fn heap_size(fields: Self::Refs<'_>) -> usize;
}

impl StateFields for () {
    const HAS_HEAP: bool = false;

    fn write((): (), _: &mut [Builder]) -> Result<(), Error> {
        Ok(())
    }

    fn heap_size((): ()) -> usize {
        0
    }
}

impl<H: State, T: StateFields> StateFields for (H, T) {
    const HAS_HEAP: bool = H::HAS_HEAP || T::HAS_HEAP;

    #[inline]
    fn write((head, tail): Self::Refs<'_>, builders: &mut [Builder]) -> Result<(), Error> {
        head.write(&mut builders[0])?;
        T::write(tail, &mut builders[1..])
    }

    fn heap_size((head, tail): Self::Refs<'_>) -> usize {
        head.heap_size() + T::heap_size(tail)
    }
}

#[diagnostic::do_not_recommend]
impl<R: Record<Fields: StateFields> + Arg + for<'a> Borrows<'a> + Send + 'static> State for R {
    const HAS_HEAP: bool = <R::Fields>::HAS_HEAP || R::HAS_SKIPPED;
    type Known = <R::Fields as Args>::Gate;

    #[inline]
    fn write(&self, builder: &mut Builder) -> Result<(), Error> {
        let count = const { <R::Fields as Args>::SHAPES.slots() };
        append_tuple(count, builder, |builders| <R::Fields>::write(self.fields(), builders))
    }

    fn heap_size(&self) -> usize {
        <R::Fields>::heap_size(self.fields())
    }
}

macro_rules! pairs {
    () => { () };
    ($head:ident $($tail:ident)*) => { ($head, pairs!($($tail)*)) };
}

macro_rules! tuples {
    () => {};
    ($($field:ident)+) => {
        #[allow(non_snake_case, reason = "each field is named after its type")]
        #[diagnostic::do_not_recommend]
        // SAFETY: a tuple is only its fields.
        unsafe impl<$($field),+> Record for ($($field,)+) {
            const NAMES: &'static [&'static str] = &[];
            type Fields = pairs!($($field)+);

            #[inline(always)]
            fn from_fields(pairs!($($field)+): Self::Fields) -> Self {
                ($($field,)+)
            }

            #[inline(always)]
            fn into_fields(self) -> Self::Fields {
                let ($($field,)+) = self;
                pairs!($($field)+)
            }

            #[inline(always)]
            fn fields(&self) -> <Self::Fields as Fields>::Refs<'_> {
                let ($($field,)+) = self;
                pairs!($($field)+)
            }
        }

        #[doc(hidden)]
        impl<$($field),+> Mapped for ($($field,)+) {
            type Source = Named<Self>;

            #[inline(always)]
            fn from_source(source: Named<Self>) -> Self {
                source.0
            }
        }

        #[doc(hidden)]
        impl<$($field),+> IntoOutput for ($($field,)+) {
            type Output = Named<Self>;

            #[inline(always)]
            fn into_output(self) -> Named<Self> {
                Named(self)
            }
        }

        tuples!(@shorter $($field)+);
    };
    (@shorter $first:ident $($field:ident)*) => { tuples!($($field)*); };
}

tuples!(A B C D E F G H I J K L);
