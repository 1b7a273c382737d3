"""The clause matrix: each place where a function may stand, and the functions that are tried there.

A cell is one function in one place. It is right if the same SQL with the host's own twin gives the same rows.
`clauses_sql.py` describes the notation.
"""

from dataclasses import replace

import pyarrow as pa

from .clauses_sql import Function, SqlPlace

TABLES = {
    # Every `x` divides 120, and group `c` has only a null. `k` has ties and a gap. `s` is a number or `x`.
    "t": pa.table(
        {
            "id": [1, 2, 3, 4, 5, 6, 7, 8],
            "g": ["a", "a", "a", "a", "b", "b", "c", None],
            "k": [1, 1, 2, 2, 2, 3, 5, 5],
            "x": [2, None, 2, 5, None, 4, None, 3],
            "s": ["2", None, "x", "5", "x", "4", "7", "1"],
        }
    ),
    # The last row matches nothing in `t`, and the others match rows whose `s` is a number.
    "u": pa.table({"id": [1, 6, 7, 9], "g": ["a", "b", "c", "d"]}),
    "many": pa.table({"id": range(1, 201)}),
}

FUNCTIONS = {
    "divide": Function("suite_divide(120, $)", "(120 / $)"),
    "negative_or_zero": Function("suite_negative_or_zero($)", "(0 - coalesce($, 0))"),
    "add": Function("suite_add($, 10)", "($ + 10)"),
    "scaled": Function("suite_scaled($, 3)", "($ * 3)"),
    "parse_long": Function("suite_parse_long($)", "CAST($ AS BIGINT)"),
    "try_parse_long": Function("suite_try_parse_long($)", "TRY_CAST($ AS BIGINT)"),
    "counter": Function("suite_counter()", "CAST(random() * 1e15 AS BIGINT)"),
    "count": Function("suite_count($)", "count($)"),
    "sum": Function("suite_sum($)", "sum($)"),
    "mean": Function("suite_mean($)", "avg($)"),
    "max": Function("suite_max($)", "max($)"),
    "count_nulls": Function("suite_count_nulls($)", "count(CASE WHEN $ IS NULL THEN 1 END)"),
    "top": Function("suite_bag_sum({suite_top($, 1)})", "coalesce({max($)}, 0)"),
    "listed": Function("suite_listed($)", "string_agg('' || $, ',')"),
    "count_to": Function(("suite_count_to($)", "n"), ("generate_series(1, $)", "value")),
    "ticks": Function(("suite_ticks($)", "n"), ("(SELECT random() AS n FROM t WHERE id <= $)", "n")),
    # A host that lacks the syntax shows it by a twin that uses it.
    "scalar_by_arrow": Function("suite_divide(b => $, a => 120)", "(120 / $)"),
    "scalar_by_colon": Function("suite_divide(b := $, a := 120)", "(120 / $)"),
    "aggregate_by_arrow": Function("suite_weighted_mean(weight => 1, x => $)", "avg($)"),
    "table_by_arrow": Function(("suite_count_to(last => $, first => 2)", "n"), ("generate_series(2, $)", "value")),
    "scaled_by": Function("suite_scaled(x, $)", "(x * $)"),
    "top_of": Function("suite_bag_sum(suite_top(x, 1 + 0 * $))", "max(x + 0 * $)"),
}

PLACES = {}


def places(kind, *functions):
    def place(name, title, sql, only=functions, twins=None):
        assert name not in PLACES
        tried = {function: FUNCTIONS[function] for function in only}
        tried |= {function: replace(tried[function], twin=twin) for function, twin in (twins or {}).items()}
        PLACES[name] = SqlPlace(name, kind, title, tried, sql)

    return place


