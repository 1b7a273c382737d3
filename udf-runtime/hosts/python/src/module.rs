//! The source of the wheel's public modules: a typed Python function in each for each of the library's.

use udf_runtime::{Function, FunctionKind, HostNames, Overload, Registry};

use super::catalog;
use super::flavour::Flavour;
use super::form::{Form, forms};
use super::names::{Scope, docstring, is_plain, string};

/// What the package has always defined without a leading `_`. Later names give way to the author's.
const OWN_NAMES: [&str; 2] = ["annotations", "register"];

const REGISTER: &str = r#"

def register(target: _t.Engine, /, *, types: _t.Signatures | None = None) -> None:
    """Makes this library's functions callable in SQL.

    `target` is a DuckDB connection, a connection of `sqlite3` or `apsw`, a Spark session, a DataFusion context, or an
    Ibis backend over one of those. For DataFusion, `types` has the pyarrow types of the functions that take several.
    """
    _engines.register(target, types)
"#;

pub struct Modules {
    /// By file name.
    pub files: Vec<(String, String)>,
    /// Each submodule's usual name, and the one that it has.
    pub submodules: Vec<(&'static str, String)>,
    /// Each name that Python cannot use as it is, and the one in its place.
    pub renamed: Vec<(String, String)>,
}

/// A function as the modules have it.
struct Named<'a> {
    function: &'a Function,
    /// The first is defined, and the others stand for it.
    names: Vec<String>,
    /// Its own name, if only `getattr` can reach that.
    odd_name: Option<String>,
    is_running: bool,
}

pub fn generate(library: &str, version: &str, registry: &Registry) -> Modules {
    let (mut scope, hosts) = (Scope::default(), registry.host_names(|_| false));
    let (functions, mut renamed) = name_all(&hosts, &mut scope);
    let mut later = |usual: &'static str| {
        let name = scope.nearest(usual);
        renamed.extend((name != usual).then(|| (format!("the wheel's own {usual}"), name.clone())));
        (usual, name)
    };
    let (submodules, (_, list)) = (Flavour::SUBMODULES.map(|(_, usual)| later(usual)), later("functions"));

    let [(_, eager), (_, spark), (_, ibis)] = &submodules;
    let more = format!(
        "\n\n`{eager}` computes them at once, `{spark}` and `{ibis}` make those libraries' expressions, and\n\
         `register` loads them into a SQL engine. `{list}()` lists them."
    );
    // `__all__` leaves these out, since `spark` is a session in most programs that would import it.
    let mut own = "from . import _catalog, _engines\n".to_owned();
    own.extend(submodules.iter().map(|(_, name)| format!("from . import {name} as {name}\n")));
    own += &format!("\n__version__ = {}\n{list} = _catalog.functions\n{REGISTER}", string(version));
    let mut files = vec![("__init__.py".to_owned(), source(library, Flavour::Polars, &functions, (&more, &own)))];
    for ((flavour, _), (_, name)) in Flavour::SUBMODULES.iter().zip(&submodules) {
        files.push((format!("{name}.py"), source(library, *flavour, &functions, ("", ""))));
    }
    let entry = |named: &Named<'_>| {
        (named.function.to_string(), catalog::entry(named.function, &named.names[0], overloads(named.function)))
    };
    let entries = functions.iter().filter(|named| !named.is_running).map(entry).collect();
    files.push(("functions.json".to_owned(), serde_json::Value::Object(entries).to_string()));
    Modules { files, submodules: submodules.into(), renamed }
}

fn name_all<'a>(hosts: &'a [HostNames], scope: &mut Scope) -> (Vec<Named<'a>>, Vec<(String, String)>) {
    for name in OWN_NAMES {
        scope.claim(name);
    }
    // Names that need no change go first, so that no changed one takes their place.
    let plain: Vec<Vec<String>> =
        hosts.iter().map(|host| spellings(host).into_iter().filter(|name| scope.claim(name)).collect()).collect();
    let (mut all, mut renamed) = (Vec::new(), Vec::new());
    for (host, mut names) in hosts.iter().zip(plain) {
        let own = spellings(host).remove(0);
        let is_renamed = names.first() != Some(&own);
        if is_renamed {
            names.insert(0, scope.nearest(&own));
            renamed.extend((!host.function.is_try()).then(|| (format!("{own:?}"), names[0].clone())));
        }
        let odd_name = Some(own).filter(|own| is_renamed && !own.starts_with('_') && !is_plain(own));
        all.push(Named { function: &host.function, names, odd_name, is_running: false });
    }
    // These go last, so that they give way to the author's own names.
    let running = |named: &Named<'a>| {
        let name = format!("cum_{}", named.names[0]);
        let is_free = named.function.kind() == FunctionKind::Aggregate && scope.claim(&name);
        is_free.then(|| Named { function: named.function, names: vec![name], odd_name: None, is_running: true })
    };
    let running: Vec<_> = all.iter().filter_map(running).collect();
    all.extend(running);
    (all, renamed)
}

