//! Text and bytes on their way to or from a type that says more: JSON, an enum or a UUID.

use std::marker::PhantomData;

use super::arg::TEXT;
use super::{Arg, Borrows, Output, Unfit};
use crate::column::{Builder, Column};
use crate::error::{Error, Result};
use crate::types::{Refinement, Shape};
use crate::value::{Cell, Value, variant_of};

/// Names the type that a [`Refined`] value has.
pub trait Refines {
    /// A refinement of the shape of what is carried.
    const SHAPE: Shape;
}

/// A `T`, under the type that `M` names.
pub struct Refined<T, M>(pub T, PhantomData<M>);

impl<T, M> Refined<T, M> {
    /// The value must be one of that type.
    #[inline(always)]
    pub(super) fn new(value: T) -> Self {
        Self(value, PhantomData)
    }
}

// SAFETY: it borrows what `T` does.
unsafe impl<'a, T: Borrows<'a>, M> Borrows<'a> for Refined<T, M> {}

impl<T: Arg, M: Refines> Arg for Refined<T, M> {
    const SHAPE: Shape = {
        assert!(M::SHAPE.kind() as u8 == T::SHAPE.kind() as u8 && matches!(T::SHAPE, Shape::Plain(_)));
        M::SHAPE
    };
    type Gate = T::Gate;

    #[inline(always)]
    unsafe fn read(column: &Column, row: usize) -> Self {
        // SAFETY: a column is opened alike for both shapes.
        Self::new(unsafe { T::read(column, row) })
    }

    #[inline(always)]
    unsafe fn from_cell(cell: Cell<&[u8]>) -> Option<Self> {
        // SAFETY: this borrows only what `T` does.
        unsafe { T::from_cell(cell) }.map(Self::new)
    }

    #[inline(always)]
    unsafe fn from_value(value: &Value<'_>) -> Result<Self, Unfit> {
        // SAFETY: this borrows only what `T` does.
        unsafe { T::from_value(value) }.map(Self::new)
    }
}

impl<T: Output, M: Refines> Output for Refined<T, M> {
    const SHAPE: Shape = M::SHAPE;

    #[inline(always)]
    fn append(self, builder: &mut Builder) -> Result<(), Error> {
        self.0.append(builder)
    }

    #[inline(always)]
    fn into_value<'a>(self) -> Value<'a>
    where
        Self: 'a,
    {
        self.0.into_value()
    }
}

/// An enum of unit variants. `#[derive(Enum)]` implements it.
pub trait Variants: Sized {
    /// What SQL calls each.
    const LABELS: &'static [&'static str];

    /// The variant with just this label.
    fn labelled(label: &str) -> Option<Self>;
    /// Its label.
    fn label(&self) -> &'static str;

    /// The variant that an argument names.
    ///
    /// # Errors
    /// It names none.
    #[inline(always)]
    fn read(text: Refined<&str, Self>) -> Result<Self> {
        match Self::labelled(text.0) {
            Some(variant) => Ok(variant),
            None => {
                Ok(Self::labelled(Self::LABELS[variant_of(Self::LABELS, text.0)?]).ok_or("a label has no variant")?)
            }
        }
    }

    /// It as a result.
    #[inline(always)]
    fn written(&self) -> Refined<&'static str, Self> {
        Refined::new(self.label())
    }
}

impl<E: Variants> Refines for E {
    const SHAPE: Shape = Shape::Refined(&TEXT, Refinement::Enum(E::LABELS));
}

#[cfg(feature = "uuid")]
mod uuids {
    use uuid::Uuid;

    use super::{Refined, Refinement, Refines, Shape};
    use crate::error::Result;
    use crate::typed::arg::BYTES;
    use crate::typed::{IntoOutput, TryFromArg};

    impl Refines for Uuid {
        const SHAPE: Shape = Shape::Refined(&BYTES, Refinement::Uuid);
    }

    impl TryFromArg for Uuid {
        type Arg<'a> = Refined<&'a [u8], Uuid>;

        #[inline]
        fn try_from_arg(bytes: Self::Arg<'_>) -> Result<Self> {
            Ok(Uuid::from_bytes(bytes.0.try_into()?))
        }
    }

    impl IntoOutput for Uuid {
        type Output = Refined<[u8; 16], Uuid>;

        #[inline]
        fn into_output(self) -> Self::Output {
            Refined::new(self.into_bytes())
        }
    }
}