place = places("Scalars", "divide", "negative_or_zero", "add", "scaled")
place("select", "the select list", "SELECT id, [[{f(x)}, {f(4)}]] FROM t")
place("where", "`WHERE`", "SELECT #, id FROM t WHERE {f(x)} % 4 = 0")
place("group-key", "`GROUP BY`", "SELECT #, {f(x)}, count(*) FROM t GROUP BY {f(x)}")
place("order-key", "`ORDER BY`", "SELECT #, id FROM (SELECT id FROM t ORDER BY {f(x)} NULLS LAST, id LIMIT 3) AS s")
place("over-aggregate", "around and inside an aggregate", "SELECT g, [[{f(max(x))}, sum({f(x)})]] FROM t GROUP BY g")
place("window-key", "`PARTITION BY`", "SELECT id, [[count(*) OVER (PARTITION BY {f(x)})]] FROM t")
place("join-key", "a join's condition", "SELECT #, a.id, b.id FROM t AS a JOIN t AS b ON {f(a.x)} = {f(b.x)}")
place(
    "outer-join",
    "either side of an outer join",
    "SELECT u.id, [[r#, {f(s.x)}]] FROM u LEFT JOIN (SELECT id, x, [[{f(x)} AS r#]] FROM t) AS s ON s.id = u.id",
)
place(
    "outer-join-filter",
    "a filter after an outer join",
    "SELECT #, u.id FROM u LEFT JOIN t ON t.id = u.id WHERE {f(t.x)} > -3",
)
place(
    "over-subquery",
    "a correlated subquery",
    "SELECT id, [[(SELECT {f(max(t.x))} FROM t WHERE t.g = u.g)]] FROM u",
)
place("in-subquery", "`IN` and `EXISTS`", "SELECT #, id FROM t WHERE {f(x)} IN (SELECT {f(x)} FROM t WHERE id > 3)")
place(
    "exists",
    "`IN` and `EXISTS`",
    "SELECT #, id FROM u WHERE EXISTS (SELECT 1 FROM t WHERE t.g = u.g AND {f(t.x)} % 3 = 0)",
)
place(
    "cte",
    "a CTE that is used twice",
    "WITH c AS (SELECT id, [[{f(x)} AS r#]] FROM t) SELECT a.id, [[a.r#, b.r#]] FROM c AS a JOIN c AS b ON b.id = a.id + 1",
)
place(
    "recursive",
    "a recursive CTE",
    "WITH RECURSIVE c AS (SELECT 1 AS n, [[CAST(0 AS BIGINT) AS r#]] "
    "UNION ALL SELECT n + 1, [[CAST({f(n)} AS BIGINT)]] FROM c WHERE n < 3) SELECT * FROM c",
)
place("union", "`UNION ALL`", "SELECT [[{f(2)}]] FROM u UNION ALL SELECT [[{f(3)}]] FROM u")
place("named", "named arguments", "SELECT id, [[{f(x)} AS r#]] FROM t", only=("scalar_by_arrow", "scalar_by_colon"))
place("lambda", "a lambda", "SELECT id, [[list_transform([x, 6, NULL], v -> {f(v)})]] FROM t")
place("view", "a view", "CREATE VIEW fresh AS SELECT id, [[{f(x)} AS r#]] FROM t; SELECT * FROM fresh")
place("create-as", "`CREATE TABLE .. AS`", "CREATE TABLE fresh AS SELECT [[{f(x)}]] FROM t; SELECT * FROM fresh")
place(
    "index",
    "an index",
    "CREATE TABLE fresh (id BIGINT, x BIGINT); CREATE INDEX fresh_index ON fresh ([[({f(x)})]]); "
    "INSERT INTO fresh SELECT id, x FROM t; DELETE FROM fresh WHERE id = 1; UPDATE fresh SET x = 6 WHERE id = 2; "
    "SELECT id, [[{f(x)}]] FROM fresh",
)
place(
    "generated",
    "a generated column",
    "CREATE TABLE fresh (x BIGINT, [[r# BIGINT GENERATED ALWAYS AS ({f(x)})]]); "
    "INSERT INTO fresh (x) SELECT x FROM t; SELECT * FROM fresh WHERE r0 IS NOT NULL",
)
place("prepared", "a prepared statement", "SELECT id, [[{f($1)}]] FROM u")
place("prepared-constant", "a parameter for a constant", "SELECT id, {f($1)}, {f($1 + 1)} FROM t", only=("scaled_by",))

