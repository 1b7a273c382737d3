//! A function's overloads, as Python parameter lists.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use udf_runtime::{Function, Overload, Type};

use super::flavour::Flavour;
use super::names::Scope;

/// One list of parameters. Overloads that differ only in types share one.
pub struct Form(Vec<Parameter>);

struct Parameter {
    name: String,
    role: Role,
    /// The members of its annotation.
    types: BTreeSet<&'static str>,
    may_be_omitted: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Row,
    Rest,
    Constant,
}

/// Those with the most constants come first, so that text in a place that may be a constant is not a column's name.
pub fn forms(function: &Function) -> Vec<Form> {
    let declared = function.overloads().iter().filter(|overload| !overload.is_shortened());
    let mut all: Vec<Form> = declared.map(Form::of).collect();
    all.sort_by_key(|form| Reverse((form.with_role(Role::Constant).count(), form.0.len())));
    let mut forms: Vec<Form> = Vec::new();
    for form in all {
        match forms.iter_mut().find(|longer| longer.covers(&form)) {
            Some(longer) => longer.absorb(form),
            None => forms.push(form),
        }
    }
    forms
}

impl Form {
    fn of(overload: &Overload) -> Self {
        let signature = overload.signature();
        let fixed = signature.fixed().len();
        let mut scope = Scope::default();
        let parameter = |(position, ty): (usize, &Type)| {
            let role = match position {
                _ if position == fixed => Role::Rest,
                _ if position >= fixed - overload.constant_count() => Role::Constant,
                _ => Role::Row,
            };
            let name =
                overload.parameter_name(position).filter(|name| name.contains(|c: char| c.is_ascii_alphanumeric()));
            let name = scope.nearest(&name.map_or_else(|| format!("arg{}", position + 1), str::to_owned));
            let also = (role == Role::Constant && !overload.is_strict(position)).then_some("None");
            // Python allows a default only if each later parameter has one.
            let may_be_omitted = position < fixed && (position..fixed).all(|later| overload.default(later).is_some());
            Parameter { name, role, types: also.into_iter().chain([annotation(ty)]).collect(), may_be_omitted }
        };
        Self(signature.fixed().iter().chain(signature.rest()).enumerate().map(parameter).collect())
    }

    /// Whether `other` is this form, but for parameters at the end that have defaults or may be null.
    fn covers(&self, other: &Form) -> bool {
        self.0.split_at_checked(other.0.len()).is_some_and(|(shared, more)| {
            shared.iter().zip(&other.0).all(|(a, b)| (&a.name, a.role) == (&b.name, b.role))
                && more.iter().all(|parameter| {
                    parameter.may_be_omitted || (parameter.role == Role::Constant && parameter.types.contains("None"))
                })
        })
    }

    fn absorb(&mut self, other: Form) {
        self.0[other.0.len()..].iter_mut().for_each(|parameter| parameter.may_be_omitted = true);
        self.0.iter_mut().zip(other.0).for_each(|(ours, theirs)| {
            ours.types.extend(theirs.types);
            ours.may_be_omitted |= theirs.may_be_omitted;
        });
    }

    fn with_role(&self, role: Role) -> impl Iterator<Item = &Parameter> {
        self.0.iter().filter(move |parameter| parameter.role == role)
    }

    /// As they follow `def name` in a flavour, or without annotations, `lambda`.
    pub fn parameters(&self, flavour: Option<Flavour>) -> String {
        let parameter = |parameter: &Parameter| {
            let mut text = parameter.starred();
            if let Some(flavour) = flavour {
                let mut types: Vec<&str> = parameter.types.iter().copied().collect();
                types.sort_by_key(|ty| *ty == "None");
                types.splice(..0, (parameter.role != Role::Constant).then(|| flavour.column()));
                text += &format!(": {}", types.join(" | "));
            }
            if parameter.may_be_omitted {
                text += if flavour.is_some() { " = _forms.OMITTED" } else { "=_forms.OMITTED" };
            }
            text
        };
        self.0.iter().map(parameter).collect::<Vec<_>>().join(", ")
    }

    /// A list of all the arguments.
    pub fn all_arguments(&self) -> String {
        format!("[{}]", self.0.iter().map(Parameter::starred).collect::<Vec<_>>().join(", "))
    }

    /// A list of the row arguments, and one of the constants.
    pub fn arguments(&self) -> String {
        let (constants, rows): (Vec<_>, Vec<_>) = self.0.iter().partition(|parameter| parameter.role == Role::Constant);
        let list =
            |parameters: Vec<&Parameter>| parameters.into_iter().map(Parameter::starred).collect::<Vec<_>>().join(", ");
        format!("[{}], [{}]", list(rows), list(constants))
    }
}

impl Parameter {
    fn starred(&self) -> String {
        format!("{}{}", if self.role == Role::Rest { "*" } else { "" }, self.name)
    }
}

/// The alias in `_types.py` for the Python values that fit a type.
fn annotation(ty: &Type) -> &'static str {
    use Type::*;
    match ty {
        Boolean => "_t.Boolean",
        TinyInt | SmallInt | Int | Long | UTinyInt | USmallInt | UInt | ULong | BigInteger => "_t.Integer",
        Float | Double | BigDecimal(_) => "_t.Number",
        CharArray | Json | Enum(_) => "_t.Text",
        Uuid => "_t.Uuid",
        KeyedMap(..) => "_t.KeyedMap",
        ByteArray => "_t.Bytes",
        Date | DateTime(_) => "_t.Date",
        Time(_) => "_t.Time",
        Duration(_) | Interval => "_t.Duration",
        Tuple(_) => "_t.Tuple",
        Bag(_) | Vector(..) => "_t.Bag",
        Map(_) => "_t.Map",
        _ => "_t.Anything",
    }
}
