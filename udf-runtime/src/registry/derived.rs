//! The overloads and functions that follow from an author's: calls that leave out defaults, `_by`, and stored states.

use std::sync::Arc;

use arrow_schema::SortOptions;
use udf_schema::{Field, Signature, Type};

use super::{FuncSpec, Function, FunctionKind, Overload, Properties, same_signature};
use crate::adapters::{Defaults, Header, Merging, Sorted, Storing, wrapped};
use crate::contract::{Completed, Contract, Kernel};
use crate::error::{Error, Result, guard};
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

    fn unstorable(&self) -> Properties {
        Properties { is_storable: false, ..self.properties().clone() }
    }

    /// Gives its stored state in place of its result.
    fn storing(&self, function: &Function) -> Self {
        let (inner, planned, function) = (self.clone(), self.clone(), Stored::of(function));
        let factory = move |contract: &Contract| {
            let completed = (inner.factory)(&Contract { name: function.name.clone(), ..contract.clone() })?;
            let Kernel::Aggregate(_, partial) = &completed.kernel else { return Ok(completed) };
            let header = Header {
                function: function.dotted.clone(),
                signature: inner.signature().clone(),
                supplied: supplied(&inner),
                arguments: contract.arguments.clone(),
                constants: contract.constants[contract.row_arguments..].iter().flatten().cloned().collect(),
                partial: closed(&partial.to_field().ty),
            };
            let output = contract.named(Type::ByteArray.into());
            Ok(Completed { output, ..wrapped(completed, Storing::new(&header)?) })
        };
        let mut storing = self.clone().with_properties(self.unstorable()).with_output(Type::ByteArray);
        // So that a host which cannot see the constants of a group of no rows gives null, which merging passes over.
        storing.is_optional = true;
        storing
            .with_factory(factory)
            .with_planner(move |contract| (Some(Type::ByteArray.into()), planned.plan(contract).1))
    }

    /// The type of every call's result, if there is one.
    fn only_result(&self) -> Option<Type> {
        let types = self.signature().fixed();
        let planned = || {
            let row_arguments = types.len() - self.constant_count();
            let (name, constants, supplied) =
                (String::new(), vec![None; types.len()], self.spec().arguments().to_vec());
            let contract = Contract { name, arguments: types.to_vec(), constants, row_arguments, supplied };
            (self.signature().rest().is_none() && types.iter().all(is_complete)).then(|| self.plan(&contract).0)?
        };
        self.output()
            .map(|output| output.to_field())
            .filter(|field| is_complete(&field.ty))
            .or_else(planned)
            .map(|field| field.ty)
    }
}

fn supplied(overload: &Overload) -> String {
    FuncSpec::new("", overload.spec().arguments().to_vec()).to_string()
}

/// What the stored states of a function are bound with.
struct Stored {
    name: String,
    dotted: String,
    overloads: Vec<Overload>,
}

impl Stored {
    fn of(function: &Function) -> Arc<Self> {
        let overloads = function.declared().filter(|overload| overload.properties().is_storable).cloned().collect();
        Arc::new(Self { name: function.name().to_owned(), dotted: function.to_string().to_lowercase(), overloads })
    }

    fn bind(&self, header: &Header) -> Result<(Completed, String), Error> {
        if header.function != self.dotted {
            return Err(Error::bad_row(format!("the state is of {}, not of {}", header.function, self.dotted)));
        }
        let is_its = |overload: &&Overload| {
            same_signature(overload.signature(), &header.signature)
                && overload.signature().takes(header.arguments.len())
                && overload.constant_count() == header.constants.len()
                && supplied(overload) == header.supplied
        };
        let gone = || Error::bad_row(format!("the state is of {header}, and this library has no such overload"));
        let overload = self.overloads.iter().find(is_its).ok_or_else(gone)?;
        let row_arguments = header.row_types().len();
        let contract = Contract {
            name: self.name.clone(),
            arguments: header.arguments.clone(),
            constants: std::iter::repeat_n(None, row_arguments)
                .chain(header.constants.iter().cloned().map(Some))
                .collect(),
            row_arguments,
            supplied: overload.spec().arguments().to_vec(),
        };
        Ok((guard(|| (overload.factory)(&contract))?, overload.spec().to_string()))
    }