place = places("Scalars that can fail", "parse_long", "try_parse_long")
place("case", "behind `CASE`", "SELECT id, [[CASE WHEN s <> 'x' THEN {f(s)} END AS r#]] FROM t")
place("case-twice", "behind `CASE`", "SELECT id, [[CASE WHEN s <> 'x' THEN {f(s)} + {f(s)} END AS r#]] FROM t")
place("case-constant", "behind `CASE`", "SELECT id, [[CASE WHEN id < 0 THEN {f('x')} ELSE 0 END AS r#]] FROM t")
place("coalesce", "behind `coalesce`", "SELECT id, [[coalesce(id, {f(s)}) AS r#]] FROM t")
place("filtered", "after a filter", "SELECT id, [[{f(s)} AS r#]] FROM t WHERE s <> 'x'")
place("filters", "after a filter", "SELECT #, id FROM (SELECT * FROM t WHERE s <> 'x') AS q WHERE {f(s)} > 1")
place("joined", "after a join", "SELECT t.id, [[{f(s)} AS r#]] FROM t JOIN u ON u.id = t.id")
place(
    "guarded-sum", "in an aggregate, behind `CASE`", "SELECT [[sum(CASE WHEN s <> 'x' THEN {f(s)} END) AS r#]] FROM t"
)

place = places("`volatile` scalars", "counter")
place(
    "volatile-twice", "twice in a row", "SELECT count(*) FROM (SELECT {f()} AS a, {f()} AS b FROM t) AS s WHERE a = b"
)
place("volatile-aggregate", "inside an aggregate", "SELECT count(DISTINCT {f()}) FROM t")
place("volatile-group", "`GROUP BY`", "SELECT count(*) FROM (SELECT {f()} AS v FROM t GROUP BY 1) AS s")
place(
    "volatile-filtered",
    "a filtered subquery",
    "SELECT max(v % 2) FROM (SELECT {f()} AS v FROM many) AS s WHERE v % 2 = 0",
)
place("volatile-join", "after a join", "SELECT count(DISTINCT v) FROM (SELECT {f()} AS v FROM t CROSS JOIN u) AS s")
place(
    "volatile-cte",
    "a CTE that is used twice",
    "WITH c AS (SELECT {f()} AS v FROM t) SELECT count(DISTINCT v) FROM (SELECT v FROM c UNION ALL SELECT v FROM c) AS s",
)
place(
    "volatile-union",
    "`UNION ALL`",
    "SELECT count(DISTINCT v) FROM (SELECT max({f()}) AS v FROM t UNION ALL SELECT max({f()}) FROM t) AS s",
)
place("volatile-subquery", "a scalar subquery", "SELECT count(DISTINCT (SELECT {f()})) FROM t")
place("volatile-subqueries", "a scalar subquery", "SELECT (SELECT {f()}) = (SELECT {f()})")
place("volatile-lambda", "a lambda", "SELECT count(DISTINCT list_transform([1, 2], v -> {f()})) FROM t")
place("volatile-view", "a view", "CREATE VIEW fresh AS SELECT {f()} AS v FROM t; SELECT count(DISTINCT v) FROM fresh")

