"""The conformance suite in PostgreSQL, on a server of its own."""

import json
from typing import ClassVar

import pyarrow as pa
from conformance.cases import CASES
from conformance.clauses import FUNCTIONS
from conformance.clauses_sql import SqlPlace
from conformance.host import Delegation, Lack, Leniency, Refusal, Release
from conformance.sql import Dialect, SqlHost
from udf_hosts.in_postgres import SAME, Postgres, is_json, json_value, scalar_type
from udf_hosts.query import Standalone

NO_NAMES = "PostgreSQL's aggregates take no named arguments."


def held(arrow):
    """The Arrow type that a result of this type comes back as."""
    if pa.types.is_struct(arrow):
        return pa.struct([(field.name.lower(), held(field.type)) for field in arrow])
    if pa.types.is_nested(arrow):
        return pa.list_(held(arrow.value_type))
    return SAME.get(scalar_type(arrow).partition("(")[0], arrow)


def place(name, title, sql):
    scalars = ("divide", "negative_or_zero", "add", "scaled")
    return SqlPlace(name, "Scalars", title, {function: FUNCTIONS[function] for function in scalars}, sql)


class Adapter(Postgres, SqlHost):
    title = "PostgreSQL"
    releases = (
        Release("PostgreSQL 14", (), programs="postgresql=14"),
        Release("PostgreSQL 18", (), programs="postgresql=18"),
    )
    dialects = (
        Dialect(("vector-literal", "float-literals"), "Write a list as `ARRAY[1, 2]`."),
        Dialect(
            ("table-limit",),
            "In `FROM`, PostgreSQL makes every row first. A `LIMIT` stops a function in the select list.",
        ),
        Dialect(("state-typed",), "A result whose type depends on a constant is text. Cast it."),
    )
    refusals = (
        Refusal(("text", "text-large"), "PostgreSQL's text cannot have a NUL. Other text works.", "NUL"),
        Refusal(("named-aggregate",), NO_NAMES, "does not exist"),
        Refusal(("overload-count",), "PostgreSQL itself refuses a wrong number of arguments.", "does not exist"),
    )
    delegations = (
        Delegation(tuple(name for name in CASES if name.startswith("ordered")), "PostgreSQL sorts the rows."),
        Delegation(
            ("distinct", "distinct-two-arguments", "filter", "filter-is-not-null"),
            "PostgreSQL picks the rows before the function sees them.",
        ),
    )
    leniencies = (
        Leniency(("batch-size",), "PostgreSQL calls with one row at a time."),
        Leniency(
            ("constant-from-column", "type-from-column"),
            "A scalar takes a column for a constant, and runs `new` for each different value.",
        ),
    )
    twins: ClassVar = {
        "try_parse_long": "(CASE WHEN $ ~ '^[0-9]+\\Z' THEN CAST(($)::text AS BIGINT) END)",
        "count_to": ("{generate_series(1, $)} WITH ORDINALITY", "ordinality"),
        "table_by_arrow": ("generate_series(2, $)", "generate_series"),
        "ticks": ("unnest(ARRAY[random(), random()])", "unnest"),
    }
    clauses = (
        Lack(("lambda", "volatile-lambda", "pivot", "within-group", "qualify", "window-distinct", "window-call-order")),
        Lack(("ignore-nulls", "window-ignore-nulls", "window-ignore-nulls-inside", "window-respect-nulls")),
        # The planner computes any immutable call on constants, even in a branch that no row takes.
        Lack(("case-constant:parse_long",)),
        Refusal(("aggregate-named",), NO_NAMES, "does not exist"),
        Refusal(
            ("prepared-constant",),
            "A parameter with no type becomes text where a function first takes it. Write `$1::int`.",
            "operator does not exist: text",
        ),
    )
    own_places = (
        place(
            "check",
            "`CHECK` and `DEFAULT`",
            "CREATE TABLE fresh (x bigint, [[r# bigint DEFAULT ({f(4)})]], [[CHECK ({f(x)} <> 1000)]]); "
            "INSERT INTO fresh (x) SELECT x FROM t; SELECT * FROM fresh",
        ),
        place(
            "materialized",
            "a materialized view",
            "CREATE MATERIALIZED VIEW fresh AS SELECT id, [[{f(x)} AS r#]] FROM t; "
            "REFRESH MATERIALIZED VIEW fresh; SELECT * FROM fresh",
        ),
    )

    def sql(self, query, table):
        match query.shape, query.calls[0]:
            case Standalone(limit=limit), call if limit:
                return f"SELECT {self.call(call)} LIMIT {limit}"
            case _, call if call.function == "least_merge" and call.arguments[1:]:
                return f"SELECT {self.call(call)}::float8 FROM {table} AS t"
        return super().sql(query, table)

    def respelled(self, place, sql):
        if place.endswith("create-as"):
            return sql.replace("}]]", "} AS r#]]")
        return sql.replace("AS ({f(x)})]]", "AS ({f(x)}) STORED]]")

    def holds(self, answer):
        if is_json(answer.type):
            documents = [json_value(value, answer.type) for value in answer.to_pylist()]
            texts = [None if it is None else json.dumps(it) for it in documents]
            return pa.array(self.execute("SELECT %s::jsonb[]::text[]", [texts])[0][0], pa.string())
        if pa.types.is_struct(answer.type):
            return pa.array([it and tuple(it.values()) for it in answer.to_pylist()], held(answer.type))
        return pa.array(answer.to_pylist(), held(answer.type))
