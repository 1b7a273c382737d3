//! A library's reference page.

use udf_runtime::{Function, FunctionKind, Registry};

use super::{Summary, functions};

pub fn render(registry: &Registry) -> String {
    let mut page = String::new();
    let mut namespace = None;
    for function in functions(registry) {
        if namespace.replace(function.namespace()) != Some(function.namespace()) {
            page += &format!("# {}\n\n", code(function.namespace()));
        }
        page += &section(function);
    }
    page
}

fn section(function: &Function) -> String {
    let kind = match function.kind() {
        FunctionKind::Scalar => "Scalar function",
        FunctionKind::Aggregate => "Aggregate",
        FunctionKind::Table => "Table function",
    };
    let mut text = format!("## {}\n\n{kind}, also {}.\n\n", code(function.name()), code(&function.qualified_name()));
    if !function.help().is_empty() {
        text += &format!("{}\n\n", help(&function.help()));
    }
    let mut headings = vec!["arguments", "output"];
    headings.extend((function.kind() == FunctionKind::Aggregate).then_some("partial"));
    headings.extend(["implementation", "notes"]);
    text += &format!("| {} |\n|{}\n", headings.join(" | "), "---|".repeat(headings.len()));
    for row in Summary::all(function) {
        let cells = [Some(row.arguments), Some(row.output), row.partial, Some(row.implementation)];
        let cells: Vec<String> = cells.iter().flatten().map(|cell| code(cell).replace('|', "\\|")).collect();
        text += &format!("| {} | {} |\n", cells.join(" | "), row.notes);
    }
    text + "\n"
}

/// A code span that no text can break out of.
fn code(text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let padding = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", text.replace('\n', "\\n").replace('\r', "\\r"))
}

/// Help text is Markdown already. Its headings move below the function's, and it cannot open HTML or leave a code
/// block open.
fn help(docs: &str) -> String {
    let mut lines = Vec::new();
    let mut fence: Option<&str> = None;
    for line in docs.lines() {
        let trimmed = line.trim();
        let mark = trimmed.chars().next().filter(|c| matches!(c, '`' | '~'));
        let run = &trimmed[..trimmed.len() - mark.map_or(trimmed, |mark| trimmed.trim_start_matches(mark)).len()];
        lines.push(match fence {
            Some(open) => {
                fence = fence.filter(|_| !(run == trimmed && run.starts_with(open)));
                line.to_owned()
            }
            None if run.len() >= 3 && !trimmed[run.len()..].contains('`') => {
                fence = Some(run);
                line.to_owned()
            }
            None if line.starts_with('#') && line.trim_start_matches('#').starts_with(' ') => {
                format!("##{}", prose(line))
            }
            None => prose(line),
        });
    }
    lines.extend(fence.map(str::to_owned));
    lines.join("\n")
}

/// Escapes `<` outside code spans.
fn prose(line: &str) -> String {
    let parts: Vec<&str> = line.split('`').collect();
    let escaped = |(position, part): (usize, &&str)| {
        let is_code = position % 2 == 1 && position + 1 < parts.len();
        if is_code { (*part).to_owned() } else { part.replace('<', "&lt;") }
    };
    parts.iter().enumerate().map(escaped).collect::<Vec<_>>().join("`")
}