AGGREGATES = ("count", "sum", "mean", "max", "count_nulls", "top")
place = places("Aggregates", *AGGREGATES)
place("grouped", "`GROUP BY`", "SELECT g, [[{f(x)}, {f(4)}]] FROM t GROUP BY g")
place("no-rows", "no rows", "SELECT [[{f(x)}]] FROM t WHERE id < 0")
place("no-rows-planned", "no rows", "SELECT [[{f(x)}]] FROM t WHERE 1 = 0")
place("having", "`HAVING`", "SELECT #, g FROM t GROUP BY g HAVING {f(x)} > 0 AND {f(x)} < 4")
place(
    "aggregate-order",
    "`ORDER BY`",
    "SELECT #, g FROM (SELECT g FROM t GROUP BY g ORDER BY {f(x)} DESC NULLS LAST, g NULLS LAST LIMIT 2) AS s",
)
place("aggregate-join", "after a join", "SELECT u.id, [[{f(t.x)}]] FROM u LEFT JOIN t ON t.g = u.g GROUP BY u.id")
place("subquery", "a scalar subquery", "SELECT [[(SELECT {f(x)} FROM t WHERE id > 1)]]")
place("correlated", "a correlated subquery", "SELECT id, [[(SELECT {f(t.x)} FROM t WHERE t.g = u.g)]] FROM u")
place(
    "correlated-filter",
    "a correlated subquery",
    "SELECT #, id FROM u WHERE (SELECT {f(t.x)} FROM t WHERE t.g = u.g) < 5",
)
place("lateral", "`LATERAL`", "SELECT * FROM u, LATERAL (SELECT [[{f(t.x)} AS r#]] FROM t WHERE t.g = u.g) AS s")
place(
    "aggregate-cte",
    "a CTE that is used twice",
    "WITH c AS (SELECT g, [[{f(x)} AS r#]] FROM t GROUP BY g) SELECT [[a.r#, b.r#]] FROM c AS a JOIN c AS b ON a.g < b.g",
)
place("aggregate-union", "`UNION ALL`", "SELECT [[{f(x)}]] FROM t UNION ALL SELECT [[{f(k)}]] FROM t")
place(
    "pivot",
    "`PIVOT`",
    "SELECT * FROM (SELECT k, g, x FROM t) AS s PIVOT ([[{f(x)} AS r#]], min(x) AS m FOR g IN ('a', 'b', 'd'))",
)
place("rollup", "`ROLLUP`, `CUBE`, `GROUPING SETS`", "SELECT g, k, [[{f(x)}]] FROM t GROUP BY ROLLUP (g, k)")
place("cube", "`ROLLUP`, `CUBE`, `GROUPING SETS`", "SELECT g, x, [[{f(x)}]] FROM t GROUP BY CUBE (g, x)")
place(
    "grouping-sets",
    "`ROLLUP`, `CUBE`, `GROUPING SETS`",
    "SELECT g, [[{f(x)}]] FROM t GROUP BY GROUPING SETS ((g), (), (g, k))",
)
place("distinct", "`DISTINCT`", "SELECT g, [[{f(DISTINCT x)}]] FROM t GROUP BY g")
place("distinct-mixed", "`DISTINCT`", "SELECT [[{f(DISTINCT x)}, {f(DISTINCT k)}, {f(x)}]] FROM t")
place("filter", "`FILTER`", "SELECT g, [[{f(x) FILTER (WHERE id % 2 = 0)}]] FROM t GROUP BY g")
place("distinct-filter", "`FILTER`", "SELECT [[{f(DISTINCT x) FILTER (WHERE id < 5)}, {f(x)}]] FROM t")
place("call-order", "`ORDER BY` in the call", "SELECT [[{f(x ORDER BY id DESC)}]] FROM t", only=("sum", "listed"))
place("within-group", "`WITHIN GROUP`", "SELECT {f(x) WITHIN GROUP (ORDER BY id DESC)} FROM t", only=("listed",))
# This twin is never given a null, so the clause would have nothing to drop.
NO_NULLS = {"count_nulls": "(0 * {count($)})"}
place("ignore-nulls", "`IGNORE NULLS`", "SELECT [[{f(x) IGNORE NULLS}]] FROM t", twins=NO_NULLS)
place("aggregate-named", "named arguments", "SELECT g, {f(x)} FROM t GROUP BY g", only=("aggregate_by_arrow",))
place(
    "aggregate-view",
    "a view",
    "CREATE VIEW fresh AS SELECT g, [[{f(x)} AS r#]] FROM t GROUP BY g; SELECT * FROM fresh",
)
place(
    "aggregate-create-as", "`CREATE TABLE .. AS`", "CREATE TABLE fresh AS SELECT [[{f(x)}]] FROM t; SELECT * FROM fresh"
)
place("aggregate-prepared", "a prepared statement", "SELECT [[{f(x)}]] FROM t WHERE id > $1")
place("aggregate-prepared-constant", "a parameter for a constant", "SELECT {f($1)} FROM t", only=("top_of",))

place = places("Aggregates over a window", *AGGREGATES)


def frame(name, title, over, call="f(x)", twins=None):
    place(name, title, f"SELECT id, [[{{{call} OVER ({over})}}]] FROM t", twins=twins)


