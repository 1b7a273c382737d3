//! Chooses among overloads, by the one rule that every host shares.

mod call;
mod concrete;
mod fit;
mod report;

use std::fmt;

pub use call::{Argument, Call};
use fit::{Casts, Rank};
pub(crate) use report::listed;
use udf_schema::{Signature, Type};

use crate::types::same;

/// Why no overload was chosen. It prints the call's types and the candidates.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoFit {
    /// None fits.
    #[non_exhaustive]
    NoMatch {
        /// The call's types.
        arguments: Vec<Type>,
        /// Every overload.
        candidates: Vec<Signature>,
    },
    /// Several fit equally well.
    #[non_exhaustive]
    Ambiguous {
        /// The call's types.
        arguments: Vec<Type>,
        /// The overloads that tie.
        candidates: Vec<Signature>,
    },
}

impl fmt::Display for NoFit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&report::refusal("", self, |_| Casts::All, |ty| Some(ty.to_string())))
    }
}

impl std::error::Error for NoFit {}

/// The position of the overload that `arguments` fit best. The order of the overloads never decides.
///
/// ```
/// use udf_runtime::{Signature, Type, best_fit};
///
/// let overloads: [Signature; 2] = ["double".parse()?, "long".parse()?];
/// assert_eq!(best_fit(&overloads, &[Type::Int]), Ok(1));
/// # Ok::<(), udf_runtime::ParseError>(())
/// ```
///
/// # Errors
/// None fits, or several tie.
pub fn best_fit(overloads: &[Signature], arguments: &[Type]) -> Result<usize, NoFit> {
    let arguments: Vec<Argument> = arguments.iter().cloned().map(Argument::column).collect();
    let ranks: Vec<_> = overloads.iter().map(|signature| fit::rank(signature, &arguments, Casts::All, false)).collect();
    choose(&overloads.iter().collect::<Vec<_>>(), &ranks, &arguments)
}

fn choose(overloads: &[&Signature], ranks: &[Option<Rank>], arguments: &[Argument]) -> Result<usize, NoFit> {
    let types = || arguments.iter().map(|argument| argument.ty().clone()).collect();
    let Some(best) = ranks.iter().flatten().min() else {
        return Err(NoFit::NoMatch { arguments: types(), candidates: overloads.iter().copied().cloned().collect() });
    };
    let mut tied: Vec<usize> = (0..ranks.len()).filter(|position| ranks[*position].as_ref() == Some(best)).collect();
    if tied.len() > 1 {
        tied.sort_by_cached_key(|position| overloads[*position].to_string());
    }
    let first = overloads[tied[0]];
    let differs_only_under_nulls = |other: &usize| {
        let differs = |position: &usize| {
            !first.parameter(*position).zip(overloads[*other].parameter(*position)).is_some_and(|(a, b)| same(a, b))
        };
        let mut differences = (0..arguments.len()).filter(differs).peekable();
        differences.peek().is_some() && differences.all(|position| *arguments[position].ty() == Type::Null)
    };
    if tied[1..].iter().all(differs_only_under_nulls) {
        return Ok(tied[0]);
    }
    Err(NoFit::Ambiguous {
        arguments: types(),
        candidates: tied.iter().map(|position| overloads[*position].clone()).collect(),
    })
}
