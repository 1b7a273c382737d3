//! The functions and aggregates of the catalogue, each with the statement that makes it.

use std::collections::BTreeSet;

use udf_runtime::{Function, FunctionKind, HostNames, Registry};

use super::declare::{Declaration, Volatility, declarations};
use super::parameters::Parameter;
use super::quote::{MOST_NAME_BYTES, identifier, literal};
use super::types::SqlType;

/// Stands for the shim's path in a statement. Quoted text never has an `@`.
pub(super) const SHIM: &str = "@shim@";
/// Stands for the schema of the names that have no dot.
pub(super) const HOME: &str = "@extschema@";

/// All that a library adds to a database.
#[derive(Default)]
pub(super) struct Catalogue {
    /// For aggregates' steps, and for the types of results.
    pub(super) own_schema: String,
    pub(super) schemas: BTreeSet<String>,
    pub(super) types: Vec<SqlType>,
    pub(super) routines: Vec<Routine>,
    /// Each symbol of the shim, with its role and its function.
    pub(super) exports: BTreeSet<(String, &'static str, String)>,
    pub(super) notes: Vec<String>,
}

pub(super) struct Routine {
    /// In SQL.
    pub(super) schema: String,
    pub(super) name: String,
    pub(super) parameters: Vec<String>,
    /// The types of its result or its columns.
    pub(super) results: Vec<String>,
    /// Those of its parameters and then of its columns, as the catalogue has them.
    pub(super) names: Vec<String>,
    pub(super) kind: FunctionKind,
    pub(super) defaults: usize,
    pub(super) volatility: Volatility,
    /// What follows its name in `CREATE`.
    pub(super) definition: String,
    pub(super) comment: String,
    /// The function that it calls, and what it is declared for, unless it is an aggregate's step.
    pub(super) calls: Option<(Function, Vec<Parameter>)>,
}

impl Catalogue {
    pub(super) fn of(library: &str, registry: &Registry) -> Self {
        let own_schema = format!("udf_{}", library.to_lowercase());
        let mut catalogue = Self { schemas: [own_schema.clone()].into(), own_schema, ..Self::default() };
        let (mut spelled, mut left_out) = (Vec::new(), Vec::new());
        for HostNames { function, names, dotted, .. } in registry.host_names(|_| true) {
            let (namespace, bare) = dotted.split_once('.').unwrap_or_default();
            let is_allowed = |name: &str| name.len() <= MOST_NAME_BYTES;
            let mut places = Vec::new();
            match is_allowed(namespace) && is_allowed(bare) && !namespace.starts_with("pg_") {
                true => places.push((identifier(namespace), bare)),
                false => left_out.push(dotted.clone()),
            }
            catalogue.schemas.extend(places.first().map(|_| namespace.to_owned()));
            for name in &names {
                if is_allowed(name) { places.push((HOME.to_owned(), name)) } else { left_out.push(name.clone()) }
            }
            let declared = declarations(&function);
            if declared.iter().any(|declaration| declaration.is_spelled) && !function.is_try() {
                spelled.push(dotted.clone());
            }
            for declaration in &declared {
                catalogue.add(&function, &dotted, &places, declaration);
            }
        }
        let mut note = |names: Vec<String>, why: &str| {
            catalogue.notes.extend((!names.is_empty()).then(|| format!("  {why}: {}", names.join(", "))));
        };
        note(spelled, "These may give text or jsonb, since no one declaration could have their result's type");
        note(left_out, "These names are left out, since PostgreSQL allows 63 bytes and no schema that starts with pg_");
        catalogue
    }

    fn add(&mut self, function: &Function, dotted: &str, places: &[(String, &str)], declaration: &Declaration) {
        let Declaration { parameters, result, defaults, volatility, .. } = declaration;
        result.iter().for_each(|(_, ty)| ty.collect_own(&mut self.types));
        let results: Vec<String> = result.iter().map(|(_, ty)| ty.name(&self.own_schema)).collect();
        let mut names = declaration.names.clone();
        let definition = match function.kind() {
            FunctionKind::Aggregate => {
                names.clear();
                self.aggregate(function, dotted, declaration, &results[0])
            }
            FunctionKind::Scalar => self.function(("scalar", dotted), declaration, &results[0]),
            FunctionKind::Table => {
                names.extend(result.iter().map(|(name, _)| name.clone()));
                let columns = result.iter().zip(&results).map(|((name, _), ty)| format!("{} {ty}", identifier(name)));
                self.function(
                    ("table", dotted),
                    declaration,
                    &format!("TABLE ({})", Vec::from_iter(columns).join(", ")),
                )
            }
        };
        for (schema, name) in places {
            self.routines.push(Routine {
                schema: schema.clone(),
                name: (*name).to_owned(),
                parameters: parameters.iter().map(|parameter| parameter.name()).collect(),
                results: results.clone(),
                names: if names.iter().all(String::is_empty) { Vec::new() } else { names.clone() },
                kind: function.kind(),
                defaults: *defaults,
                // The catalogue has every aggregate so, and asks its steps.
                volatility: if function.kind() == FunctionKind::Aggregate {
                    Volatility::Immutable
                } else {
                    *volatility
                },
                definition: definition.clone(),
                comment: function.help(),
                calls: Some((function.clone(), parameters.clone())),
            });
        }
    }

