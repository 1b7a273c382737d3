//! The SQL that installs a library, or puts it in the place of another version.

use std::fmt::Write;

use udf_runtime::FunctionKind;

use super::declare::Volatility;
use super::quote::{identifier, literal};
use super::routines::{Catalogue, HOME, Routine, SHIM};
use super::upgrade::Earlier;

/// The routines of any version of this library, which is known by its shim's file.
const OURS: &str = "SELECT oid FROM pg_proc WHERE probin ~ @shim_pattern@ AND starts_with(prosrc, 'udf_') UNION ALL \
    SELECT aggfnoid FROM pg_aggregate JOIN pg_proc AS step ON step.oid = aggtransfn \
    WHERE step.probin ~ @shim_pattern@ AND starts_with(step.prosrc, 'udf_')";

pub(super) struct Script<'a> {
    pub(super) catalogue: &'a Catalogue,
    /// The extension's name.
    pub(super) name: &'a str,
    pub(super) major: u32,
    /// The shim's file name.
    pub(super) shim: &'a str,
}

impl Script<'_> {
    /// For `CREATE EXTENSION`, or from an earlier release for `ALTER EXTENSION`.
    pub(super) fn extension(&self, earlier: Option<&Earlier>) -> String {
        let statement = if earlier.is_some() { "ALTER EXTENSION" } else { "CREATE EXTENSION" };
        // The path has this version in it, so each of a chain of upgrades finds its own symbols.
        let shim = literal(&format!("$libdir/{}", self.shim));
        let body = self.body(true, earlier.is_some(), earlier).replace(SHIM, &shim);
        format!("\\echo This file is for {statement}. \\quit\n\n{body}")
    }

    /// For `psql`. It loads the shim from `folder`, unless the variable of that name says otherwise.
    pub(super) fn plain(&self, folder: &str, earlier: Option<&Earlier>) -> String {
        let quoted = |text: &str| {
            let escape = |byte: u8| match byte {
                b' ' | b'+'..=b'9' | b'A'..=b'Z' | b'_' | b'a'..=b'z' => char::from(byte).to_string(),
                _ => format!("\\{byte:03o}"),
            };
            format!("'{}'", String::from_iter(text.bytes().map(escape)))
        };
        let body = self.body(false, true, earlier).replace(SHIM, ":'shim'").replace(HOME, "public");
        format!(
            "-- Loads {name} from the folder of this file, as the server sees it: psql -f {name}.sql [-v folder=PATH]\n\
             \\set ON_ERROR_STOP on\n\\set QUIET on\n\\encoding UTF8\n\
             \\if :{{?folder}}\n\\else\n\\set folder {folder}\n\\endif\n\\set shim :folder {shim}\n\nBEGIN;\n{body}COMMIT;\n",
            name = self.name,
            folder = quoted(folder),
            shim = quoted(&format!("/{}", self.shim)),
        )
    }

    fn body(&self, is_extension: bool, replaces: bool, earlier: Option<&Earlier>) -> String {
        let Catalogue { own_schema, schemas, types, routines, .. } = self.catalogue;
        let fill = |template: &str| {
            template
                .replace("@ours@", OURS)
                .replace("@replaces@", &replaces.to_string())
                .replace("@library@", &literal(self.name))
                .replace("@major@", &self.major.to_string())
                .replace("@is_extension@", &is_extension.to_string())
                .replace("@own_schema@", &literal(own_schema))
                .replace("@schemas@", &array(schemas))
                .replace("@types@", &array(&Vec::from_iter(types.iter().map(|ty| ty.name(own_schema)))))
                .replace("@shim_pattern@", &literal(&format!("/{}-[0-9][^/]*$", self.name)))
        };
        let mut sql = fill(include_str!("../../sql/prepare.sql"));
        for ty in types {
            let name = ty.name(own_schema);
            let create = format!("CREATE TYPE {name} {}", ty.definition(own_schema).unwrap_or_default());
            _ = match replaces {
                true => writeln!(
                    sql,
                    "DO $udf$ BEGIN IF to_regtype({}) IS NULL THEN {create}; END IF; END $udf$;",
                    literal(&name)
                ),
                false => writeln!(sql, "{create};"),
            };
        }
        if replaces {
            // The first row gives the columns their types, even for a library with no functions.
            let first = "(NULL, NULL, NULL, '{}'::text[], '{}'::text[], NULL, 0, NULL, NULL, false)".to_owned();
            let rows = [first].into_iter().chain(routines.iter().map(|routine| wanted(routine, earlier)));
            let rows = rows.map(|row| format!("            {row}")).collect::<Vec<_>>().join(",\n");
            sql += &format!("\n{}\n", fill(include_str!("../../sql/reconcile.sql")).replace("@wanted@", &rows));
        }
        for Routine { schema, name, parameters, kind, definition, comment, .. } in routines {
            let noun = if *kind == FunctionKind::Aggregate { "AGGREGATE" } else { "FUNCTION" };
            let name = format!("{schema}.{}", identifier(name));
            _ = writeln!(sql, "CREATE {}{noun} {name}{definition};", if replaces { "OR REPLACE " } else { "" });
            if replaces || !comment.is_empty() {
                _ = writeln!(sql, "COMMENT ON ROUTINE {name}({}) IS {};", parameters.join(", "), literal(comment));
            }
        }
        if replaces {
            sql += &format!("\n{}", fill(include_str!("../../sql/tidy.sql")));
        }
        sql
    }
}

fn array<'a>(texts: impl IntoIterator<Item = &'a String>) -> String {
    format!("ARRAY[{}]::text[]", Vec::from_iter(texts.into_iter().map(|text| literal(text))).join(", "))
}

/// A row of `wanted`, in reconcile.sql.
fn wanted(routine: &Routine, earlier: Option<&Earlier>) -> String {
    let changes = earlier
        .zip(routine.calls.as_ref())
        .map(|(earlier, (function, parameters))| earlier.changes_to(function, parameters));
    let changes = changes.unwrap_or_default();
    let breaks: Vec<&str> = changes.iter().filter(|change| change.breaks).map(|change| &*change.text).collect();
    let kind = match routine.kind {
        FunctionKind::Scalar => 'f',
        FunctionKind::Aggregate => 'a',
        FunctionKind::Table => 't',
    };
    format!(
        "({}, {}, {}, {}, {}, '{kind}', {}, '{}', {}, {})",
        if routine.schema == HOME { format!("'{HOME}'") } else { literal(&routine.schema) },
        literal(&routine.name),
        literal(&routine.parameters.join(", ")),
        array(&routine.results),
        array(&routine.names),
        routine.defaults,
        if routine.volatility == Volatility::Immutable { 'i' } else { 'v' },
        if breaks.is_empty() { "NULL".to_owned() } else { literal(&breaks.join("; ")) },
        changes.iter().any(|change| !change.breaks),
    )
}
