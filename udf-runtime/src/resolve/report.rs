//! Resolution in words: refusals and explanations.

use std::fmt::Write;

use udf_schema::{Signature, Type};

use super::fit::{self, Casts, Fit, Rank};
use super::{Argument, NoFit};
use crate::registry::{Function, TypeName};
use crate::types::Kind;

pub(crate) fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn parameters(signature: &Signature) -> String {
    listed(signature.fixed().iter().map(Type::to_string).chain(signature.rest().map(|ty| format!("{ty}..."))))
}

/// `casts` gives what the candidate at a position allows.
pub(super) fn refusal(name: &str, refusal: &NoFit, casts: impl Fn(usize) -> Casts, type_name: TypeName) -> String {
    let (NoFit::NoMatch { arguments, candidates } | NoFit::Ambiguous { arguments, candidates }) = refusal;
    let is_tie = matches!(refusal, NoFit::Ambiguous { .. });
    let verdict =
        if is_tie { "is ambiguous; these fit equally well:" } else { "fits no overload; the candidates are:" };
    let mut text = format!("{name}({}) {verdict}", listed(arguments));
    for candidate in candidates {
        let _ = write!(text, "\n  {name}({})", parameters(candidate));
    }
    let mending = |(position, candidate)| {
        Some((mend(arguments, candidate, if is_tie { Casts::None } else { casts(position) }, type_name)?, candidate))
    };
    let mendable = candidates.iter().enumerate().filter_map(mending);
    if let Some((steps, candidate)) =
        mendable.min_by_key(|(steps, _)| (steps.len(), steps.iter().filter(|step| !step.is_related).count()))
    {
        let steps: Vec<String> =
            steps.iter().map(|step| format!("argument {} to {}", step.position + 1, step.to)).collect();
        let _ = write!(text, "\nto call {name}({}), cast {}", parameters(candidate), steps.join(" and "));
    }
    text
}

struct Cast {
    position: usize,
    to: String,
    /// From a number to a number, or a time to a time: likelier to be what was meant.
    is_related: bool,
}

/// The explicit casts after which the call would fit, if SQL has them.
fn mend(arguments: &[Type], candidate: &Signature, casts: Casts, type_name: TypeName) -> Option<Vec<Cast>> {
    let mut steps = Vec::new();
    for (position, from) in arguments.iter().enumerate() {
        let to = candidate.parameter(position)?;
        if fit::argument(&Argument::column(from.clone()), to, casts, false).is_some() {
            continue;
        }
        let (given, wanted) = (Kind::of(from), Kind::of(to));
        let is_related = given == wanted
            || (given.is_number() && wanted.is_number())
            || (given.is_temporal() && wanted.is_temporal());
        let through_text = [given, wanted].contains(&Kind::CharArray) || given == Kind::ByteArray;
        let is_truth = [(given, wanted), (wanted, given)].iter().any(|(a, b)| *a == Kind::Boolean && b.is_number());
        if !(is_related || ((through_text || is_truth) && !from.is_container() && !to.is_container())) {
            return None;
        }
        steps.push(Cast { position, to: type_name(to)?, is_related });
    }
    (candidate.takes(arguments.len()) && !steps.is_empty()).then_some(steps)
}

impl Function {
    /// Says which overload a call reaches, which casts go in, and why each other overload lost.
    ///
    /// # Errors
    /// As for [`resolve`](Self::resolve).
    pub fn explain(&self, arguments: &[Argument]) -> Result<String, crate::error::Error> {
        let (winner, ranks, second_chance) = self.choose(arguments)?;
        let fit_of = |overload: usize, position: usize| {
            let parameter = self.overloads()[overload].signature().parameter(position)?;
            fit::argument(&arguments[position], parameter, self.casts(overload), second_chance)
        };
        let chosen = &self.overloads()[winner];
        let call = format!("{self}({})", listed(arguments.iter().map(Argument::ty)));
        let mut text = format!("{call} reaches ({}) => {}", parameters(chosen.signature()), chosen.spec());
        for (position, argument) in arguments.iter().enumerate() {
            if let (Some(fit), Some(parameter)) = (fit_of(winner, position), chosen.signature().parameter(position)) {
                let _ = write!(text, "\n  argument {}: {}", position + 1, treatment(fit, argument.ty(), parameter));
            }
        }
        for (other, overload) in self.overloads().iter().enumerate().filter(|(other, _)| *other != winner) {
            let signature = overload.signature();
            let misfit = (0..arguments.len()).find(|position| fit_of(other, *position).is_none());
            let why =
                match (ranks[other].zip(ranks[winner]), misfit.and_then(|at| Some((at, signature.parameter(at)?)))) {
                    (Some((theirs, best)), _) => lost(theirs, best),
                    (None, Some((at, to))) if signature.takes(arguments.len()) => {
                        format!("argument {} is {}, which does not fit {to}", at + 1, arguments[at].ty())
                    }
                    _ => format!(
                        "it takes {}{} arguments",
                        signature.fixed().len(),
                        if signature.rest().is_some() { " or more" } else { "" }
                    ),
                };
            let _ = write!(text, "\nnot ({}) => {}: {why}", parameters(signature), overload.spec());
        }
        Ok(text)
    }
}

fn treatment(fit: Fit, from: &Type, to: &Type) -> String {
    match fit {
        Fit { is_parsed: true, .. } => format!("{from} is parsed as {to}"),
        Fit { is_second_chance: true, .. } => format!("the {from} constant is cast to {to}, which holds it"),
        Fit { cost: 1.., .. } => format!("{from} is widened to {to}, at a cost of {}", fit.cost),
        _ if from == to => format!("{from}, with no cast"),
        _ => format!("{from} is taken by {to}, with no cast"),
    }
}

fn lost(theirs: Rank, best: Rank) -> String {
    let counts = [
        ("parsed arguments", theirs.parsed, best.parsed),
        ("arguments taken by any", theirs.any, best.any),
        ("the cost of widening", theirs.widening, best.widening),
        ("open containers", theirs.open, best.open),
    ];
    match counts.into_iter().find(|(_, theirs, best)| theirs != best) {
        Some((what, theirs, best)) => format!("it loses on {what}, {theirs} against {best}"),
        None if theirs.is_variadic != best.is_variadic => "it is variadic".to_owned(),
        None if theirs.fixed != best.fixed => "it has fewer fixed parameters".to_owned(),
        None if theirs != best => "it leaves a precision, unit or zone open".to_owned(),
        None => "it differs only under a null, and is later in the alphabet".to_owned(),
    }
}
