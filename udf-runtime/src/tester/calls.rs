//! Draws the calls and rows on which one overload is tested.

use fastrand::Rng;
use udf_schema::Type;

use super::Plan;
use super::example::{Example, quoted};
use super::generate::{COMMON, Generator, Reach, instance, narrowed, one_in, pick};
use super::subject::{Row, Subject};
use super::trial::weight;
use crate::error::Error;
use crate::registry::{Function, FunctionKind, Overload};
use crate::resolve::{Argument, Call};
use crate::value::Value;

/// Patterns, paths, formats, zones and units: what text constants usually are.
const USUAL_CONSTANTS: &[&str] =
    &["a", ",", " ", "^a", "[a-z]+", "(a)", "$.a", "/a", "%Y-%m-%d", "UTC", "Europe/Berlin", "day", "1 day", "en", "1"];

pub(super) struct Calls<'a> {
    function: &'a Function,
    overload: &'a Overload,
    plan: &'a Plan,
    /// The words that the help text and the refusals quote, which often are the choices for a constant.
    hints: Vec<String>,
}

impl<'a> Calls<'a> {
    pub(super) fn new(function: &'a Function, overload: &'a Overload, plan: &'a Plan) -> Self {
        let mut calls = Self { function, overload, plan, hints: Vec::new() };
        calls.learn_from(overload.docs());
        calls
    }

    pub(super) fn learn_from(&mut self, text: &str) {
        const MOST_HINTS: usize = 64;
        let quotes = ['`', '\'', '"'].into_iter().flat_map(|mark| quoted(text, mark));
        // As in "expected one of: up, down or even".
        let last_words = text.rsplit([' ', ',', '|']).take(12).filter(|word| word.chars().all(is_in_word));
        for hint in quotes.chain(last_words).filter(|hint| !hint.is_empty()) {
            if self.hints.len() < MOST_HINTS && !self.hints.iter().any(|known| known == hint) {
                self.hints.push(hint.to_owned());
            }
        }
    }

    pub(super) fn has_constants(&self) -> bool {
        self.overload.constant_count() > 0
    }

    fn is_ours(&self, call: &Call) -> bool {
        std::ptr::eq(call.overload(), self.overload)
    }

    /// The call, if these arguments reach this overload and not another.
    pub(super) fn resolve(&self, arguments: &[Argument]) -> Result<Option<Call>, Error> {
        Ok(Some(self.function.resolve(arguments)?).filter(|call| self.is_ours(call)))
    }

    /// The arguments of each example of this overload, with its row.
    pub(super) fn of_examples(&self) -> Vec<(Vec<Argument>, Row)> {
        let read = |Example { call, .. }: &Example| {
            let (contract, columns) = (call.contract(), call.contract().row_arguments().len());
            let values = (0..contract.arguments().len()).map(|position| contract.constant(position).cloned());
            let mut values: Row = values.collect::<Option<_>>()?;
            let argument = |(position, ty): (usize, &Type)| match position < columns {
                true => Argument::column(ty.clone()),
                false => Argument::constant(ty.clone(), values[position].clone()),
            };
            let arguments = contract.arguments().iter().enumerate().map(argument).collect();
            values.truncate(columns);
            Some((arguments, values))
        };
        self.plan.examples.iter().filter(|example| self.is_ours(&example.call)).filter_map(read).collect()
    }

    /// With `is_narrowed`, the columns are of types that may widen to the parameters'.
    pub(super) fn random(&self, rng: &mut Rng, is_narrowed: bool) -> Vec<Argument> {
        let signature = self.overload.signature();
        let count = signature.fixed().len() + if signature.rest().is_some() { rng.usize(..=3) } else { 0 };
        // An untyped function mostly wants plain arguments that are all alike.
        let shared = rng.bool().then(|| pick(rng, COMMON));
        let model = rng.choice(&self.plan.examples).filter(|_| rng.bool());
        let argument = |position: usize| {
            let ty = match (signature.parameter(position).unwrap_or(&Type::Any), &shared) {
                (Type::Any, Some(shared)) => shared.clone(),
                (parameter, _) => instance(rng, parameter),
            };
            if position < count - self.overload.constant_count() {
                return Argument::column(if is_narrowed { narrowed(rng, &ty) } else { ty });
            }
            let known = model.and_then(|example| literal(example, position, &ty));
            let value = known.unwrap_or_else(|| self.constant(rng, &ty));
            Argument::constant(ty, value)
        };
        (0..count).map(argument).collect()
    }

