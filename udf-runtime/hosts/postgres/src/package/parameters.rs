//! The types to declare at one position of a call.
//!
//! `"any"` lets every argument through to our own rule. Where the argument decides the result's type, each type that
//! could come is listed, since PostgreSQL would cast one that is not, and by other rules than ours.

use udf_runtime::Type;
use udf_runtime::host::declared::fits;

use crate::builtin::Builtin;
use crate::choice::loosened;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Parameter {
    Any,
    Scalar(Builtin),
    Array(Builtin),
    /// The result's type follows this argument's.
    AnyElement,
    AnyArray,
}

/// Where a literal or a statement's parameter lands if it has no type. `"any"` would refuse the parameter.
pub(super) const LANDING: Parameter = Parameter::Scalar(Builtin::Text);
pub(super) const ZONED: Parameter = Parameter::Scalar(Builtin::Timestamptz);

impl Parameter {
    pub(super) fn name(self) -> String {
        match self {
            Self::Any => "\"any\"".to_owned(),
            Self::Scalar(builtin) => builtin.name().to_owned(),
            Self::Array(builtin) => format!("{}[]", builtin.name()),
            Self::AnyElement => "anyelement".to_owned(),
            Self::AnyArray => "anyarray".to_owned(),
        }
    }

    /// The one type that its arguments have.
    pub(super) fn ty(self) -> Option<Type> {
        match self {
            Self::Scalar(builtin) => Some(builtin.ty("UTC")),
            Self::Array(builtin) => Some(Type::bag_of(builtin.ty("UTC"))),
            _ => None,
        }
    }
}

/// For a position that does not decide the result. Only a `timestamptz` makes a call read the session's time zone,
/// so it is declared apart, and calls on other times can be indexed.
pub(super) fn open(wanted: &[&Type]) -> Vec<Parameter> {
    let times = [Builtin::Date, Builtin::Timestamp, Builtin::Timestamptz].map(Parameter::Scalar);
    let takes_times = wanted.iter().any(|ty| matches!(ty, Type::DateTime(_)));
    [Parameter::Any, LANDING].into_iter().chain(times.into_iter().filter(|_| takes_times)).collect()
}

/// For a position that does.
pub(super) fn listed(wanted: &[&Type]) -> Vec<Parameter> {
    let elements: Vec<Type> =
        wanted.iter().filter(|ty| matches!(ty, Type::Bag(_) | Type::Vector(..))).flat_map(|ty| ty.element()).collect();
    let mut all: Vec<Parameter> = reaching(wanted).map(Parameter::Scalar).collect();
    all.extend(reaching(&Vec::from_iter(&elements)).map(Parameter::Array));
    if !all.contains(&LANDING) {
        all.push(LANDING);
    }
    // Composites, enums and the like cannot be listed.
    if wanted.iter().any(|ty| ty.is_container() || matches!(ty, Type::Any | Type::CharArray | Type::Enum(_))) {
        all.push(Parameter::Any);
    }
    all
}

/// The types that reach one of these parameters, and those that PostgreSQL would cast to them unasked.
fn reaching(wanted: &[&Type]) -> impl Iterator<Item = Builtin> + use<> {
    let reaches = |builtin: &Builtin| {
        let ty = builtin.ty("UTC");
        // Bytes fit everything, as text of no type. They would make every list longer, and then be ambiguous.
        let takes = |wanted: &&Type| match builtin {
            Builtin::Bytea => matches!(wanted, Type::ByteArray | Type::Any),
            _ => fits(&loosened(&ty, wanted, false), wanted),
        };
        wanted.iter().any(takes)
    };
    let reached: Vec<Builtin> = Builtin::all().filter(reaches).collect();
    let is_cast = |from: Builtin, to: Builtin| {
        let ladders = [
            Builtin::SmallInt..=Builtin::Double,
            Builtin::Date..=Builtin::Timestamptz,
            Builtin::Time..=Builtin::Interval,
        ];
        from == to || (from < to && ladders.iter().any(|ladder| ladder.contains(&from) && ladder.contains(&to)))
    };
    Builtin::all().filter(move |from| reached.iter().any(|to| is_cast(*from, *to)))
}
