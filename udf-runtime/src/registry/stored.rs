//! The forms of an aggregate that store its state, and that merge stored states.

use std::sync::Arc;

use udf_schema::{Field, Signature, Type};

use super::{FuncSpec, Function, FunctionKind, Overload, Properties, same_signature};
use crate::adapters::{Header, Merging, Storing, wrapped};
use crate::contract::{Completed, Contract, Kernel};
use crate::error::{Error, Result, guard};
use crate::types::{closed, is_complete};
use crate::value::Value;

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

impl Overload {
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

impl Function {
    /// `_state`, `_merge` and `_merge_state`, if it has a storable overload.
    pub(super) fn stored_forms(&self) -> Vec<Function> {
        let (stored, name) = (Stored::of(self), self.name());
        if stored.overloads.is_empty() {
            return Vec::new();
        }
        let form = |suffix: &str, overloads: Vec<Overload>, docs: String| {
            self.derive(&format!("{name}_{suffix}"), overloads.into_iter().map(|overload| overload.with_docs(&docs)))
        };
        let storing = stored.overloads.iter().map(|overload| overload.storing(self)).collect();
        let merging = stored.merging(vec![Type::ByteArray], |_| Ok(None)).with_output(Type::ByteArray);
        vec![
            form("state", storing, format!("The state of `{name}` as bytes, to store and merge later.")),
            form("merge", stored.finishing(), format!("The result of `{name}` over stored states.")),
            form("merge_state", vec![merging], format!("Stored states of `{name}`, merged into one.")),
        ]
    }
}
