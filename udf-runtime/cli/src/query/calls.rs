//! Ways to write a call that DataFusion's parser or planner would misread.

use std::ops::ControlFlow;

use datafusion::common::TableReference;
use datafusion::common::tree_node::{Transformed, TransformedResult};
use datafusion::error::Result;
use datafusion::execution::SessionState;
use datafusion::logical_expr::{LogicalPlan, LogicalPlanBuilder};
use datafusion::sql::parser::Statement;
use datafusion::sql::sqlparser::ast::{AccessExpr, Expr, Ident, ObjectName, ObjectNamePart, Value, VisitorMut};
use datafusion::sql::sqlparser::keywords::Keyword;
use datafusion::sql::sqlparser::tokenizer::{Token, TokenWithSpan};

use super::names::walk;

/// Keywords that mean nothing to DataFusion before a bracket at the start of an item, though its parser stops at them.
const HARMLESS: [Keyword; 16] = {
    use Keyword::*;
    [
        ANALYZE, CLUSTER, DISTRIBUTE, END, EXCLUDE, EXPLAIN, FETCH, GROUP, LIMIT, MINUS, OFFSET, ORDER, RETURNING,
        SORT, TOP, VIEW,
    ]
};

/// Makes a plain name of each keyword that is called as a function: `top(n, 2)`, `text.trim(s)`.
pub fn free_keywords(tokens: &mut [TokenWithSpan]) {
    let significant: Vec<usize> =
        (0..tokens.len()).filter(|position| !matches!(tokens[*position].token, Token::Whitespace(_))).collect();
    for &[before, name, after] in significant.array_windows() {
        let (Token::Word(word), Token::LParen) = (&tokens[name].token, &tokens[after].token) else { continue };
        let starts_item = match &tokens[before].token {
            Token::Word(word) => matches!(word.keyword, Keyword::SELECT | Keyword::DISTINCT | Keyword::ALL),
            token => *token == Token::Comma,
        };
        let is_name = tokens[before].token == Token::Period
            || word.keyword == Keyword::USER
            || (starts_item && HARMLESS.contains(&word.keyword));
        if is_name && let Token::Word(word) = &mut tokens[name].token {
            word.keyword = Keyword::NoKeyword;
        }
    }
}

/// Puts each function's name in lower case, and each field of a call's result in the form that DataFusion plans.
pub fn normalise(statement: &mut Statement) {
    struct Calls;

    impl VisitorMut for Calls {
        type Break = ();

        fn pre_visit_expr(&mut self, expression: &mut Expr) -> ControlFlow<()> {
            match expression {
                Expr::Function(function) => fold(&mut function.name),
                Expr::CompoundFieldAccess { root, access_chain } => {
                    join_namespace(root, access_chain);
                    quote_fields(root, access_chain);
                }
                _ => {}
            }
            ControlFlow::Continue(())
        }
    }

    let _ = walk(statement, &mut Calls);
}

fn fold(name: &mut ObjectName) {
    for part in &mut name.0 {
        if let ObjectNamePart::Identifier(part) = part {
            *part = Ident::with_span(part.span, part.value.to_lowercase());
        }
    }
}

/// The parser reads `ns.f(x)['field']` as a path that starts at a column `ns`.
fn join_namespace(root: &mut Expr, path: &mut Vec<AccessExpr>) {
    if let (Expr::Identifier(namespace), Some(AccessExpr::Dot(Expr::Function(function)))) = (&*root, path.first_mut()) {
        function.name.0.insert(0, ObjectNamePart::Identifier(namespace.clone()));
        if let AccessExpr::Dot(call) = path.remove(0) {
            *root = call;
        }
    }
}

/// Past a column's own name, DataFusion takes a field only as text.
fn quote_fields(root: &Expr, path: &mut [AccessExpr]) {
    let is_name = |step: &&AccessExpr| matches!(step, AccessExpr::Dot(Expr::Identifier(_)));
    let of_column = if matches!(root, Expr::Identifier(_)) { path.iter().take_while(is_name).count() } else { 0 };
    for step in &mut path[of_column..] {
        if let AccessExpr::Dot(Expr::Identifier(field)) = step {
            *step = AccessExpr::Dot(Expr::value(Value::SingleQuotedString(field.value.clone()).with_span(field.span)));
        }
    }
}

/// DataFusion gives all scans of one of its own table functions one name, and so would take `(SELECT .. FROM range(2))`
/// and `(SELECT .. FROM range(3))` for one subquery.
pub fn number_scans(plan: LogicalPlan, state: &SessionState, scans: &mut u64) -> Result<LogicalPlan> {
    let rename = |node: LogicalPlan| match node {
        LogicalPlan::TableScan(scan)
            if scan.table_name.table().strip_suffix("()").is_some_and(|f| state.table_functions().contains_key(f)) =>
        {
            *scans += 1;
            let unique = TableReference::bare(format!("{} {scans}", scan.table_name.table()));
            LogicalPlanBuilder::scan(unique, scan.source, None)?.alias(scan.table_name)?.build().map(Transformed::yes)
        }
        node => Ok(Transformed::no(node)),
    };
    plan.transform_up_with_subqueries(rename).data()
}
