//! The source of the wheel's `__init__.py`: a typed Python function for each of the library's.

use udf_runtime::{Function, FunctionKind, HostNames, Overload, Registry};

use super::form::{Form, forms};
use super::names::{Scope, docstring, is_plain, string};

/// What `python/__init__.py` defines without a leading `_`.
const OWN_NAMES: [&str; 2] = ["annotations", "register"];

pub struct Module {
    pub source: String,
    /// Each function that Python cannot call by its own name, and what it is called there.
    pub renamed: Vec<(String, String)>,
}

pub fn generate(library: &str, registry: &Registry) -> Module {
    let about =
        format!("The functions of {library}, as Polars expressions.\n\n`register` loads them into a SQL engine.");
    // The engine chooses among overloads by column types, which a type checker cannot see.
    let mut source = docstring(&about, "") + "\n# mypy: disable-error-code=\"overload-cannot-match\"\n\n";
    source += include_str!("../python/__init__.py");
    let mut scope = Scope::default();
    for name in OWN_NAMES {
        scope.claim(name);
    }
    let functions = registry.host_names(|_| false);
    // Names that need no change go first, so that no changed one takes their place.
    let plain: Vec<Vec<String>> =
        functions.iter().map(|host| spellings(host).into_iter().filter(|name| scope.claim(name)).collect()).collect();
    let (mut public, mut renamed, mut aggregates) = (vec![string("register")], Vec::new(), Vec::new());
    for (host, mut names) in functions.iter().zip(plain) {
        let own = spellings(host).remove(0);
        let is_renamed = names.first() != Some(&own);
        if is_renamed {
            names.insert(0, scope.nearest(&own));
        }
        source += &definition(&names[0], &host.function, false);
        aggregates
            .extend((host.function.kind() == FunctionKind::Aggregate).then(|| (names[0].clone(), &host.function)));
        if is_renamed && !own.starts_with('_') && !is_plain(&own) {
            source += &format!("\n\n_NAMES[{}] = {}\n", string(&own), names[0]);
        }
        if is_renamed && !host.function.is_try() {
            renamed.push((own, names[0].clone()));
        }
        if names.len() > 1 {
            source += &format!("\n\n{} = {}\n", names[1..].join(" = "), names[0]);
        }
        public.extend(names.iter().map(|name| string(name)));
    }
    // Polars has no running frame. These go last, so that they give way to the author's own names.
    for (name, function) in aggregates {
        let name = format!("cum_{name}");
        if scope.claim(&name) {
            source += &definition(&name, function, true);
            public.push(string(&name));
        }
    }
    source += &format!("\n__all__ = [\n    {},\n]\n", public.join(",\n    "));
    Module { source, renamed }
}

/// The names that reach a function. The first is its own, in its author's letter case, unless another has that too.
fn spellings(host: &HostNames) -> Vec<String> {
    let own = format!("{}{}", if host.function.is_try() { "try_" } else { "" }, host.function.name());
    let is_reached = host.names.contains(&own.to_lowercase());
    is_reached.then_some(own).into_iter().chain(host.names.iter().cloned()).collect()
}

fn definition(name: &str, function: &Function, is_running: bool) -> String {
    let flags = [
        ("aggregate", function.kind() == FunctionKind::Aggregate),
        ("volatile", function.is_volatile()),
        ("is_try", function.is_try()),
        ("running", is_running),
    ];
    let flags: String = flags.iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| format!(", {flag}=True")).collect();
    let call = |form: &Form| format!("_polars.call({}, {}{flags})", string(&function.to_string()), form.arguments());
    let head = |form: &Form| format!("def {name}({}) -> _t.Expr:\n", form.parameters(true));
    let docs = docstring(&help(function, is_running), "    ");
    let candidates: Vec<String> = function.overloads().iter().map(|overload| string(&types(overload))).collect();
    let table = format!("{}, [{}]", string(&function.to_string()), candidates.join(", "));
    match forms(function).as_slice() {
        [only] => format!("\n\n@_polars.only_form({table})\n{}{docs}    return {}\n", head(only), call(only)),
        several => {
            let overloads: String =
                several.iter().map(|form| format!("\n\n@_typing.overload\n{}{docs}", head(form))).collect();
            let lambda = |form: &Form| format!("        lambda {}: {},\n", form.parameters(false), call(form));
            format!(
                "{overloads}\n\ndef {name}(*args: _t.Anything, **kwargs: _t.Anything) -> _t.Expr:\n{docs}    \
                 return _polars.first_fit(\n        {table},\n        args,\n        kwargs,\n{}    )\n",
                several.iter().map(lambda).collect::<String>()
            )
        }
    }
}

/// The doc comment, then each overload's types.
fn help(function: &Function, is_running: bool) -> String {
    let note = match function.kind() {
        FunctionKind::Scalar if function.is_try() => "A row that fails gives null.",
        FunctionKind::Scalar => "",
        FunctionKind::Aggregate if is_running => "The aggregate's result after each row, in the frame's order.",
        FunctionKind::Aggregate if function.is_ordered() => "An aggregate that takes its rows in the frame's order.",
        FunctionKind::Aggregate => "An aggregate.",
        FunctionKind::Table => "A table function: each row gives a list, to `explode`.",
    };
    let overload = |overload: &Overload| {
        let output = overload.output().map_or_else(String::new, |output| format!(" -> {}", output.to_field().ty));
        let default = |position: usize| {
            Some(format!("; {} is {} by default", overload.parameter_name(position)?, overload.default(position)?))
        };
        let defaults: String = (0..overload.signature().fixed().len()).filter_map(default).collect();
        format!("{function}({}){output}{defaults}", types(overload))
    };
    let overloads = function
        .overloads()
        .iter()
        .filter(|overload| !overload.is_shortened())
        .map(overload)
        .collect::<Vec<_>>()
        .join("\n");
    [&function.help(), note, &overloads].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn types(overload: &Overload) -> String {
    let signature = overload.signature();
    let rest = signature.rest().map(|ty| format!("{ty}..."));
    signature.fixed().iter().map(ToString::to_string).chain(rest).collect::<Vec<_>>().join(", ")
}
