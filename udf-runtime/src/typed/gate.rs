//! Makes one unsupported type give one compile error.
//!
//! Generated code passes each value through its type's gate, which is always `()`. When the type is not supported the
//! gate is unknown, so the type gets no further and no later bound fails on it too.

/// Bounds a second blanket impl of a trait, which never applies.
///
/// Given one blanket impl, rustc infers types from it before it checks the bounds, and an unsupported type goes on to
/// fail later ones. Given two, it must check first, and infers nothing from a failure.
pub trait Never {}

/// The `Form` of an impl that is bounded by [`Never`].
pub enum Decoy {}

/// The identity, as a projection.
pub trait Gate {
    /// `T`
    type Pass<T>;
    /// `G`, if this gate is known too.
    type And<G: Gate>: Gate;

    /// The identity.
    fn enter<T>(value: T) -> Self::Pass<T>;
    /// The identity.
    fn leave<T>(value: Self::Pass<T>) -> T;
}

impl Gate for () {
    type Pass<T> = T;
    type And<G: Gate> = G;

    #[inline(always)]
    fn enter<T>(value: T) -> T {
        value
    }

    #[inline(always)]
    fn leave<T>(value: T) -> T {
        value
    }
}