    /// Never large, since a constant is often a size.
    fn constant(&self, rng: &mut Rng, ty: &Type) -> Value<'static> {
        let usual = match ty {
            Type::CharArray if !self.hints.is_empty() && rng.bool() => pick(rng, &self.hints).into(),
            Type::CharArray => pick(rng, USUAL_CONSTANTS).into(),
            _ => pick(rng, &[-1.0, 0.0, 0.01, 0.5, 1.0, 2.0, 10.0, 12.0, 16.0, 64.0, 100.0]).into(),
        };
        let usual = Value::cast(usual, ty).ok().filter(|_| !one_in(rng, 3));
        usual.unwrap_or_else(|| Generator::small(rng).value(ty))
    }

    pub(super) fn rows(&self, rng: &mut Rng, subject: &Subject, reach: Reach) -> Vec<Row> {
        let types: Vec<&Type> = subject.types().collect();
        let has_exact_sums = self.function.kind() == FunctionKind::Aggregate;
        let whole = |example: &Example| -> Option<Row> {
            types.iter().enumerate().map(|(position, ty)| literal(example, position, ty)).collect()
        };
        let examples: Vec<Row> = self.plan.examples.iter().filter_map(whole).collect();
        let null_odds = pick(rng, &[usize::MAX, 3, 6]).max(types.len() * 2);
        let mut rows: Vec<Row> = Vec::new();
        for _ in 0..rng.usize(if reach == Reach::Extreme { 6..=14 } else { 3..=9 }) {
            let model = rng.choice(&examples).filter(|_| self.plan.has_only_examples || rng.bool());
            if self.plan.has_only_examples && model.is_none() {
                break;
            }
            let value = |(position, ty): (usize, &&Type)| match (model, rows.last()) {
                _ if one_in(rng, null_odds) => Value::Null,
                (Some(model), _) if self.plan.has_only_examples || !one_in(rng, 4) => model[position].clone(),
                (_, Some(previous)) if one_in(rng, 5) => previous[position].clone(),
                // An edge often does its harm only beside ordinary arguments.
                _ if reach == Reach::Extreme && one_in(rng, 4) => Generator::small(rng).value(ty),
                _ => Generator { rng, reach, has_exact_sums }.value(ty),
            };
            rows.push(types.iter().enumerate().map(value).collect());
        }
        rows
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

/// An example's argument, if the type holds it.
fn literal(example: &Example, position: usize, ty: &Type) -> Option<Value<'static>> {
    let resolved = example.call.contract().constant(position);
    example.literals.get(position).into_iter().chain(resolved).find_map(|value| value.clone().cast(ty).ok())
}

/// Whether a result grows with a number, as that of `repeat(text, times)` does. The greatest long would then exhaust
/// memory, which ends the process.
pub(super) fn grows_with_a_number(subject: &Subject, rng: &mut Rng) -> bool {
    const PROBE: i64 = 5000;
    let types: Vec<&Type> = subject.types().collect();
    let grows = |position: usize| {
        let Ok(probe) = Value::from(PROBE).cast(types[position]) else { return false };
        (0..4).any(|_| {
            let mut row: Row = types.iter().map(|ty| Generator::small(rng).value(ty)).collect();
            row[position] = probe.clone();
            let is_large = |result: &Value<'_>| weight(result) >= PROBE as usize / 20;
            subject.run_plain(&[&row]).is_ok_and(|results| results.iter().any(is_large))
        })
    };
    let output = subject.bound.output();
    let has_length = output.is_container() || matches!(output, Type::CharArray | Type::ByteArray | Type::Json);
    (has_length || subject.call.function().kind() == FunctionKind::Table) && (0..types.len()).any(grows)
}
