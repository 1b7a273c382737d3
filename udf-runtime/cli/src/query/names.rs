//! The names in a statement: files, functions and columns.
//!
//! DataFusion folds a bare name to lower case and then matches it exactly. So that `species` reaches a column headed
//! `Species`, a file's columns are renamed to lower case on the way in and get their spelling back on the way out.

use std::collections::{BTreeSet, HashMap};
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use datafusion::arrow::datatypes::Schema;
use datafusion::prelude::{DataFrame, Expr as Column};
use datafusion::sql::parser::{CopyToSource, DFParser, Statement};
use datafusion::sql::sqlparser::ast::{
    self, Expr, Ident, ObjectName, SelectItem, SetExpr, TableAlias, TableFactor, VisitMut, VisitorMut,
};

/// Chains of operators nest as deep as they are long, and planning them takes quadratic time.
const MAX_DEPTH: usize = 1000;

pub fn walk<V: VisitorMut>(statement: &mut Statement, visitor: &mut V) -> ControlFlow<V::Break> {
    match statement {
        Statement::Statement(statement) => statement.visit(visitor),
        Statement::Explain(explain) => walk(&mut explain.statement, visitor),
        Statement::CopyTo(copy) => match &mut copy.source {
            CopyToSource::Query(query) => query.visit(visitor),
            CopyToSource::Relation(name) => visitor.pre_visit_relation(name),
        },
        _ => ControlFlow::Continue(()),
    }
}