NEIGHBOURS = "ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING"
frame("partition", "a whole partition", "PARTITION BY g")
frame("running", "a running frame", "ORDER BY k")
frame("rows", "`ROWS`", "PARTITION BY g " + NEIGHBOURS)
frame("rows-reversed", "`ROWS`", "ORDER BY id DESC ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING")
frame("empty-frame", "a frame with no rows", "ORDER BY id ROWS BETWEEN 2 FOLLOWING AND 3 FOLLOWING")
frame("range", "`RANGE`", "ORDER BY k RANGE BETWEEN 1 PRECEDING AND CURRENT ROW")
frame("groups", "`GROUPS`", "ORDER BY k GROUPS BETWEEN 1 PRECEDING AND CURRENT ROW")
frame("exclude-row", "`EXCLUDE`", NEIGHBOURS + " EXCLUDE CURRENT ROW")
frame("exclude-ties", "`EXCLUDE`", "ORDER BY k RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE TIES")
frame("window-distinct", "`DISTINCT`", NEIGHBOURS, "f(DISTINCT x)")
frame("window-filter", "`FILTER`", NEIGHBOURS, "f(x) FILTER (WHERE id <> 3)")
frame("window-ignore-nulls", "`IGNORE NULLS`", "", "f(x) IGNORE NULLS", NO_NULLS)
frame("window-ignore-nulls-inside", "`IGNORE NULLS`", NEIGHBOURS, "f(x IGNORE NULLS)", NO_NULLS)
frame("window-respect-nulls", "`RESPECT NULLS`", "", "f(x) RESPECT NULLS")
place(
    "window-call-order",
    "`ORDER BY` in the call",
    "SELECT id, {f(x ORDER BY id DESC) OVER (PARTITION BY g)} FROM t",
    only=("listed",),
)
place("over-groups", "over groups", "SELECT g, [[{f(max(x)) OVER (ORDER BY g NULLS LAST)}]] FROM t GROUP BY g")
place("qualify", "`QUALIFY`", "SELECT #, id FROM t QUALIFY {f(x) OVER (PARTITION BY g)} < 4")

place = places("Table functions", "count_to")
place("from", "`FROM`", "SELECT a.@ FROM {f(3)} AS a")
place("table-where", "under a filter", "SELECT a.@ FROM {f(5)} AS a WHERE a.@ = 2 OR a.@ > 4")
place("table-order", "under `ORDER BY` and `LIMIT`", "SELECT a.@ FROM {f(5)} AS a ORDER BY a.@ DESC LIMIT 2 OFFSET 1")
place("table-join", "a join", "SELECT a.@, b.@ FROM {f(3)} AS a LEFT JOIN {f(2)} AS b ON a.@ = b.@")
place(
    "table-subquery",
    "scalar subqueries",
    "SELECT (SELECT count(*) FROM {f(2)}) AS a, (SELECT count(*) FROM {f(3)}) AS b",
)
place("table-in", "`IN`", "SELECT id FROM t WHERE id IN (SELECT @ FROM {f(5)}) AND id NOT IN (SELECT @ FROM {f(2)})")
place("table-union", "`UNION ALL`", "SELECT count(*) FROM {f(2)} UNION ALL SELECT count(*) FROM {f(3)}")
place(
    "table-cte",
    "a CTE that is used twice",
    "WITH c AS (SELECT @ AS v FROM {f(3)}) SELECT a.v, b.v FROM c AS a JOIN c AS b ON a.v < b.v",
)
place("table-lateral", "beside a table, on its column", "SELECT t.id, a.@ FROM t, {f(t.x)} AS a")
place("table-correlated", "a correlated subquery", "SELECT id, (SELECT sum(@) FROM {f(u.id)}) FROM u")
place("table-named", "named arguments", "SELECT @ FROM {f(4)}", only=("table_by_arrow",))
place("table-view", "a view", "CREATE VIEW fresh AS SELECT @ AS v FROM {f(3)}; SELECT * FROM fresh")
place("table-prepared", "a prepared statement", "SELECT @ FROM {f($1)}")
place(
    "table-volatile",
    "`volatile`, twice under `UNION ALL`",
    "SELECT count(DISTINCT v) FROM (SELECT @ AS v FROM {f(2)} GROUP BY 1 UNION ALL SELECT @ FROM {f(2)} GROUP BY 1) AS s",
    only=("ticks",),
)