/// `more` follows its help's first line, and `own` its imports.
fn source(library: &str, flavour: Flavour, functions: &[Named<'_>], (more, own): (&str, &str)) -> String {
    let mut source = docstring(&format!("The functions of {library}, {}.{more}", flavour.about()), "");
    // The engine chooses among overloads by column types, which a type checker cannot see.
    source += &format!(
        "\n# mypy: disable-error-code=\"overload-cannot-match\"\n\n\
         from __future__ import annotations\n\nimport typing as _typing\n\nfrom . import {}, _forms\n\n\
         if _typing.TYPE_CHECKING:\n    from . import _types as _t\n\n\
         # Takes the names that a `def` cannot have.\n_NAMES = globals()\n\n{own}",
        flavour.helper()
    );
    let mut public = Vec::from_iter((flavour == Flavour::Polars).then(|| string("register")));
    for named in functions.iter().filter(|named| !named.is_running || flavour.has_running_forms()) {
        let Named { names, odd_name, .. } = named;
        source += &definition(flavour, named);
        source.extend(odd_name.iter().map(|odd| format!("\n\n_NAMES[{}] = {}\n", string(odd), names[0])));
        if names.len() > 1 {
            source += &format!("\n\n{} = {}\n", names[1..].join(" = "), names[0]);
        }
        public.extend(names.iter().map(|name| string(name)));
    }
    source + &format!("\n__all__ = [\n    {},\n]\n", public.join(",\n    "))
}

/// The names that reach a function. The first is its own, in its author's letter case, unless another has that too.
fn spellings(host: &HostNames) -> Vec<String> {
    let own = format!("{}{}", if host.function.is_try() { "try_" } else { "" }, host.function.name());
    let is_reached = host.names.contains(&own.to_lowercase());
    is_reached.then_some(own).into_iter().chain(host.names.iter().cloned()).collect()
}

fn definition(flavour: Flavour, &Named { function, ref names, is_running, .. }: &Named<'_>) -> String {
    let (name, result) = (&names[0], flavour.result());
    let call = |form: Option<&Form>| flavour.call(function, form, is_running);
    let head = |form: &Form| format!("def {name}({}) -> {result}:\n", form.parameters(Some(flavour)));
    let docs = docstring(&help(function, is_running), "    ");
    let candidates: Vec<String> = function.overloads().iter().map(|overload| string(&types(overload))).collect();
    let table = format!("{}, [{}]", string(&function.to_string()), candidates.join(", "));
    // Looking at a signature takes several times as long as an eager call.
    let is_eager = flavour == Flavour::Eager;
    match forms(function).as_slice() {
        [only] => {
            let check = if is_eager { String::new() } else { format!("@_forms.only_form({table})\n") };
            format!("\n\n{check}{}{docs}    return {}\n", head(only), call(Some(only)))
        }
        several => {
            let overloads: String =
                several.iter().map(|form| format!("\n\n@_typing.overload\n{}{docs}", head(form))).collect();
            let lambda = |form: &Form| format!("        lambda {}: {},\n", form.parameters(None), call(Some(form)));
            let by_position =
                if is_eager { format!("    if not kwargs:\n        return {}\n", call(None)) } else { String::new() };
            format!(
                "{overloads}\n\ndef {name}(*args: _t.Anything, **kwargs: _t.Anything) -> {result}:\n{docs}{by_position}    \
                 return _forms.first_fit(\n        {table},\n        args,\n        kwargs,\n{}    )\n",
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
        FunctionKind::Aggregate if is_running => "The aggregate's result after each row, in the rows' order.",
        FunctionKind::Aggregate if function.is_ordered() => "An aggregate that takes its rows in order.",
        FunctionKind::Aggregate => "An aggregate.",
        FunctionKind::Table => "A table function: each row gives a list of rows.",
    };
    let overloads = overloads(function).join("\n");
    [&function.help(), note, &overloads].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn overloads(function: &Function) -> Vec<String> {
    let overload = |overload: &Overload| {
        let output = overload.output().map_or_else(String::new, |output| format!(" -> {}", output.to_field().ty));
        let default = |position: usize| {
            Some(format!("; {} is {} by default", overload.parameter_name(position)?, overload.default(position)?))
        };
        let defaults: String = (0..overload.signature().fixed().len()).filter_map(default).collect();
        format!("{function}({}){output}{defaults}", types(overload))
    };
    function.overloads().iter().filter(|overload| !overload.is_shortened()).map(overload).collect()
}

fn types(overload: &Overload) -> String {
    let signature = overload.signature();
    let rest = signature.rest().map(|ty| format!("{ty}..."));
    signature.fixed().iter().map(ToString::to_string).chain(rest).collect::<Vec<_>>().join(", ")
}
