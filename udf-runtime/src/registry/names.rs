//! The names that reach a function.

use std::collections::BTreeMap;

use super::Function;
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
    QualifiedTry,
    BareTry,
}

#[derive(Clone, Debug)]
pub(super) struct Index {
    forms: Vec<Function>,
    /// The best claim to each name, and the forms that make it.
    names: BTreeMap<String, (Claim, Vec<usize>)>,
}

fn claims(function: &Function) -> Vec<(Claim, String)> {
    let (qualified, bare) =
        if function.is_try() { (Claim::QualifiedTry, Claim::BareTry) } else { (Claim::Qualified, Claim::Bare) };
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
        let forms: Vec<Function> =
            functions.flat_map(|function| [Some(function.clone()), function.try_form()]).flatten().collect();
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
            None => {
                let nearest = udf_schema::nearest(name, self.names.keys().map(String::as_str));
                let hint = nearest.map_or_else(String::new, |nearest| format!("; did you mean `{nearest}`?"));
                Err(Error::planning(format!("there is no function `{name}`{hint}")))
            }
        }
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
                if matches!(claim, Claim::Bare | Claim::BareTry) && is_builtin(&name) {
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