pub fn check_depth(statement: &mut Statement) -> Result<()> {
    struct Depth(usize);

    impl VisitorMut for Depth {
        type Break = ();

        fn pre_visit_expr(&mut self, _: &mut Expr) -> ControlFlow<()> {
            self.0 += 1;
            if self.0 > MAX_DEPTH { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        }

        fn post_visit_expr(&mut self, _: &mut Expr) -> ControlFlow<()> {
            self.0 -= 1;
            ControlFlow::Continue(())
        }
    }

    ensure!(walk(statement, &mut Depth(0)).is_continue(), "an expression is nested more than {MAX_DEPTH} deep");
    Ok(())
}

/// A table's name in single quotes, or in others with a dot or a slash.
fn file(name: &ObjectName) -> Option<&str> {
    let [part] = name.0.as_slice() else { return None };
    let Ident { value, quote_style, .. } = part.as_ident()?;
    quote_style.is_some_and(|quote| quote == '\'' || value.contains(['.', '/'])).then_some(value.as_str())
}

fn stem(file: &str) -> String {
    Path::new(file).file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// What a statement mentions. All but the files are in lower case.
#[derive(Default)]
pub struct Mentions {
    pub files: BTreeSet<String>,
    /// The other tables, as written.
    pub tables: Vec<String>,
    pub functions: BTreeSet<String>,
    pub words: BTreeSet<String>,
}

impl Mentions {
    pub fn of(statement: &mut Statement) -> Self {
        let mut mentions = Self::default();
        let _ = walk(statement, &mut mentions);
        mentions
    }
}

impl VisitorMut for Mentions {
    type Break = ();

    fn pre_visit_relation(&mut self, name: &mut ObjectName) -> ControlFlow<()> {
        match file(name) {
            Some(file) => drop(self.files.insert(file.to_owned())),
            None => self.tables.push(name.to_string()),
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, table: &mut TableFactor) -> ControlFlow<()> {
        if let TableFactor::Table { name, args: Some(_), .. } = table {
            self.functions.insert(name.to_string().to_lowercase());
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expression: &mut Expr) -> ControlFlow<()> {
        let function = match expression {
            Expr::Function(function) => Some(function.name.to_string().to_lowercase()),
            // These look like calls, but are syntax.
            Expr::Substring { shorthand, .. } => Some(if *shorthand { "substr" } else { "substring" }.to_owned()),
            Expr::Trim { .. } => Some("trim".to_owned()),
            Expr::Ceil { .. } => Some("ceil".to_owned()),
            Expr::Floor { .. } => Some("floor".to_owned()),
            _ => None,
        };
        self.functions.extend(function);
        ControlFlow::Continue(())
    }

    fn pre_visit_ident(&mut self, ident: &mut Ident) -> ControlFlow<()> {
        self.words.insert(ident.value.to_lowercase());
        ControlFlow::Continue(())
    }
}

/// DataFusion describes a table by looking it up as the statement runs, when a file is no longer one.
pub fn describe_by_query(statement: &mut Statement) -> Result<()> {
    if let Statement::Statement(inner) = statement
        && let ast::Statement::ExplainTable { table_name, .. } = &**inner
        && let Some(name) = file(table_name)
    {
        let sql = format!("DESCRIBE SELECT * FROM '{}'", name.replace('\'', "''"));
        *statement = DFParser::parse_sql(&sql)?.pop_front().context("no statement")?;
    }
    Ok(())
}

/// Gives a file that has no alias its stem for one, so that `penguins.sex` reaches a column of `'data/penguins.csv'`.
pub fn alias_files(statement: &mut Statement, mentions: &Mentions) {
    struct Aliases<'a>(&'a Mentions);

    impl VisitorMut for Aliases<'_> {
        type Break = ();

        fn pre_visit_table_factor(&mut self, table: &mut TableFactor) -> ControlFlow<()> {
            if let TableFactor::Table { name, alias: alias @ None, args: None, .. } = table
                && let Some(own) = file(name).map(stem)
                && self.0.files.iter().filter(|file| stem(file) == own).count() == 1
                && !self.0.tables.iter().any(|table| table.to_lowercase() == own)
            {
                let name = Ident::with_quote('"', own);
                *alias = Some(TableAlias { explicit: true, name, columns: Vec::new(), at: None });
            }
            ControlFlow::Continue(())
        }
    }

    let _ = walk(statement, &mut Aliases(mentions));
}

/// How files spell the columns that were renamed.
#[derive(Default)]
pub struct Spellings {
    /// By the name in lower case.
    original: HashMap<String, String>,
    /// Names that differ from another of their file only in case, and so were left as they are.
    exact: BTreeSet<String>,
}

impl Spellings {
    /// Renames a file's columns to lower case.
    pub fn fold(&mut self, table: DataFrame) -> Result<DataFrame> {
        let columns = table.schema().columns();
        let mut counts: HashMap<String, usize> = HashMap::new();
        columns.iter().for_each(|column| *counts.entry(column.name.to_lowercase()).or_default() += 1);
        let folded = columns.into_iter().map(|column| {
            let (name, lower) = (column.name.clone(), column.name.to_lowercase());
            if counts[&lower] > 1 {
                self.exact.insert(name);
                return Column::Column(column);
            }
            // An earlier file may have needed this spelling.
            self.exact.remove(&name);
            self.original.insert(lower.clone(), name.clone());
            if lower == name { Column::Column(column) } else { Column::Column(column).alias(lower) }
        });
        let folded: Vec<_> = folded.collect();
        // DataFusion plans a projection in time that grows with the square of its width.
        let is_renamed = folded.iter().any(|column| matches!(column, Column::Alias(_)));
        Ok(if is_renamed { table.select(folded)? } else { table })
    }

    /// Makes the statement's names match the renamed columns, whatever their case and quotes.
    pub fn apply(&self, statement: &mut Statement) {
        let _ = walk(statement, &mut Folding { spellings: self, kept: Vec::new() });
    }

    /// The result's headings: each as the query wrote it, or else as its file spells it.
    pub fn headings(&self, written: &Headings, schema: &Schema) -> Vec<String> {
        let spelled = |name: &String| self.original.get(name).unwrap_or(name).clone();
        let mut headings: Vec<String> = schema.fields().iter().map(|field| spelled(field.name())).collect();
        if written.0.iter().flatten().count() <= headings.len() {
            // Only those before the first `*` and after the last have a known place.
            headings.iter_mut().zip(written.0.iter().map_while(Option::clone)).for_each(|(to, name)| *to = name);
            let last = written.0.iter().rev().map_while(Option::clone);
            headings.iter_mut().rev().zip(last).for_each(|(to, name)| *to = name);
        }
        headings
    }
}

struct Folding<'a> {
    spellings: &'a Spellings,
    /// The fields of structs, which are not renamed, by where they are in the SQL.
    kept: Vec<ast::Ident>,
}

impl VisitorMut for Folding<'_> {
    type Break = ();

    fn pre_visit_expr(&mut self, expression: &mut Expr) -> ControlFlow<()> {
        if let Expr::CompoundIdentifier(parts) = expression {
            let is_column = |part: &Ident| self.spellings.original.contains_key(&part.value.to_lowercase());
            let column = parts.iter().position(is_column).unwrap_or(parts.len());
            self.kept.extend(parts.iter().skip(column + 1).cloned());
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_ident(&mut self, ident: &mut Ident) -> ControlFlow<()> {
        let lower = ident.value.to_lowercase();
        if self.spellings.exact.contains(&ident.value) && ident.value != lower {
            ident.quote_style.get_or_insert('"');
        } else if ident.quote_style != Some('\'')
            && self.spellings.original.contains_key(&lower)
            && !self.kept.iter().any(|kept| kept.span == ident.span)
        {
            ident.value = lower;
        }
        ControlFlow::Continue(())
    }
}

/// The select list as it was written, with `None` for an item that may be several columns.
pub struct Headings(Vec<Option<String>>);

impl Headings {
    pub fn of(statement: &Statement) -> Self {
        let heading = |item: &SelectItem| match item {
            SelectItem::ExprWithAlias { expr, .. } | SelectItem::UnnamedExpr(expr) if is_unnest(expr) => None,
            SelectItem::ExprWithAlias { alias: name, .. } | SelectItem::UnnamedExpr(Expr::Identifier(name)) => {
                Some(name.value.clone())
            }
            SelectItem::UnnamedExpr(Expr::CompoundIdentifier(parts)) => parts.last().map(|name| name.value.clone()),
            SelectItem::UnnamedExpr(expression) => Some(expression.to_string()),
            _ => None,
        };
        Self(select_list(statement).unwrap_or_default().iter().map(heading).collect())
    }
}

fn is_unnest(expression: &Expr) -> bool {
    matches!(expression, Expr::Function(function) if function.name.to_string().eq_ignore_ascii_case("unnest"))
}

fn select_list(statement: &Statement) -> Option<&[SelectItem]> {
    let Statement::Statement(statement) = statement else { return None };
    let ast::Statement::Query(query) = &**statement else { return None };
    let mut body = query.pipe_operators.is_empty().then_some(&*query.body)?;
    loop {
        body = match body {
            SetExpr::Select(select) => return Some(&select.projection),
            SetExpr::SetOperation { left, set_quantifier, .. } if !set_quantifier.to_string().contains("NAME") => left,
            _ => return None,
        };
    }
}
