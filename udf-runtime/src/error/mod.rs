//! Errors, and the capture of panics as errors.

mod hush;
mod redact;

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

pub(crate) use hush::Hush;
pub use redact::FunctionName;
pub(crate) use redact::{MASK, redacted, redacts_all};

/// What authors return: `?` takes any error, and `"text".into()` makes one.
pub type Result<T, E = Box<dyn std::error::Error + Send + Sync>> = std::result::Result<T, E>;

/// What went wrong, as hosts are told of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    row: Option<usize>,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The registry or the call was refused before any row was read.
    Planning,
    /// One row's values were at fault. Only these become null in a `try_` form.
    Row,
    /// The function panicked.
    Panic,
    /// Running failed for a reason other than one row, such as a limit.
    Execution,
}

impl Error {
    /// An error of this kind. A NUL is spelled out, so that C hosts get the whole message.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let message = message.to_string().replace('\0', "\\0");
        Self(Box::new(Details { kind, message, row: None }))
    }

    /// Blames one row of the batch, so that the message can show its arguments.
    pub fn at_row(mut self, row: usize) -> Self {
        self.0.row = Some(row);
        self
    }

    /// The kind.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The row of the batch that a kernel blamed.
    pub fn row(&self) -> Option<usize> {
        self.0.row
    }

    /// An error of the kind [`ErrorKind::Planning`].
    #[cold]
    pub fn planning(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Planning, message)
    }

    /// An error of the kind [`ErrorKind::Row`].
    #[cold]
    pub fn bad_row(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Row, message)
    }

    /// An error of the kind [`ErrorKind::Execution`].
    #[cold]
    pub fn execution(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Execution, message)
    }

    /// As [`of_function`](Self::of_function), given only a name, which cannot say that the function is `secret`.
    #[cold]
    pub fn in_function(&self, function: impl fmt::Display) -> Self {
        self.of_function(function.to_string())
    }

    /// As [`of_argument`](Self::of_argument), given only a name.
    #[cold]
    pub fn in_argument(&self, function: impl fmt::Display, position: usize) -> Self {
        self.of_argument(function.to_string(), position)
    }

    /// Names the function in an error of a host's own. Those from the runtime name it already.
    #[cold]
    pub fn of_function(&self, function: impl FunctionName) -> Self {
        let verb = if self.kind() == ErrorKind::Planning { "" } else { " failed" };
        let may_quote_a_value = matches!(self.kind(), ErrorKind::Row | ErrorKind::Panic);
        Self::new(
            self.kind(),
            format_args!("{function}{verb}: {}", self.cause(may_quote_a_value && function.is_secret())),
        )
    }

    /// Refuses a call because of the argument at `position`, which counts from zero.
    #[cold]
    pub fn of_argument(&self, function: impl FunctionName, position: usize) -> Self {
        Self::planning(format_args!("{function}: argument {}: {}", position + 1, self.cause(function.is_secret())))
    }

    fn cause(&self, is_secret: bool) -> String {
        if is_secret { redacted(self, "") } else { self.to_string() }
    }

    /// Leaves by unwinding to the nearest [`guard`], from code that is kept free of `Result` for speed.
    #[cold]
    pub(crate) fn raise(self) -> ! {
        resume_unwind(Box::new(self))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

impl From<arrow_schema::ArrowError> for Error {
    fn from(error: arrow_schema::ArrowError) -> Self {
        Self::execution(error)
    }
}

/// A result that does not fit its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overflow;

impl fmt::Display for Overflow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("overflow: the result does not fit its type")
    }
}

impl std::error::Error for Overflow {}

/// Runs code that may panic, such as a host's callback, and turns the panic into an error.
///
/// An error that is not an [`Error`] counts as a row's error.
#[inline(always)]
pub fn guard<T>(body: impl FnOnce() -> Result<T>) -> Result<T, Error> {
    // The author's error is printed and dropped inside, since either may panic.
    catch_unwind(AssertUnwindSafe(|| body().map_err(unbox))).unwrap_or_else(|panic| Err(caught(panic)))
}

#[cold]
fn unbox(error: Box<dyn std::error::Error + Send + Sync>) -> Error {
    error.downcast().map_or_else(Error::bad_row, |ours| *ours)
}

#[cold]
fn caught(payload: Box<dyn Any + Send>) -> Error {
    if let Some(raised) = payload.downcast_ref::<Error>() {
        return raised.clone();
    }
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or(payload.downcast_ref::<&str>().copied());
    let error = Error::new(ErrorKind::Panic, text.unwrap_or("a panic with no message"));
    if let Err(second) = catch_unwind(AssertUnwindSafe(|| drop(payload))) {
        std::mem::forget(second);
    }
    error
}

/// Holds an author's value and keeps a panic in its `Drop` from reaching the host.
pub(crate) struct Contained<T>(std::mem::ManuallyDrop<T>);

impl<T> Contained<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(std::mem::ManuallyDrop::new(value))
    }
}

impl<T> std::ops::Deref for Contained<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> std::ops::DerefMut for Contained<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T> Drop for Contained<T> {
    fn drop(&mut self) {
        // No query is left to fail, and the panic hook has already reported it.
        let _ = guard(|| {
            // SAFETY: this is the only drop, and the value is not used again.
            unsafe { std::mem::ManuallyDrop::drop(&mut self.0) };
            Ok(())
        });
    }
}
