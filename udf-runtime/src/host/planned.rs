//! A call from the time that its type is promised to an engine until it runs.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::DataType;
use udf_schema::Type;

use crate::bound::{Aggregate, Scalar, around_bad_rows};
use crate::column::recode;
use crate::contract::Input;
use crate::error::Error;
use crate::registry::{Function, FunctionKind};
use crate::resolve::{Argument, Call};
use crate::types::to_arrow;

/// A call in an expression, with its result's type. It is bound too, unless a constant has no value yet.
///
/// A table function stands for its bag form here. It is cheap to clone.
///
/// ```
/// use udf_runtime::host::{Planned, linked};
/// use udf_runtime::prelude::*;
///
/// struct Repeat(usize);
///
/// #[udf]
/// impl Repeat {
///     fn new(times: u8) -> Self {
///         Self(times.into())
///     }
///
///     fn eval(&self, text: &str) -> String {
///         text.repeat(self.0)
///     }
/// }
///
/// let planned = Planned::new(linked()?.function("repeat")?, &[Type::CharArray.into(), Type::UTinyInt.into()])?;
/// assert_eq!((planned.result(), planned.scalar().is_ok()), (&Type::CharArray, false));
/// assert!(planned.bind(&[Type::CharArray.into(), Value::UTinyInt(2).into()])?.scalar().is_ok());
/// # Result::<()>::Ok(())
/// ```
#[derive(Clone, Debug)]
pub struct Planned(Arc<Stage>);

#[derive(Debug)]
enum Stage {
    Unbound { call: Call, result: Type, data_type: DataType },
    Scalar(Scalar),
    Aggregate(Aggregate),
}

impl Planned {
    /// Resolves a call, and runs its factory if all its constants are known.
    ///
    /// # Errors
    /// The call is refused, or its result's type depends on a constant that is not known.
    pub fn new(function: &Function, arguments: &[Argument]) -> Result<Self, Error> {
        Self::of(function.resolve(arguments)?)
    }

    /// As [`new`](Self::new), for a call that is resolved already.
    ///
    /// # Errors
    /// As for `new`.
    pub fn of(call: Call) -> Result<Self, Error> {
        let kind = call.function().kind();
        Ok(Self(Arc::new(match (call.missing_constant(), kind) {
            (Some(_), _) => {
                let result = kind.result_type(call.planned_output()?.ty);
                Stage::Unbound { data_type: to_arrow(&result).map_err(|error| call.refuse(error))?, result, call }
            }
            (None, FunctionKind::Aggregate) => Stage::Aggregate(call.aggregate()?),
            (None, _) => Stage::Scalar(call.scalar()?),
        })))
    }

    /// Binds the call afresh, with the arguments as they are when it runs.
    ///
    /// # Errors
    /// The call is refused, or its result is not of the type that was planned.
    pub fn bind(&self, arguments: &[Argument]) -> Result<Self, Error> {
        let later = Self::new(self.call().function(), arguments)?;
        later.confirm(later.result() == self.result() || *later.result() == Type::Null)?;
        Ok(later)
    }

    /// The call that was resolved.
    #[inline]
    pub fn call(&self) -> &Call {
        match &*self.0 {
            Stage::Unbound { call, .. } => call,
            Stage::Scalar(scalar) => scalar.resolved(),
            Stage::Aggregate(aggregate) => aggregate.resolved(),
        }
    }

    /// The type of the result.
    pub fn result(&self) -> &Type {
        match &*self.0 {
            Stage::Unbound { result, .. } => result,
            Stage::Scalar(scalar) => &scalar.output().ty,
            Stage::Aggregate(aggregate) => &aggregate.output().ty,
        }
    }

    /// Its Arrow type. Text that is plain before binding may be views after it; see [`as_planned`](Self::as_planned).
    pub fn data_type(&self) -> &DataType {
        match &*self.0 {
            Stage::Unbound { data_type, .. } => data_type,
            Stage::Scalar(scalar) => scalar.data_type(),
            Stage::Aggregate(aggregate) => aggregate.data_type(),
        }
    }

    /// The bound scalar function, or a table function's bag form.
    ///
    /// # Errors
    /// A constant has no value, or this is an aggregate.
    #[inline]
    pub fn scalar(&self) -> Result<&Scalar, Error> {
        if let Stage::Scalar(scalar) = &*self.0 { Ok(scalar) } else { Err(self.lacks(FunctionKind::Scalar)) }
    }

    /// The bound aggregate.
    ///
    /// # Errors
    /// A constant has no value, or this is no aggregate.
    #[inline]
    pub fn aggregate(&self) -> Result<&Aggregate, Error> {
        if let Stage::Aggregate(bound) = &*self.0 { Ok(bound) } else { Err(self.lacks(FunctionKind::Aggregate)) }
    }

    #[cold]
    fn lacks(&self, wanted: FunctionKind) -> Error {
        let call = self.call();
        call.missing_constant().map_or_else(|| call.wrong_kind(wanted), |position| call.needs_constant(position, ""))
    }

    /// Refuses this binding unless its result has the type that the engine planned, which a factory need not repeat.
    ///
    /// # Errors
    /// It has not.
    pub fn confirm(&self, is_as_planned: bool) -> Result<(), Error> {
        let why = || {
            let made = self.result();
            Error::execution(format!(
                "its result's type changed after it was planned, to {made}; \
                 the type must depend only on the call, and only on constants that are literals"
            ))
        };
        if is_as_planned { Ok(()) } else { Err(why().of_function(self.call().function())) }
    }

    /// This binding's results in the Arrow type that the engine planned.
    ///
    /// # Errors
    /// They differ from it in more than their encoding.
    pub fn as_planned(&self, results: ArrayRef, planned: &DataType) -> Result<ArrayRef, Error> {
        let is_text = |ty: &DataType| matches!(ty, DataType::Utf8 | DataType::Utf8View);
        let made = results.data_type();
        if made == planned {
            return Ok(results);
        }
        self.confirm(made.is_null() || (is_text(made) && is_text(planned)))?;
        recode(&results, planned)
    }
}

/// Calls a scalar on what `read` makes of a range of the engine's `rows` rows. In a `try_` form, a row that `read`
/// refuses with a row's error gives null.
///
/// # Errors
/// Those of `read`, which names the function itself, and of [`Scalar::call`].
#[inline]
pub fn call_reading(
    scalar: &Scalar,
    rows: usize,
    mut read: impl FnMut(Range<usize>) -> Result<Vec<Input>, Error>,
) -> Result<ArrayRef, Error> {
    let mut attempt = |part: Range<usize>| scalar.call(&read(part.clone())?, part.len());
    attempt(0..rows)
        .or_else(|error| around_bad_rows(scalar.resolved().function(), error, (rows, scalar.data_type()), attempt))
}
