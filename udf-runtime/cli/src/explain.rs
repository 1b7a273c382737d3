//! `udf explain`: which overload a call reaches.

use anyhow::{Context, Result, bail, ensure};
use udf_runtime::{Argument, Signature, Value};

use crate::functions::Sources;
use crate::terminal;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    sources: Sources,
    /// A function with the types or constants that it is given, such as 'concat(chararray, bytearray)'
    call: String,
}

pub fn run(options: &Options) -> Result<()> {
    let call = options.call.trim().strip_suffix(')').and_then(|call| call.split_once('('));
    let (name, list) = call.context("write the call as name(type, type), such as 'concat(chararray, bytearray)'")?;
    let argument = |(position, text): (usize, &str)| {
        argument(text.trim()).with_context(|| format!("argument {}, `{}`", position + 1, text.trim()))
    };
    let arguments: Vec<Argument> = split(list).into_iter().enumerate().map(argument).collect::<Result<_>>()?;
    let registry = options.sources.load_or_current()?;
    Ok(terminal::print(registry.function(name.trim())?.explain(&arguments)?)?)
}

/// Splits at the commas that are outside brackets and quotes.
fn split(list: &str) -> Vec<&str> {
    let (mut depth, mut is_quoted) = (0, false);
    let is_separator = |c: char| {
        match c {
            '\'' => is_quoted = !is_quoted,
            '(' | '{' | '[' if !is_quoted => depth += 1,
            ')' | '}' | ']' if !is_quoted => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0 && !is_quoted
    };
    if list.trim().is_empty() { Vec::new() } else { list.split(is_separator).collect() }
}

/// Constants get the types that `udf query` gives them.
fn argument(text: &str) -> Result<Argument> {
    if let Some(quoted) = text.strip_prefix('\'') {
        let inside = quoted.strip_suffix('\'').context("the text has no closing quote")?;
        return Ok(Value::from(inside.replace("''", "'")).into());
    }
    if text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '-' | '.')) {
        let number = text.parse().map(Value::Long).or_else(|_| text.parse().map(Value::Double));
        return Ok(number.ok().context("it is not a number")?.into());
    }
    if let Ok(truth) = text.to_lowercase().parse() {
        return Ok(Value::Boolean(truth).into());
    }
    let signature: Signature = text.parse()?;
    ensure!(signature.rest().is_none(), "a call has no `...`; write each argument");
    match signature.fixed() {
        [ty] => Ok(Argument::column(ty.clone())),
        _ => bail!("expected a type or a constant"),
    }
}
