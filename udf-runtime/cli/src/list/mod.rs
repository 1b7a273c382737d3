//! `udf list`: what a library holds, for people and for programs.

pub mod json;
mod markdown;
mod table;

use udf_runtime::{FunctionKind, Overload, Schema, Type};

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
        Format::Json => json::render(&registry),
        Format::Markdown => markdown::render(&registry),
    };
    Ok(terminal::print(text.trim_end())?)
}

struct Parameter<'a> {
    name: Option<&'a str>,
    ty: &'a Type,
    is_strict: bool,
    is_constant: bool,
    is_variadic: bool,
}

fn parameters(overload: &Overload) -> impl Iterator<Item = Parameter<'_>> {
    let fixed = overload.signature().fixed();
    fixed.iter().chain(overload.signature().rest()).enumerate().map(|(position, ty)| Parameter {
        name: overload.parameter_name(position),
        ty,
        is_strict: overload.is_strict(position),
        is_constant: (fixed.len() - overload.constant_count()..fixed.len()).contains(&position),
        is_variadic: position == fixed.len(),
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
    fn of(overload: &Overload) -> Self {
        let argument = |parameter: Parameter| {
            let constant = if parameter.is_constant { "const " } else { "" };
            let name = parameter.name.map_or_else(String::new, |name| format!("{name}: "));
            format!("{constant}{name}{}{}", parameter.ty, if parameter.is_variadic { "..." } else { "" })
        };
        let schema = |schema: Option<&Schema>| schema.map_or("set by the call".to_owned(), Schema::to_string);
        let takes_nulls = parameters(overload).any(|parameter| !parameter.is_strict && !parameter.is_constant);
        let notes =
            [("takes nulls", takes_nulls), ("volatile", overload.is_volatile()), ("exact", overload.is_exact())];
        Self {
            arguments: format!("({})", parameters(overload).map(argument).collect::<Vec<_>>().join(", ")),
            output: schema(overload.output()),
            implementation: overload.spec().to_string(),
            partial: (overload.kind() == FunctionKind::Aggregate).then(|| schema(overload.partial())),
            notes: notes.iter().filter_map(|(note, holds)| holds.then_some(*note)).collect::<Vec<_>>().join(", "),
        }
    }
}
