//! Which names a library takes in DuckDB's catalog, and the table function that reports them.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use udf_runtime::arrow::array::ArrayRef;
use udf_runtime::host::{linked, with_type_names};
use udf_runtime::{
    Batch, Error, Function, FunctionKind, Overload, Registry, RowStream, Schema, Signature, TableChunk, TableKernel,
    Value,
};

use crate::Result;
use crate::sql_type::spelled;

/// Whether DuckDB has a function of this lower-case name, as syntax, built in, or in an extension that it loads by itself.
pub(crate) fn is_builtin(name: &str) -> bool {
    // The v2 interface cannot look in the catalog, but it loads in only one release.
    static NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| include_str!("builtins.txt").split_whitespace().collect());
    NAMES.contains(name)
}

/// For the same reason, each library leaves the names that it took, with spaces between, in a setting that starts so.
pub(crate) const SETTING_PREFIX: &str = "udf_names_of_";
pub(crate) const SETTING_HELP: &str = "The function names that this extension took, for others to leave alone";

/// One of DuckDB's interfaces, while the extension loads.
pub(crate) trait Catalog {
    /// The names in use, besides the [built-in](is_builtin) ones.
    fn taken(&self) -> Result<HashSet<String>>;

    /// Registers the function under one name. The result says what was left out, if some of it was.
    fn register(&self, function: &Function, name: &str) -> Result<Option<String>>;

    /// Registers a table function for use in FROM only.
    fn register_table(&self, function: &Function, name: &str) -> Result<()>;

    fn add_setting(&self, name: &str, value: &str) -> Result<()>;

    fn warn(&self, message: &str);
}

/// Registers every linked function that can be, and `<library>_functions()`.
pub(crate) fn install(library: &str, catalog: &impl Catalog) -> Result<()> {
    let taken = catalog.taken()?;
    let is_taken = |name: &str| is_builtin(name) || taken.contains(name);
    let (mut rows, mut ours, mut clashes) = (Vec::new(), Vec::new(), Vec::new());
    for host in linked()?.host_names(is_taken) {
        let (mut names, mut notes) = (Vec::new(), Vec::new());
        let (lost, free): (Vec<_>, Vec<_>) = host.names.into_iter().partition(|name| is_taken(name));
        for name in free {
            match catalog.register(&with_type_names(&host.function, spelled), &name) {
                Ok(note) => {
                    names.push(name);
                    notes.extend(note);
                }
                Err(why) => notes.push(format!("left out: {why}")),
            }
        }
        notes.dedup();
        notes.extend(host.function.deprecation());
        for name in lost.into_iter().chain(host.shadowed) {
            notes.push(format!("DuckDB already has a function `{name}`"));
            if !host.function.is_try() {
                clashes.push(names.first().map_or(name.clone(), |ours| format!("{name} (call {ours})")));
            }
        }
        rows.push(Value::Tuple(vec![
            host.dotted.into(),
            host.function.kind().to_string().into(),
            Value::Bag(names.iter().cloned().map(Value::from).collect()),
            if notes.is_empty() { Value::Null } else { notes.join("; ").into() },
        ]));
        ours.extend(names);
    }
    if !clashes.is_empty() {
        catalog.warn(&format!("{library} leaves these names to the functions that have them: {}", clashes.join(", ")));
    }
    let listing = listing(library, &rows)?;
    if !is_taken(&listing.qualified_name()) && !ours.contains(&listing.qualified_name()) {
        catalog.register_table(&listing, &listing.qualified_name())?;
    }
    catalog.add_setting(&format!("{SETTING_PREFIX}{library}"), &ours.join(" "))
}

fn listing(library: &str, rows: &[Value<'_>]) -> Result<Function> {
    let schema: Schema =
        "function:chararray,kind:chararray,names:{(chararray)},note:chararray".parse().map_err(Error::execution)?;
    let rows = Rows(Value::to_array(rows, &schema.to_field().ty)?);
    let overload = Overload::new(FunctionKind::Table, Signature::new(Vec::new(), None), move |contract| {
        Ok(contract.table(schema.clone(), rows.clone()))
    });
    let mut registry = Registry::new();
    registry.add(
        library,
        "functions",
        overload.with_docs("This extension's functions, and the names that reach them."),
    )?;
    registry.function("functions").cloned()
}

#[derive(Clone)]
struct Rows(ArrayRef);

impl TableKernel for Rows {
    fn open(self: Arc<Self>, _: &Batch<'_>) -> udf_runtime::Result<Box<dyn RowStream>> {
        Ok(Box::new(Self::clone(&self)))
    }
}

impl RowStream for Rows {
    fn next(&mut self, most: usize) -> udf_runtime::Result<Option<TableChunk>> {
        let count = most.min(self.0.len());
        let values = self.0.slice(0, count);
        self.0 = self.0.slice(count, self.0.len() - count);
        Ok((count > 0).then(|| TableChunk::new(vec![0; count], values)))
    }
}
