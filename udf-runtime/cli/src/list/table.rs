//! The listing for a terminal.

use udf_runtime::{Function, Registry};

use super::{Summary, functions};

pub fn render(registry: &Registry) -> String {
    functions(registry).into_iter().map(entry).collect::<Vec<_>>().join("\n")
}

fn entry(function: &Function) -> String {
    let mut text = format!("{function} ({})\n", function.kind());
    for line in function.help().lines() {
        text += format!("    {line}").trim_end();
        text.push('\n');
    }
    let rows = Summary::all(function);
    let width = |cell: fn(&Summary) -> &String| rows.iter().map(|row| cell(row).chars().count()).max().unwrap_or(0);
    let (arguments, output) = (width(|row| &row.arguments).min(60), width(|row| &row.output).min(60));
    for row in &rows {
        text += &format!("    {:arguments$} -> {:output$}  by {}", row.arguments, row.output, row.implementation);
        if let Some(partial) = &row.partial {
            text += &format!("; partial {partial}");
        }
        if !row.notes.is_empty() {
            text += &format!("; {}", row.notes);
        }
        text.push('\n');
    }
    text
}
