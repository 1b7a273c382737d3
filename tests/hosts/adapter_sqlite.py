"""The conformance suite in SQLite, through apsw."""

from typing import ClassVar

from conformance.cases import CASES
from conformance.clauses import FUNCTIONS
from conformance.clauses_sql import SqlPlace
from conformance.host import Delegation, Difference, Lack, Leniency, Refusal
from conformance.sql import Dialect, SqlHost
from udf_hosts.in_sqlite import SQLite, connect  # noqa: F401


def library(dist):
    return next(path for path in dist.glob("libsuite.*") if path.suffix in (".so", ".dylib"))


def place(name, kind, title, sql, *functions):
    return SqlPlace(name, kind, title, {function: FUNCTIONS[function] for function in functions}, sql)


SCALARS = ("divide", "negative_or_zero", "add", "scaled")
NO_ROWS = (
    (
        "SQLite passes constants only with a row, so a group or frame with no rows is an error, "
        "or NULL if `finish` returns an `Option`. Give it a row of NULL."
    ),
    "has no result for no rows",
)
ONE_DISTINCT = (
    "SQLite allows `DISTINCT` only with one argument.",
    "DISTINCT aggregates must have exactly one argument",
)


class Adapter(SQLite, SqlHost):
    title = "SQLite"
    dialects = (Dialect(("vector-literal", "float-literals"), "Write a list as JSON text: `'[1, 2]'`."),)
    refusals = (Refusal(("aggregate-constant-no-rows",), *NO_ROWS), Refusal(("distinct-two-arguments",), *ONE_DISTINCT))
    refusals += (
        Refusal(
            tuple(name for name in CASES if name.startswith("named")), "SQLite has no named arguments.", "syntax error"
        ),
    )
    delegations = (
        Delegation(
            tuple(name for name in CASES if name.startswith("ordered")),
            "SQLite sorts the rows, from version 3.44. In an older one, call `_by`.",
        ),
        Delegation(
            ("distinct", "filter", "filter-is-not-null"), "SQLite picks the rows before the function sees them."
        ),
    )
    leniencies = (
        Leniency(
            ("unordered", "unordered-window"),
            "SQLite does not show a function its `ORDER BY`. With none, the rows come as SQLite reads them.",
        ),
        Leniency(("batch-size",), "SQLite calls with one row at a time."),
        Leniency(
            ("constant-from-column", "type-from-column"),
            "A scalar takes a column for a constant, and runs `new` for each different value.",
        ),
    )

    twins: ClassVar = {
        # A cast alone cannot fail.
        "parse_long": "CAST(json($) AS INTEGER)",
        "try_parse_long": "(CASE WHEN json_valid($) THEN CAST($ AS INTEGER) END)",
        "counter": "abs(random() / 2)",
        # `random()` runs twice there too, so the twin is a column.
        "volatile-filtered:counter": "(id)",
        "count_to": (
            "json_each(CASE WHEN $ THEN '[' || substr('1,2,3,4,5,6,7,8,9', 1, 2 * $ - 1) || ']' END)",
            "value",
        ),
        "scalar_by_arrow": "max(b => $, a => 120)",
        "scalar_by_colon": "max(b := $, a := 120)",
        "aggregate_by_arrow": "avg(x => $)",
        "table_by_arrow": ("json_each(json => $)", "value"),
    }
    clauses = (
        Lack(("named", "aggregate-named", "table-named", "lambda", "volatile-lambda", "lateral", "qualify")),
        Lack(("pivot", "rollup", "cube", "grouping-sets", "within-group", "window-distinct", "window-call-order")),
        Lack(("ignore-nulls", "window-ignore-nulls", "window-ignore-nulls-inside", "window-respect-nulls")),
        Refusal(
            ("no-rows:top", "no-rows-planned:top", "correlated:top", "correlated-filter:top", "filter:top"), *NO_ROWS
        ),
        Refusal(("distinct:top", "distinct-mixed:top", "distinct-filter:top"), *ONE_DISTINCT),
        Difference(
            ("volatile-filtered",),
            "SQLite repeats the call wherever the subquery's column is used, as it does `random()`. "
            "Write `WITH s AS MATERIALIZED (..)`.",
            rows=[(1,)],
        ),
    )
    own_places = (
        place(
            "trigger",
            "Scalars",
            "a trigger",
            "CREATE TABLE fresh (x, [[r#]]); CREATE TRIGGER fresh_trigger AFTER INSERT ON fresh BEGIN "
            "UPDATE fresh SET [[r# = {f(new.x)}]] WHERE rowid = new.rowid;END; "
            "INSERT INTO fresh (x) SELECT x FROM t; SELECT * FROM fresh",
            *SCALARS,
        ),
        place(
            "check",
            "Scalars",
            "`CHECK` and `DEFAULT`",
            "CREATE TABLE fresh (x, [[r# DEFAULT ({f(4)})]], [[CHECK ({f(x)} <> 40)]]); "
            "INSERT OR IGNORE INTO fresh (x) SELECT x FROM t; SELECT * FROM fresh",
            *SCALARS,
        ),
        place(
            "partial-index",
            "Scalars",
            "an index",
            "CREATE TABLE fresh (x); CREATE UNIQUE INDEX fresh_index ON fresh (x) WHERE 0 IN ([[{f(x)} % 2]]); "
            "INSERT OR IGNORE INTO fresh SELECT k FROM t; SELECT * FROM fresh",
            *SCALARS,
        ),
        place(
            "upsert",
            "Scalars",
            "`ON CONFLICT` and `RETURNING`",
            "CREATE TABLE fresh (k PRIMARY KEY, [[r#]]); INSERT INTO fresh (k) SELECT k FROM t WHERE true "
            "ON CONFLICT DO UPDATE SET [[r# = {f(excluded.k)}]] RETURNING *, [[{f(k)}]]",
            *SCALARS,
        ),
    )

    def execute_prepared(self, sql, values):
        # apsw keeps the prepared statement for the same text.
        return [self.execute(sql, (value,)) for value in values]
