//! The overloads and functions that follow from an author's: calls that leave out defaults, and `_by`.

use std::sync::Arc;

use arrow_schema::SortOptions;
use udf_schema::{Signature, Type};

use super::{Function, Overload, Properties};
use crate::adapters::{Defaults, Sorted, wrapped};
use crate::contract::Contract;
use crate::types::{closed, is_complete};
use crate::value::Value;

/// One parameter of an overload.
#[derive(Clone)]
struct Parameter {
    name: String,
    ty: Type,
    is_strict: bool,
    default: Option<Value<'static>>,
}

impl Overload {
    fn parameter(&self, position: usize) -> Option<Parameter> {
        Some(Parameter {
            name: self.parameter_name(position).unwrap_or_default().to_owned(),
            ty: self.signature().parameter(position)?.clone(),
            is_strict: self.is_strict(position),
            default: self.default(position).cloned(),
        })
    }

    fn fixed_parameters(&self) -> impl Iterator<Item = Parameter> {
        (0..self.signature().fixed().len()).filter_map(|position| self.parameter(position))
    }

    fn with_parameters(mut self, fixed: Vec<Parameter>, rest: Option<Parameter>) -> Self {
        let types = fixed.iter().map(|parameter| parameter.ty.clone()).collect();
        self.signature = Signature::new(types, rest.as_ref().map(|rest| rest.ty.clone()));
        let default = |(position, parameter): (usize, &Parameter)| Some((position, parameter.default.clone()?));
        self.defaults = fixed.iter().enumerate().filter_map(default).collect();
        let all = || fixed.iter().chain(&rest);
        self.with_strict(all().map(|each| each.is_strict)).with_parameter_names(all().map(|each| &each.name))
    }

    /// The overload for calls that leave out the arguments at these rising positions, if each has a default.
    pub(crate) fn without(&self, omitted: &[usize]) -> Option<Self> {
        let defaults = omitted.iter().map(|position| Some((*position, self.default(*position)?.clone())));
        let defaults: Vec<(usize, Value<'static>)> = defaults.collect::<Option<_>>()?;
        if defaults.is_empty() {
            return Some(self.clone());
        }
        let first_constant = self.signature().fixed().len() - self.constant_count();
        let of_rows = omitted[..omitted.partition_point(|position| *position < first_constant)].to_vec();
        let constants = self.constant_count() - (omitted.len() - of_rows.len());
        let (whole, types) = (Arc::new(self.clone()), self.signature().fixed().to_vec());
        let fill = Arc::new(move |contract: &Contract| {
            let mut filled = contract.clone();
            for (position, value) in &defaults {
                let is_typed = is_complete(&types[*position]) || value.is_null();
                filled.arguments.insert(*position, if is_typed { closed(&types[*position]) } else { value.ty() });
                filled.constants.insert(*position, Some(value.clone()));
                filled.row_arguments += usize::from(*position < first_constant);
            }
            filled
        });
        let planner = (whole.clone(), fill.clone());
        let factory = move |contract: &Contract| {
            let filled = fill(contract);
            let completed = (whole.factory)(&filled)?;
            Ok(if of_rows.is_empty() { completed } else { wrapped(completed, Defaults::new(&filled, &of_rows)?) })
        };
        let kept = self.fixed_parameters().enumerate().filter(|(position, _)| !omitted.contains(position));
        let mut shorter = self.clone().with_parameters(kept.map(|(_, parameter)| parameter).collect(), None);
        shorter.is_shortened = true;
        let shorter = shorter.with_constants(constants).with_factory(factory);
        Some(shorter.with_planner(move |contract| planner.0.plan(&planner.1(contract))))
    }

    /// One overload for each number of last arguments that a call may leave out.
    pub(super) fn shortened(&self) -> Vec<Self> {
        let count = self.signature().fixed().len();
        (0..count).rev().map_while(|first| self.without(&Vec::from_iter(first..count))).collect()
    }

    /// Takes keys before its arguments, and its rows in any order.
    fn sorted(&self, keys: &Arc<[SortOptions]>) -> Self {
        let is_taken = self.fixed_parameters().any(|parameter| parameter.name.eq_ignore_ascii_case("key"));
        let name = if is_taken { "order_key" } else { "key" }.to_owned();
        let key = Parameter { name, ty: Type::Any, is_strict: false, default: None };
        let fixed = std::iter::repeat_n(key, keys.len()).chain(self.fixed_parameters()).collect();
        let (count, keys, inner, planned) = (keys.len(), keys.clone(), self.clone(), self.clone());
        let unkeyed = move |contract: &Contract| Contract {
            arguments: contract.arguments[count..].to_vec(),
            constants: contract.constants[count..].to_vec(),
            row_arguments: contract.row_arguments - count,
            ..contract.clone()
        };
        self.clone()
            .with_parameters(fixed, self.parameter(self.signature().fixed().len()))
            .with_properties(Properties { is_ordered: false, lacks_merge: false, ..self.unstorable() })
            .with_partial(Sorted::partial())
            .with_factory(move |contract| {
                Sorted::complete(contract, keys.clone(), (inner.factory)(&unkeyed(contract))?)
            })
            .with_planner(move |contract| (planned.plan(&unkeyed(contract)).0, Some(Sorted::partial().into())))
    }

    pub(super) fn unstorable(&self) -> Properties {
        Properties { is_storable: false, ..self.properties().clone() }
    }
}

impl Function {
    /// The aggregate with these keys before its arguments. It takes its rows in any order, and sorts them.
    pub(crate) fn sorted(&self, name: &str, keys: &[SortOptions]) -> Function {
        let keys = Arc::from(keys);
        self.derive(name, self.declared().map(|overload| overload.sorted(&keys)))
    }

    /// The functions that the registry offers beside this one, other than a `try_` form.
    pub(super) fn derived(&self) -> Vec<Function> {
        let mut forms = self.stored_forms();
        let by_key = |ordered: &Function| {
            let rising = SortOptions { descending: false, nulls_first: false };
            let (by, docs) =
                (format!("{}_by", ordered.name()), format!("`{}`, in the order of a key.", ordered.name()));
            self.derive(
                &by,
                ordered.sorted(&by, &[rising]).declared().map(|overload| overload.clone().with_docs(&docs)),
            )
        };
        let sorted: Vec<_> = [self].into_iter().chain(&forms).filter(|form| form.is_ordered()).map(by_key).collect();
        forms.extend(sorted);
        forms
    }
}
