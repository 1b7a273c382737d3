//! `udf list`: what a library holds, for people and for programs.

pub mod json;
mod markdown;
mod table;

use udf_runtime::{Function, FunctionKind, Overload, Registry, Schema, Type, Value};

use crate::functions::Sources;
use crate::terminal;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    sources: Sources,
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For reading in a terminal
    Table,
    /// The versioned registry file
    Json,
    /// The library's reference page
    Markdown,
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let registry = options.sources.load_or_current()?;
    let text = match options.format {
        Format::Table => table::render(&registry),
        Format::Json => json::render(&registry, None),
        Format::Markdown => markdown::render(&registry),
    };
    Ok(terminal::print(text.trim_end())?)
}

/// The functions and those derived from them, by namespace and name.
fn functions(registry: &Registry) -> Vec<&Function> {
    let mut all: Vec<&Function> = registry.functions().chain(registry.derived()).collect();
    all.sort_by_cached_key(|function| (function.namespace().to_lowercase(), function.name().to_lowercase()));
    all
}

struct Parameter<'a> {
    name: Option<&'a str>,
    ty: &'a Type,
    is_strict: bool,
    is_constant: bool,
    is_variadic: bool,
    default: Option<&'a Value<'static>>,
}

fn parameters(overload: &Overload) -> impl Iterator<Item = Parameter<'_>> {
    let fixed = overload.signature().fixed();
    fixed.iter().chain(overload.signature().rest()).enumerate().map(|(position, ty)| Parameter {
        name: overload.parameter_name(position),
        ty,
        is_strict: overload.is_strict(position),
        is_constant: (fixed.len() - overload.constant_count()..fixed.len()).contains(&position),
        is_variadic: position == fixed.len(),
        default: overload.default(position),
    })
}

/// An overload as people read it.
struct Summary {
    arguments: String,
    output: String,
    implementation: String,
    /// Only an aggregate has one.
    partial: Option<String>,
    notes: String,
}

impl Summary {
    /// Without the overloads that only leave out defaults.
    fn all(function: &Function) -> Vec<Self> {
        function.overloads().iter().filter(|overload| !overload.is_shortened()).map(Self::of).collect()
    }

    fn of(overload: &Overload) -> Self {
        let argument = |parameter: Parameter| {
            let constant = if parameter.is_constant { "const " } else { "" };
            let name = parameter.name.map_or_else(String::new, |name| format!("{name}: "));
            let default = parameter.default.map_or_else(String::new, |value| format!(" = {value}"));
            format!("{constant}{name}{}{}{default}", parameter.ty, if parameter.is_variadic { "..." } else { "" })
        };
        let schema = |schema: Option<&Schema>| schema.map_or("set by the call".to_owned(), Schema::to_string);
        let takes_nulls = parameters(overload).any(|parameter| !parameter.is_strict && !parameter.is_constant);
        let properties = overload.properties();
        let flags = [
            ("takes nulls", takes_nulls),
            ("volatile", overload.is_volatile()),
            ("exact", overload.is_exact()),
            ("ordered", properties.is_ordered),
            ("storable", properties.is_storable),
            ("secret", properties.is_secret),
            ("innocuous", properties.is_innocuous),
        ];
        let limits = [
            properties.batch.map(|rows| format!("batches of {rows}")),
            properties.concurrency.map(|calls| format!("{calls} calls at once")),
        ];
        let notes = flags.into_iter().map(|(note, holds)| holds.then(|| note.to_owned())).chain(limits);
        Self {
            arguments: format!("({})", parameters(overload).map(argument).collect::<Vec<_>>().join(", ")),
            output: schema(overload.output()),
            implementation: overload.spec().to_string(),
            partial: (overload.kind() == FunctionKind::Aggregate).then(|| schema(overload.partial())),
            notes: notes.flatten().collect::<Vec<_>>().join(", "),
        }
    }
}
