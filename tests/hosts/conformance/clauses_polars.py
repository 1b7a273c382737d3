"""The places of the clause matrix in Polars. Each runs eagerly and in both lazy engines."""

import functools
import itertools
from types import SimpleNamespace

import polars as pl
import polars.selectors as cs

from .clauses import TABLES
from .host import OwnPlace, QueryFailed

ENGINES = ("eager", "in-memory", "streaming")
id_, g, k, x, s, xs = map(pl.col, ("id", "g", "k", "x", "s", "xs"))
item = pl.element()
seeds = itertools.count()

# Ours, given the wheel's module, and the twin.
FUNCTIONS = {
    "divide": (lambda suite, v: suite.divide(120, v), lambda v: (v * 0 + 120) // v),
    "negative_or_zero": (lambda suite, v: suite.negative_or_zero(v), lambda v: -v.cast(pl.Int64).fill_null(0)),
    "add": (lambda suite, v: suite.add(v, 10), lambda v: v + 10),
    "scaled": (lambda suite, v: suite.scaled(v, 3), lambda v: v * 3),
    "parse_long": (lambda suite, v: suite.parse_long(v), lambda v: v.cast(pl.Int64)),
    "try_parse_long": (lambda suite, v: suite.try_parse_long(v), lambda v: v.cast(pl.Int64, strict=False)),
    "counter": (lambda suite: suite.counter(), lambda: pl.int_range(pl.len()).hash(next(seeds))),
    "count": (lambda suite, v: suite.count(v), lambda v: v.count()),
    "sum": (lambda suite, v: suite.sum(v), lambda v: pl.when(v.count() > 0).then(v.sum())),
    "mean": (lambda suite, v: suite.mean(v), lambda v: v.mean()),
    "max": (lambda suite, v: suite.max(v), lambda v: v.max()),
    "count_nulls": (lambda suite, v: suite.count_nulls(v), lambda v: v.null_count()),
    "top": (lambda suite, v: suite.bag_sum(suite.top(v, 1)), lambda v: v.max().fill_null(0)),
    "listed": (lambda suite, v: suite.listed(v), lambda v: v.cast(pl.String).str.join(",")),
    "count_to": (lambda suite, v: suite.count_to(v), lambda v: pl.int_ranges(1, v + 1)),
}

PLACES = []


@functools.cache
def frames(host, engine):
    """The tables, and `lists`, whose null row hides elements, as `when` leaves them."""
    found = {name: pl.from_arrow(table) for name, table in TABLES.items()}
    lists = found["t"].group_by("g", maintain_order=True).agg(xs="x", texts="s", id=id_.first())
    lists = pl.concat([lists, lists.head(1).with_columns(xs.list.head(0), pl.col("texts").list.head(0))])
    found["lists"] = lists.with_columns(hidden=pl.when(id_ > 6).then("texts"), xs=pl.when(id_ != 8).then(xs))
    found["arrays"] = found["t"].select(xs=pl.when(id_ != 3).then(pl.concat_arr(x, k)))
    found["file"] = pl.scan_parquet(host.parquet(TABLES["t"]))
    if engine == "eager":
        return SimpleNamespace(**found | {"file": found["file"].collect()})
    return SimpleNamespace(**{name: frame.lazy() for name, frame in found.items()})


def places(kind, *functions):
    def place(name, title, query, only=functions):
        def rows(host, names, is_twin):
            def spelled(function):
                ours, twin = FUNCTIONS[function]
                if is_twin:
                    return lambda *arguments: twin(*(pl.lit(a) if isinstance(a, int) else a for a in arguments))
                return functools.partial(ours, host.library)

            found = []
            for engine in ENGINES:
                tables = frames(host, engine)
                for function in names:
                    try:
                        result = query(tables, spelled(function))
                        result = result if engine == "eager" else result.collect(engine=engine)
                    except pl.exceptions.PolarsError as error:
                        raise QueryFailed(f"{engine}: {error}") from error
                    found += [(engine, function, *row) for row in result.unnest(cs.struct()).rows()]
            return found

        PLACES.append(OwnPlace(name, kind, title, only, rows))

    return place


def exploded(frame):
    return frame.explode("r", empty_as_null=False, keep_nulls=False)


place = places("Scalars", "divide", "negative_or_zero", "add", "scaled")
place("select", "the select list", lambda d, f: d.t.select(id_, f(x), c=f(pl.lit(4))))
place("select-constant", "the select list", lambda d, f: d.t.select(f(pl.lit(4)), r=f(pl.len())))
place("with-columns", "the select list", lambda d, f: d.t.with_columns(f(x), c=f(pl.lit(4)), m=f(x.max())))
place("constant-column", "the select list", lambda d, f: d.t.with_columns(c=4).select(id_, f(pl.col("c"))))
place("fewer-rows", "the select list", lambda d, f: d.t.select(f(x.filter(k > 1)), r=f(k.tail(6))))
place("sliced", "the select list", lambda d, f: d.t.select(f(x).tail(3), r=f(k).first()).head(2))
place("scalar-no-rows", "no rows", lambda d, f: d.t.clear().with_columns(f(x), c=f(pl.lit(4))).select(pl.len()))
place("where", "`WHERE`", lambda d, f: d.t.filter(f(x) % 4 == 0, k < 5))
place("scan-filter", "`WHERE`", lambda d, f: pl.concat([d.file.filter(f(x) % 4 == 0), d.file.filter(f(x) > -3, k > 1)]))
place(
    "join-constant", "a join's condition", lambda d, f: d.t.join(d.u, left_on=id_ + f(x) * 0 + f(4) % 2, right_on="id")
)
place(
    "branch",
    "a branch of `when`",
    lambda d, f: d.t.select(id_, pl.when(f(k) % 2 == 0).then(f(x)).otherwise(f(id_ // 8 + 1))),
)
place("group-key", "`GROUP BY`", lambda d, f: d.t.group_by(f(x)).len())
place("order-key", "`ORDER BY`", lambda d, f: d.t.sort(f(x), id_, nulls_last=True).head(3))
place("sort-by", "`ORDER BY`", lambda d, f: d.t.group_by(g).agg(id_.sort_by(f(x), id_)))
place(
    "over-aggregate",
    "around and inside an aggregate",
    lambda d, f: d.t.group_by(g).agg(a=f(x.max()), b=f(x).sum(), c=f(x), d=f(pl.lit(4)), e=f(pl.len())),
)
place(
    "over-some-rows",
    "around and inside an aggregate",
    lambda d, f: d.t.group_by(g).agg(a=f(x.filter(k < 3)), b=f(x.head(1)).sum(), c=f(x.drop_nulls()), d=f(x.shift())),
)
place("window-key", "`PARTITION BY`", lambda d, f: d.t.select(id_, pl.len().over(f(x)), f(x).over(g)))
place("join-key", "a join's condition", lambda d, f: d.t.join(d.t, on=f(x)).select(id_, "id_right"))
place(
    "join-where",
    "a join's condition",
    lambda d, f: d.t.join_where(d.u, f(x) < f(pl.col("id_right") % 5 + 1), f(k) != f(pl.lit(3))),
)
place(
    "outer-join",
    "either side of an outer join",
    lambda d, f: d.u.join(d.t.with_columns(r=f(x)), on="id", how="left").with_columns(f(x)),
)
place("outer-join-filter", "a filter after an outer join", lambda d, f: d.u.join(d.t, "id", "left").filter(f(x) > -3))
place("in-subquery", "`IN` and `EXISTS`", lambda d, f: d.t.filter(f(x).is_in(f(x.tail(5)).implode())))
place(
    "cte",
    "a CTE that is used twice",
    lambda d, f: (c := d.t.select(id_, f(x))).join(c, left_on=id_ + 1, right_on="id"),
)
place("union", "`UNION ALL`", lambda d, f: pl.concat([d.u.with_columns(r=f(pl.lit(n))) for n in (2, 3)]))
place("list-eval", "a lambda", lambda d, f: d.lists.select(xs.list.eval(f(item)), r=xs.list.eval(f(item.drop_nulls()))))
place("arr-eval", "a lambda", lambda d, f: d.arrays.select(xs.arr.eval(f(item))))
place("list-filter", "a lambda", lambda d, f: d.lists.select(xs.list.filter(f(item) % 4 == 0)))
place("fields", "a struct's fields", lambda d, f: d.t.select(pl.struct(x, k).struct.with_fields(r=f(pl.field("x")))))
place("unnested", "a struct's fields", lambda d, f: d.t.select(pl.struct(a=f(x), b=f(k)).struct.unnest()))
place("selector", "a selector", lambda d, f: d.t.select(f(cs.by_name("x", "k")), f(pl.nth(0) % 2 + 1)))
place(
    "common",
    "a common subexpression",
    lambda d, f: d.t.select(a=f(x), b=f(x) + f(k), c=f(k).sum(), d=f(k.head(1)).max()),
)

place = places("Scalars that can fail", "parse_long", "try_parse_long")
is_number = s != "x"
# Where a cast is not guarded either, a `try_` form would only make the row look right.
FAILING = ("parse_long",)
place("case", "behind `CASE`", lambda d, f: d.t.select(id_, pl.when(is_number).then(f(s)), r=f(id_.cast(pl.String))))
place("case-otherwise", "behind `CASE`", lambda d, f: d.t.select(id_, pl.when(s == "x").then(0).otherwise(f(s))))
place(
    "case-selector",
    "behind `CASE`",
    lambda d, f: d.t.with_columns(z=s).select(pl.when(is_number).then(f(cs.by_name("s", "z")))),
)
place(
    "case-twice",
    "twice behind one `CASE`",
    lambda d, f: d.t.select(id_, pl.when(is_number).then(f(s) + f(s))),
    only=FAILING,
)
place("coalesce", "behind `coalesce`", lambda d, f: d.t.select(pl.coalesce(id_, f(s))), only=FAILING)
place("filtered", "after a filter", lambda d, f: d.t.filter(is_number).select(id_, f(s)))
place("filters", "after a filter", lambda d, f: d.t.filter(is_number).filter(f(s) > 1))
place("filters-apart", "after a filter", lambda d, f: d.t.filter(is_number).with_columns(r=k).sort(k).filter(f(s) > 1))
place("filters-in-scan", "after a filter", lambda d, f: d.file.filter(k != 2).filter(f(s) > 1))
place("argument-filtered", "after a filter", lambda d, f: d.t.select(f(s.filter(is_number))))
place(
    "group-filtered", "after a filter", lambda d, f: d.t.group_by(g).agg(f(s.filter(is_number)), r=f(s.slice(3)).sum())
)
place("window-filtered", "after a filter", lambda d, f: d.t.select(id_, f(s.filter(is_number)).max().over(g)))
place(
    "list-filtered",
    "after a filter",
    lambda d, f: d.lists.select(pl.col("texts").list.eval(f(item.filter(item != "x")))),
)
place("list-hidden", "after a filter", lambda d, f: d.lists.select(pl.col("hidden").list.eval(f(item))))
place("joined", "after a join", lambda d, f: d.t.join(d.u, on="id").select(id_, f(s)))
place("joined-filter", "after a join", lambda d, f: d.t.join(d.u, on="id").filter(f(s) > 2))
place("semi-joined", "after a join", lambda d, f: d.t.join(d.u, on="id", how="semi").filter(f(s) > 2))
place("joined-twice", "after a join", lambda d, f: d.t.join(d.u, on="id").join(d.many, left_on=f(s), right_on="id"))
place("guarded-sum", "in an aggregate, behind `CASE`", lambda d, f: d.t.select(pl.when(is_number).then(f(s)).sum()))
place(
    "guarded-group",
    "`CASE` in a group",
    lambda d, f: d.t.group_by(g).agg(pl.when(is_number).then(f(s)).sum()),
    only=FAILING,
)

place = places("`volatile` scalars", "counter")
v = pl.col("v")
place(
    "volatile-twice", "twice in a row", lambda d, f: d.t.select(a=f(), b=f()).select((pl.col("a") == pl.col("b")).sum())
)
place("volatile-aggregate", "inside an aggregate", lambda d, f: d.t.group_by(g).agg(f().n_unique()))
place("volatile-group", "`GROUP BY`", lambda d, f: d.t.group_by(f()).len().select(pl.len()))
place(
    "volatile-filtered",
    "a filtered subquery",
    lambda d, f: d.many.select(v=f()).filter(v % 2 == 0).select((v % 2).max()),
)
place("volatile-join", "after a join", lambda d, f: d.t.join(d.u, how="cross").select(f().n_unique()))
place(
    "volatile-join-key",
    "a join's condition",
    lambda d, f: d.t.join(d.u, left_on=f().cast(pl.Int64) * 0 + 1, right_on="id"),
)
place(
    "volatile-union",
    "`UNION ALL`",
    lambda d, f: pl.concat([d.t.select(v=f().max()), d.t.select(v=f().max())]).select(v.n_unique()),
)
place("volatile-lambda", "a lambda", lambda d, f: d.lists.select(xs.list.eval(f()).list.n_unique()))

AGGREGATES = ("count", "sum", "mean", "max", "count_nulls", "top")
place = places("Aggregates", *AGGREGATES)


def of_single_values(f, values):
    """Arguments that are one value, but no constant."""
    single = [
        values.max(),
        pl.len(),
        pl.len() + 1,
        values.first() * 2,
        values.len(),
        pl.lit(2).sum(),
        pl.lit(pl.Series([5])),
        values.max() + pl.lit(pl.Series([5])).sum(),
    ]
    return [f(one).alias(f"r{n}") for n, one in enumerate(single)]


place("whole", "the select list", lambda d, f: d.t.select(f(x), r=f(x) + f(k)))
place("broadcast", "the select list", lambda d, f: d.t.with_columns(f(x)).filter(k > f(k) / 8))
place("aggregate-constant-column", "the select list", lambda d, f: d.t.with_columns(c=4).select(f(pl.col("c"))))
place("grouped", "`GROUP BY`", lambda d, f: d.t.group_by(g).agg(f(x), f(k + 1), r=f(x) + x))
place("single", "one value as the argument", lambda d, f: d.t.select(of_single_values(f, x)))
place("single-no-rows", "one value as the argument", lambda d, f: d.t.clear().select(of_single_values(f, x)))
place("single-in-group", "one value as the argument", lambda d, f: d.t.group_by(g).agg(of_single_values(f, x)))
place(
    "single-in-window",
    "one value as the argument",
    lambda d, f: d.t.select(one.over(g) for one in of_single_values(f, x)),
)
place(
    "single-in-list",
    "one value as the argument",
    lambda d, f: d.lists.select(xs.list.agg(one).alias(str(n)) for n, one in enumerate(of_single_values(f, item))),
)
place("nested", "one value as the argument", lambda d, f: d.t.group_by(g).agg(f(f(x).cast(pl.Int64))))
place("no-rows", "no rows", lambda d, f: d.t.filter(id_ < 0).select(f(x)))
place("no-groups", "no rows", lambda d, f: d.t.clear().group_by(g).agg(f(x), r=f(pl.len())).select(pl.len()))
place("having", "`HAVING`", lambda d, f: d.t.group_by(g).having(f(x) > 0, f(x) < 4).agg(f(k)))
place(
    "aggregate-order",
    "`ORDER BY`",
    lambda d, f: d.t.group_by(g).agg(f(x)).sort(x, g, descending=True, nulls_last=True).head(2),
)
place("aggregate-join", "after a join", lambda d, f: d.u.join(d.t, on="g", how="left").group_by(id_).agg(f(x)))
place(
    "aggregate-cte",
    "a CTE that is used twice",
    lambda d, f: (c := d.t.group_by(g).agg(f(x))).join_where(c, g < pl.col("g_right")),
)
place("aggregate-union", "`UNION ALL`", lambda d, f: pl.concat([d.t.select(r=f(x)), d.t.select(r=f(k))]))
place(
    "pivot", "`PIVOT`", lambda d, f: d.t.pivot("g", ["a", "b", "d"], index="k", values="x", aggregate_function=f(item))
)
place("distinct", "`DISTINCT`", lambda d, f: d.t.group_by(g).agg(f(x.unique()), f(k.unique())))
place("filter", "`FILTER`", lambda d, f: d.t.group_by(g).agg(f(x.filter(id_ % 2 == 0)), r=f(x.head(0))))
place("call-order", "`ORDER BY` in the call", lambda d, f: d.t.select(f(x.sort_by(-id_))), only=("sum", "listed"))
place(
    "frame-order",
    "`ORDER BY` in the call",
    lambda d, f: d.t.sort(-id_).group_by(k % 2).agg(f(id_)).sort("id"),
    only=("listed",),
)
place("ignore-nulls", "`IGNORE NULLS`", lambda d, f: d.t.group_by(g).agg(f(x.drop_nulls())))
place("list-agg", "a list's elements", lambda d, f: d.lists.select(xs.list.agg(f(item)), r=xs.list.eval(f(item))))
place("arr-agg", "a list's elements", lambda d, f: d.arrays.select(xs.arr.agg(f(item))))
place("aggregate-selector", "a selector", lambda d, f: d.t.drop("s").group_by(g).agg(f(pl.all())))
place(
    "aggregate-field", "a struct's fields", lambda d, f: d.t.select(pl.struct(x).struct.with_fields(r=f(pl.field("x"))))
)

place = places("Aggregates over a window", *AGGREGATES)
place("partition", "a whole partition", lambda d, f: d.t.select(id_, f(x).over(g), f(k).over(g, order_by=-id_)))
place("running", "a running frame", lambda d, f: d.t.select(id_, x.cumulative_eval(f(item))))
place("rows", "`ROWS`", lambda d, f: d.t.select(id_, f(x).rolling("id", period="4i", offset="-3i").over(g)))
place("range", "`RANGE`", lambda d, f: d.t.rolling("k", period="2i").agg(f(x), r=f(pl.len())))
place("empty-frame", "a frame with no rows", lambda d, f: d.t.select(id_, f(x).rolling("id", period="2i", offset="1i")))
place(
    "dynamic",
    "`group_by_dynamic`",
    lambda d, f: d.t.group_by_dynamic("id", every="2i", period="3i", group_by="g").agg(f(x)),
)
place("window-distinct", "`DISTINCT`", lambda d, f: d.t.rolling("id", period="4i").agg(f(x.unique())))
place("window-filter", "`FILTER`", lambda d, f: d.t.rolling("id", period="4i").agg(f(x.filter(id_ != 3))))
place("over-groups", "over groups", lambda d, f: d.t.group_by(g, k).agg(x.max()).with_columns(f(x).over(g)))
place("qualify", "`QUALIFY`", lambda d, f: d.t.filter(f(x).over(g) < 4))

place = places("Table functions", "count_to")
place("from", "`FROM`", lambda d, f: exploded(d.t.select(r=f(pl.lit(3)))))
place("table-where", "under a filter", lambda d, f: exploded(d.t.select(id_, r=f(x))).filter(pl.col("r") > 1, id_ > 1))
place("table-lateral", "beside a table, on its column", lambda d, f: exploded(d.t.with_columns(r=f(x))))
place("table-in-group", "beside a table, on its column", lambda d, f: d.t.group_by(g).agg(a=f(x), b=f(x.max())))
