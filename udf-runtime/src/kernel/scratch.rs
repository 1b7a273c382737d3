//! Memory that a function keeps from one row to the next.

use std::cell::{RefCell, RefMut};
use std::ops::{Deref, DerefMut};

use thread_local::ThreadLocal;

/// A `T` for a function to keep a cache or a buffer in. Take it as a `&mut` parameter, which needs no argument.
///
/// Each thread of a call has its own, which starts as `T::default()`. A result must not depend on what it held.
///
/// ```
/// use udf_runtime::{Scratch, udf};
///
/// #[udf]
/// fn distinct_letters(text: &str, letters: &mut Scratch<Vec<char>>) -> i64 {
///     letters.clear();
///     letters.extend(text.chars());
///     letters.sort_unstable();
///     letters.dedup();
///     letters.len() as i64
/// }
///
/// assert_eq!(distinct_letters("hello", &mut Scratch::default()), 4);
/// ```
#[derive(Debug, Default)]
pub struct Scratch<T>(T);

impl<T> Deref for Scratch<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Scratch<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// What a [`Scratch`] can hold.
#[diagnostic::on_unimplemented(
    message = "a `Scratch` cannot hold `{Self}`",
    label = "it must be `Default` and `Send`, and borrow nothing",
    note = "for a type with no `Default`, keep an `Option` of it"
)]
pub trait Held: Default + Send + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Default + Send + 'static> Held for T {}

/// A bound call, and each thread's scratch. That is of a type which only the function's own parameter names.
pub struct WithScratch<C> {
    context: C,
    // `Any` keeps a type that is not `Held` to one compile error.
    scratches: ThreadLocal<RefCell<Option<Box<dyn std::any::Any + Send>>>>,
}

impl<C> WithScratch<C> {
    /// With no scratch yet.
    pub fn new(context: C) -> Self {
        Self { context, scratches: ThreadLocal::new() }
    }
}

impl<C> Deref for WithScratch<C> {
    type Target = C;

    #[inline(always)]
    fn deref(&self) -> &C {
        &self.context
    }
}

/// This thread's scratch, for one row.
pub struct Lent<'a, T: Default>(RefMut<'a, Scratch<T>>);

/// Lends it; the bound is reported on the parameter's type.
#[inline]
pub fn scratch<T: Held, C>(call: &WithScratch<C>) -> Lent<'_, T> {
    Lent(RefMut::map(call.scratches.get_or_default().borrow_mut(), |kept| {
        let kept = kept.get_or_insert_with(|| Box::<Scratch<T>>::default());
        kept.downcast_mut().expect("only one method takes the scratch")
    }))
}

impl<T: Default> Lent<'_, T> {
    /// What the function takes.
    #[inline(always)]
    pub fn get(&mut self) -> &mut Scratch<T> {
        &mut self.0
    }
}

impl<T: Default> Drop for Lent<'_, T> {
    /// A panic may have left it half changed, and the call may outlive this query.
    #[inline]
    fn drop(&mut self) {
        if std::thread::panicking() {
            *self.0 = Scratch::default();
        }
    }
}
