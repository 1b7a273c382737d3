//! The columns of a table function, which SQLite wants before it has seen any call.

use udf_runtime::host::is_closed;
use udf_runtime::{Argument, Field, Function, Overload, Type};

/// SQLite checks any further argument itself, against the column, and would lose the rows of a null.
pub(super) const MOST_ARGUMENTS: usize = 16;

/// Those of all the overloads, each name once, and then a hidden one for each argument.
pub(super) struct Columns {
    names: Vec<String>,
    /// The column for whole rows whose fields are known only at a call.
    whole: Option<usize>,
}

/// Where a column's value is in a row.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Whole,
    Field(usize),
    /// It belongs to another overload.
    Absent,
}

impl Columns {
    pub(super) fn new(function: &Function) -> Self {
        let mut columns = Self { names: Vec::new(), whole: None };
        for overload in function.overloads() {
            match stated_output(function, overload) {
                Some(output) => names(&output, function).into_iter().for_each(|name| _ = columns.add(name)),
                None => columns.whole = Some(columns.add(function.name().to_owned())),
            }
        }
        columns
    }

    fn add(&mut self, name: String) -> usize {
        self.position(&name).unwrap_or_else(|| {
            self.names.push(name);
            self.names.len() - 1
        })
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known.eq_ignore_ascii_case(name))
    }

    pub(super) fn visible(&self) -> usize {
        self.names.len()
    }

    pub(super) fn declaration(&self) -> String {
        let visible = self.names.iter().map(|name| format!("\"{}\"", name.replace('"', "\"\"")));
        let hidden = (1..=MOST_ARGUMENTS).map(|position| format!("\"(argument {position})\" HIDDEN"));
        format!("CREATE TABLE x({})", visible.chain(hidden).collect::<Vec<_>>().join(", "))
    }

    /// For each visible column, or None if the rows have a field for which there is no column.
    pub(super) fn sources(&self, output: &Field, function: &Function) -> Option<Vec<Source>> {
        let mut sources = vec![Source::Absent; self.visible()];
        let positions: Option<Vec<usize>> = names(output, function).iter().map(|name| self.position(name)).collect();
        match (positions, &output.ty) {
            (Some(positions), Type::Tuple(_)) => {
                positions.into_iter().enumerate().for_each(|(field, column)| sources[column] = Source::Field(field));
            }
            (Some(positions), _) => sources[positions[0]] = Source::Whole,
            (None, _) => sources[self.whole?] = Source::Whole,
        }
        Some(sources)
    }
}

fn stated_output(function: &Function, overload: &Overload) -> Option<Field> {
    let is_known = |field: &Field| match &field.ty {
        Type::Tuple(schema) => !schema.fields().is_empty(),
        other => *other != Type::Any || field.name.is_some(),
    };
    let planned = || {
        let parameters = overload.signature().fixed();
        let columns: Vec<_> = parameters.iter().cloned().map(Argument::column).collect();
        let is_same_for_every_call = overload.signature().rest().is_none() && parameters.iter().all(is_closed);
        is_same_for_every_call.then(|| function.resolve(&columns).ok()?.planned_output().ok()).flatten()
    };
    overload.output().map(|schema| schema.to_field()).filter(is_known).or_else(planned)
}

/// SQLite's names ignore letter case, so a field that differs from an earlier one only in that gets its number.
fn names(output: &Field, function: &Function) -> Vec<String> {
    let Type::Tuple(schema) = &output.ty else {
        return vec![output.name.clone().unwrap_or_else(|| function.name().to_owned())];
    };
    let mut names: Vec<String> = Vec::new();
    for (position, field) in schema.fields().iter().enumerate() {
        let mut name = field.name.clone().unwrap_or_else(|| format!("c{position}"));
        while names.iter().any(|earlier| earlier.eq_ignore_ascii_case(&name)) {
            name = format!("{name}:{position}");
        }
        names.push(name);
    }
    names
}