    /// Takes stored states, and the constants of `signature` after them. `result` gives the type that a call asks for.
    fn merging(
        self: &Arc<Self>,
        signature: Vec<Type>,
        result: impl Fn(&Contract) -> Result<Option<Type>> + Send + Sync + 'static,
    ) -> Overload {
        let (stored, constants) = (self.clone(), signature.len() - 1);
        let factory = move |contract: &Contract| {
            let (stored, result) = (stored.clone(), result(contract)?);
            let output = result.clone().unwrap_or(Type::ByteArray);
            let kernel = Merging::new(Arc::new(move |header| stored.bind(header)), result);
            Ok(contract.aggregate(Field::named("state", Type::ByteArray), output, kernel).generated())
        };
        let any = |holds: fn(&Overload) -> bool| self.overloads.iter().any(holds);
        let properties = Properties {
            is_ordered: any(|overload| overload.properties().is_ordered),
            is_secret: any(|overload| overload.properties().is_secret),
            is_innocuous: !any(|overload| !overload.properties().is_innocuous),
            ..self.overloads[0].unstorable()
        };
        let mut merging = Overload::new(FunctionKind::Aggregate, Signature::new(signature, None), factory)
            .with_strict([true; 2])
            .with_parameter_names(["state", "result_type"])
            .with_constants(constants)
            .with_spec(FuncSpec::new(self.overloads[0].spec().implementation(), Vec::new()))
            .with_partial(Field::named("state", Type::ByteArray))
            .with_volatile(any(Overload::is_volatile))
            .with_exact(true)
            .with_properties(properties);
        merging.is_optional = true;
        merging
    }

    /// The overloads of `_merge`. Bytes have no type, so a call names that of the result if calls differ in it.
    fn finishing(self: &Arc<Self>) -> Vec<Overload> {
        let first = self.overloads[0].only_result();
        if let Some(only) =
            first.filter(|ty| self.overloads.iter().all(|other| other.only_result().as_ref() == Some(ty)))
        {
            let output = only.clone();
            return vec![self.merging(vec![Type::ByteArray], move |_| Ok(Some(only.clone()))).with_output(output)];
        }
        let example = self.overloads.iter().find_map(Overload::only_result).unwrap_or(Type::Double);
        let advice = format!(
            "its result's type depends on the state, so name it, as in {}_merge(state, '{example}')",
            self.name
        );
        let named = |contract: &Contract| {
            let text = contract.constant(1).and_then(Value::as_str).ok_or("the result's type cannot be null")?;
            Ok(Some(closed(&text.parse::<Type>()?)))
        };
        vec![
            self.merging(vec![Type::ByteArray], move |_| Err(advice.as_str().into())),
            self.merging(vec![Type::ByteArray, Type::CharArray], named),
        ]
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
        let (stored, name, mut forms) = (Stored::of(self), self.name(), Vec::new());
        let form = |suffix: &str, overloads: Vec<Overload>, docs: String| {
            self.derive(&format!("{name}_{suffix}"), overloads.into_iter().map(|overload| overload.with_docs(&docs)))
        };
        if !stored.overloads.is_empty() {
            let storing = stored.overloads.iter().map(|overload| overload.storing(self)).collect();
            let merging = stored.merging(vec![Type::ByteArray], |_| Ok(None)).with_output(Type::ByteArray);
            forms.extend([
                form("state", storing, format!("The state of `{name}` as bytes, to store and merge later.")),
                form("merge", stored.finishing(), format!("The result of `{name}` over stored states.")),
                form("merge_state", vec![merging], format!("Stored states of `{name}`, merged into one.")),
            ]);
        }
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