    fn function(&mut self, export: (&'static str, &str), declaration: &Declaration, result: &str) -> String {
        let body = self.body(export, declaration.volatility, declaration.is_strict);
        format!("({}) RETURNS {result} {body}", listed(declaration, true).join(", "))
    }

    fn body(&mut self, (role, dotted): (&'static str, &str), volatility: Volatility, is_strict: bool) -> String {
        let spell = |byte: u8| match byte {
            b'_' => "__".to_owned(),
            _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
            _ => format!("_{byte:02x}"),
        };
        let symbol = format!("udf_{role}_{}", String::from_iter(dotted.bytes().map(spell)));
        let volatility = match volatility {
            Volatility::Immutable => "IMMUTABLE PARALLEL SAFE",
            Volatility::Stable => "STABLE PARALLEL SAFE",
            // Each worker would have a counter, or a cache, of its own.
            Volatility::Volatile => "VOLATILE PARALLEL RESTRICTED",
        };
        let body = format!(
            "LANGUAGE c {volatility}{} AS {SHIM}, {}",
            if is_strict { " STRICT" } else { "" },
            literal(&symbol)
        );
        self.exports.insert((symbol, role, dotted.to_owned()));
        body
    }

    fn aggregate(&mut self, function: &Function, dotted: &str, declaration: &Declaration, result: &str) -> String {
        let is_volatile = function.is_volatile();
        let volatility = if is_volatile { Volatility::Volatile } else { Volatility::Stable };
        let mut step = |role: &'static str, parameters: Vec<String>, result: &str| {
            let (schema, name) = (identifier(&self.own_schema), step_name(dotted, role));
            let qualified = format!("{schema}.{}", identifier(&name));
            let types: Vec<String> =
                parameters.iter().map(|it| it.trim_start_matches("VARIADIC ").to_owned()).collect();
            let is_it = |other: &Routine| (&other.name, &other.parameters, &other.schema) == (&name, &types, &schema);
            if !self.routines.iter().rev().any(is_it) {
                let body = self.body((role, dotted), volatility, matches!(role, "save" | "load"));
                self.routines.push(Routine {
                    definition: format!("({}) RETURNS {result} {body}", parameters.join(", ")),
                    results: vec![result.to_owned()],
                    parameters: types,
                    kind: FunctionKind::Scalar,
                    names: Vec::new(),
                    defaults: 0,
                    comment: String::new(),
                    calls: None,
                    schema,
                    name,
                    volatility,
                });
            }
            qualified
        };
        let after_state = |parameters: Vec<String>| [vec!["internal".to_owned()], parameters].concat();
        let own = listed(declaration, false);
        let any = own.iter().map(|it| if it.starts_with("VARIADIC") { it.clone() } else { Parameter::Any.name() });
        let any = after_state(any.collect());
        let finish = step("finish", after_state(own.clone()), result);
        let mut options = vec![
            format!("SFUNC = {}, STYPE = internal, SSPACE = {STATE_BYTES}", step("step", any.clone(), "internal")),
            format!("FINALFUNC = {finish}, FINALFUNC_EXTRA"),
            format!("MSFUNC = {}, MSTYPE = internal", step("enter", any.clone(), "internal")),
            format!("MINVFUNC = {}, MFINALFUNC = {finish}, MFINALFUNC_EXTRA", step("leave", any, "internal")),
            format!("PARALLEL = {}", if is_volatile { "RESTRICTED" } else { "SAFE" }),
        ];
        // Workers get their rows in no order.
        if !function.is_ordered() && !is_volatile {
            let types = |names: &[&str]| names.iter().map(|name| (*name).to_owned()).collect();
            options.push(format!("COMBINEFUNC = {}", step("combine", types(&["internal"; 2]), "internal")));
            options.push(format!("SERIALFUNC = {}", step("save", types(&["internal"]), "bytea")));
            options.push(format!("DESERIALFUNC = {}", step("load", types(&["bytea", "internal"]), "internal")));
        }
        format!(
            "({}) (\n    {})",
            if own.is_empty() { "*".to_owned() } else { own.join(", ") },
            options.join(",\n    ")
        )
    }
}

/// A guess for the planner, which would otherwise take a state for 8 kB and shun hashing.
const STATE_BYTES: usize = 128;

fn step_name(dotted: &str, role: &str) -> String {
    let name = format!("{dotted} {role}");
    if name.len() <= MOST_NAME_BYTES { name } else { format!("{} {role}", super::types::digest(dotted)) }
}

fn listed(declaration: &Declaration, has_names: bool) -> Vec<String> {
    let count = declaration.parameters.len();
    let each = |(position, (parameter, name)): (usize, (&Parameter, &String))| {
        let mode = if declaration.is_variadic && position + 1 == count { "VARIADIC " } else { "" };
        let name = if name.is_empty() || !has_names { String::new() } else { identifier(name) + " " };
        // The function knows its own defaults, so this only says that the argument was left out.
        let default = if position + declaration.defaults >= count { " DEFAULT ''::void" } else { "" };
        format!("{mode}{name}{}{default}", parameter.name())
    };
    declaration.parameters.iter().zip(&declaration.names).enumerate().map(each).collect()
}
