//! The names that reach a function.

use std::collections::BTreeMap;

use super::{Function, FunctionKind};
use crate::error::Error;

/// The names for one function in a host, in lower case.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HostNames {
    /// The function, or its `try_` form.
    pub function: Function,
    /// The names to register, never none. The first is the one to show: `namespace_name`.
    pub names: Vec<String>,
    /// `namespace.name`, for a host that has namespaces.
    pub dotted: String,
    /// The bare name, if it was left out because the host has a function of that name.
    pub shadowed: Option<String>,
}

/// When one name could mean several functions, the least of these wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Qualified,
    Bare,
    QualifiedDerived,
    BareDerived,
}

#[derive(Clone, Debug)]
pub(super) struct Index {
    forms: Vec<Function>,
    /// The best claim to each name, and the forms that make it.
    names: BTreeMap<String, (Claim, Vec<usize>)>,
}

fn claims(function: &Function) -> Vec<(Claim, String)> {
    let (qualified, bare) = match function.is_try() || function.is_derived() {
        true => (Claim::QualifiedDerived, Claim::BareDerived),
        false => (Claim::Qualified, Claim::Bare),
    };
    let mut claims = vec![(qualified, function.qualified_name())];
    if function.is_try() {
        claims.push((qualified, format!("try_{}_{}", function.namespace(), function.name()).to_lowercase()));
    }
    claims.push((bare, function.bare_name().to_lowercase()));
    claims
}

fn dotted(function: &Function) -> String {
    function.to_string().to_lowercase()
}

impl Index {
    pub(super) fn new<'a>(functions: impl Iterator<Item = &'a Function>) -> Self {
        let forms =
            |function: &Function| [function.clone()].into_iter().chain(function.try_form()).chain(function.derived());
        let forms: Vec<Function> = functions.flat_map(forms).collect();
        let mut names: BTreeMap<String, (Claim, Vec<usize>)> = BTreeMap::new();
        for (position, form) in forms.iter().enumerate() {
            let claims = claims(form);
            for (claim, name) in [(claims[0].0, dotted(form))].into_iter().chain(claims) {
                let best = names.entry(name).or_insert((claim, Vec::new()));
                if claim < best.0 {
                    *best = (claim, Vec::new());
                }
                if claim == best.0 && !best.1.contains(&position) {
                    best.1.push(position);
                }
            }
        }
        Self { forms, names }
    }

    pub(super) fn derived(&self) -> impl Iterator<Item = &Function> {
        let is_reached = |(position, form): &(usize, &Function)| {
            form.is_derived()
                && [dotted(form), form.qualified_name()].iter().all(|name| self.names[name].1 == [*position])
        };
        self.forms.iter().enumerate().filter(is_reached).map(|(_, form)| form)
    }

    pub(super) fn find(&self, name: &str) -> Result<&Function, Error> {
        match self.names.get(&name.to_lowercase()).map(|(_, forms)| forms.as_slice()) {
            Some([only]) => Ok(&self.forms[*only]),
            Some(several) => {
                let names: Vec<String> =
                    several.iter().map(|position| self.forms[*position].qualified_name()).collect();
                Err(Error::planning(format!(
                    "several namespaces have a function `{name}`; call {}",
                    names.join(" or ")
                )))
            }
            None if name.to_lowercase().strip_prefix("try_").is_some_and(|rest| self.names.contains_key(rest)) => {
                Err(Error::planning(format!("there is no function `{name}`; only scalars have a `try_` form")))
            }
            None if let Some(advice) = self.advice_on_form(&name.to_lowercase()) => {
                Err(Error::planning(format!("there is no function `{name}`; {advice}")))
            }
            None => {
                let nearest = udf_schema::nearest(name, self.names.keys().map(String::as_str));
                let hint = nearest.map_or_else(String::new, |nearest| format!("; did you mean `{nearest}`?"));
                Err(Error::planning(format!("there is no function `{name}`{hint}")))
            }
        }
    }

    /// For the name of a derived form that an aggregate does not have.
    fn advice_on_form(&self, name: &str) -> Option<String> {
        let forms = [("_by", "ordered"), ("_merge_state", "storable"), ("_state", "storable"), ("_merge", "storable")];
        forms.into_iter().find_map(|(suffix, option)| {
            let base = &self.forms[*self.names.get(name.strip_suffix(suffix)?)?.1.first()?];
            (base.kind() == FunctionKind::Aggregate && !base.is_derived())
                .then(|| format!("{base} has that form only if it is marked `{option}`"))
        })
    }

    pub(super) fn host_names(&self, mut is_builtin: impl FnMut(&str) -> bool) -> Vec<HostNames> {
        let mut all = Vec::new();
        for (position, form) in self.forms.iter().enumerate() {
            let mut host =
                HostNames { function: form.clone(), names: Vec::new(), dotted: dotted(form), shadowed: None };
            for (claim, name) in claims(form) {
                if self.names[&name].1 != [position] || host.names.contains(&name) {
                    continue;
                }
                if matches!(claim, Claim::Bare | Claim::BareDerived) && is_builtin(&name) {
                    host.shadowed = Some(name);
                } else {
                    host.names.push(name);
                }
            }
            // A function that is really called `try_x` takes the names of the `try_` form of `x`.
            if self.names[&host.dotted].1 == [position] && !host.names.is_empty() {
                all.push(host);
            }
        }
        all
    }
}
