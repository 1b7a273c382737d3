"""What is particular to Polars. The conformance suite has the rest."""

import copy
import datetime as dt
import enum
import gc
import itertools
import operator
import os
import pickle
import re
import subprocess
import sys
import textwrap
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest
import wheels
from polars.exceptions import ComputeError, InvalidOperationError
from polars.testing import assert_frame_equal, assert_series_equal

a, b, g, text = map(pl.col, ("a", "b", "g", "text"))
ROWS = pl.DataFrame(
    {"g": ["x", "y", "x", "y"], "a": [12, None, 7, 9], "text": ["#b", None, "12", "more than twelve bytes"]}
)


@pytest.fixture(scope="module")
def suite(dist):
    return wheels.module(dist)


@pytest.fixture(params=["eager", "in-memory", "streaming"])
def run(request):
    """Runs a query on a frame in one of Polars' engines, which must give the schema that was planned."""

    def run(frame, query):
        result = query(frame) if request.param == "eager" else query(frame.lazy()).collect(engine=request.param)
        assert result.schema == query(frame.lazy()).collect_schema()
        return result

    return run


def chunked(values, *cuts):
    whole = pl.Series(values)
    ends = [0, *cuts, len(values)]
    series = pl.concat([whole[start:end] for start, end in itertools.pairwise(ends)], rechunk=False)
    assert series.n_chunks() == len(cuts) + 1
    return series


def test_scalars_equal_the_built_in_expressions(suite, run):
    ours = run(ROWS, lambda rows: rows.select(suite.add(a, 6), suite.upper("text"), b=suite.add(a, a.max())))
    assert_frame_equal(ours, ROWS.select(a + 6, text.str.to_uppercase(), b=a + a.max()))


def test_a_function_is_a_predicate(suite, run):
    assert run(ROWS, lambda rows: rows.filter(suite.has_prefix(text, prefix="#")))["a"].to_list() == [12]


def test_a_selector_makes_a_call_for_each_column(suite, run):
    frame = pl.DataFrame({"a": [3], "b": [1.5]})
    assert run(frame, lambda rows: rows.select(suite.square(pl.all()))).to_dicts() == [{"a": 9, "b": 2.25}]
    assert run(frame, lambda rows: rows.select(suite.max(pl.all()))).to_dicts() == [{"a": 3, "b": 1.5}]


def test_group_by(suite, run):
    def query(rows, total, add):
        sums = {"sum": total(a), "some": total(a.filter(a > 8)), "twice": total(add(a, a)), "list": add(a, a.min())}
        return rows.group_by("g").agg(**sums).sort("g")

    ours = run(ROWS, lambda rows: query(rows, suite.sum, suite.add))
    assert_frame_equal(ours, query(ROWS, pl.Expr.sum, pl.Expr.add))


def test_an_aggregate_of_a_constant_sees_every_row(suite, run):
    sums = {"plain": suite.sum(2), "literal": suite.sum(pl.lit(2)), "beside": suite.weighted_mean(a, pl.lit(2))}
    assert run(ROWS, lambda rows: rows.select(**sums)).rows() == [(8, 8, 28 / 3)]
    assert run(ROWS.head(3), lambda rows: rows.group_by("g").agg(**sums).sort("g")).rows() == [
        ("x", 4, 4, 9.5),
        ("y", 2, 2, None),
    ]


def test_an_aggregate_of_a_reduced_column_sees_one_row(suite, run):
    assert run(ROWS, lambda rows: rows.select(sum=suite.sum(a.max()), count=suite.count(a.max()))).rows() == [(12, 1)]


def test_only_constants_are_repeated_for_an_aggregate(suite, run):
    calls = {"len": suite.sum(pl.len()), "beside": suite.weighted_mean(pl.len(), 2), "call": suite.sum(suite.add(1, 2))}
    calls |= {"series": suite.count(pl.lit(pl.Series(["one row"]))), "text": suite.count(pl.lit("each row"))}
    calls |= {"list": suite.sum(pl.lit([1, 2]).list.agg(pl.element().max()))}
    assert run(ROWS, lambda rows: rows.select(**calls)).rows() == [(4, 4, 12, 1, 4, 8)]
    lists = pl.DataFrame({"a": [[5, 1, 2]]})
    assert run(lists, lambda rows: rows.select(a.list.agg(suite.sum(pl.element().max())))).item() == 5


def test_an_aggregate_of_no_rows(suite, run):
    calls = {"count": suite.count(a), "beside": suite.weighted_mean(a, pl.lit(2)), "constant": suite.count(1)}
    assert run(ROWS.clear(), lambda rows: rows.select(**calls)).rows() == [(0, None, 0)]
    assert run(ROWS.clear(), lambda rows: rows.group_by("g").agg(**calls)).rows() == []
    none = run(ROWS, lambda rows: rows.group_by("g").agg(suite.count(a.filter(a > 10))).sort("g"))
    assert none.rows() == [("x", 1), ("y", 0)]


def test_over(suite, run):
    ours = run(ROWS, lambda rows: rows.select(suite.mean(a).over(g), top=suite.top(a, count=1).over(g)))
    assert ours.rows() == [(9.5, [12]), (9.0, [9]), (9.5, [12]), (9.0, [9])]


def test_inside_a_list(suite, run):
    frame = pl.DataFrame({"a": [[1, 2], [], None, [5]]})
    calls = {"each": a.list.eval(suite.square(pl.element())), "all": a.list.agg(suite.product(pl.element()))}
    assert run(frame, lambda rows: rows.select(**calls)).rows() == [([1, 4], 2), ([], 1), (None, None), ([25], 5)]


def test_a_file_streams_to_a_file(suite, flights, tmp_path):
    rows = pl.scan_parquet(flights)
    rows.select(suite.upper("tailnum"), suite.add("distance", 1)).sink_parquet(tmp_path / "out.parquet")
    expected = rows.select(pl.col("tailnum").str.to_uppercase(), pl.col("distance") + 1).collect()
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet"), expected)


def test_columns_cut_into_different_chunks(suite):
    left, right = [None if n % 7 == 0 else n for n in range(200)], list(range(1000, 1200))
    x, y = chunked(left, 1, 70, 71), chunked(right, 3, 70, 199)
    assert_series_equal(pl.select(suite.add(x, y)).to_series(), x + y)
    assert pl.select(suite.weighted_mean(x, y)).item() == (x * y).sum() / y.filter(x.is_not_null()).sum()


def test_columns_longer_than_a_batch(suite, run):
    frame = pl.select(a=pl.int_range(140_000)).with_columns(g=a % 3, text=a.cast(pl.String))

    def queries(add, same_text):
        yield lambda rows: rows.select(add(a, 1), same_text(text))
        yield lambda rows: rows.group_by(g).agg(add(a, a.min()), b=add(a.reverse(), 1)).sort(g)
        yield lambda rows: rows.select(a.implode().list.eval(add(pl.element(), 1)))

    for ours, theirs in zip(queries(suite.add, suite.same_text), queries(pl.Expr.add, lambda x: x), strict=True):
        assert_frame_equal(run(frame, ours), theirs(frame))


@pytest.mark.parametrize("dtype", [pl.Categorical, pl.Enum(["unused", "6", "4"])])
def test_categories_are_text(suite, run, dtype):
    # The category that no row has would fail the query if it were evaluated.
    frame = pl.DataFrame({"a": pl.Series(["unused", "4", None, "6", "4"], dtype=dtype)})[1:]
    ours = run(frame, lambda rows: rows.select(suite.parse_long(a), b=suite.joined(pl.lit("-"), a, a)))
    assert ours.rows() == [(4, "4-4"), (None, ""), (6, "6-6"), (4, "4-4")]
    assert run(frame, lambda rows: rows.select(suite.alphabet(a))).item() == "46"


@pytest.mark.parametrize(
    "series",
    [
        pl.Series([None] * 4),
        pl.Series([[None], None, [None, None], []]),
        pl.Series([True, None, False] * 5),
        pl.Series([[7, 8], [1], None, [2, 3, 4]]),
        pl.Series([[1, 2], None, [3, 4], [5, 6]], dtype=pl.Array(pl.Int8, 2)),
        pl.Series([{"p": 1, "Q": None}, None, {"p": 3, "Q": None}, {"p": None, "Q": None}]),
        pl.Series([{"x": 1}, None, {"y": 2, "z": None}, {}], dtype=pl.Map(pl.String, pl.Int64)),
        pl.Series([["p"], None, ["q", None], []], dtype=pl.List(pl.Categorical)),
    ],
    ids=lambda series: str(series.dtype),
)
def test_every_slice_is_read_where_it_lies(suite, series):
    for start in range(4):
        assert series[start:].to_frame("a").select(suite.greater(a, a))["a"].to_list() == series[start:].to_list()


@pytest.mark.parametrize(
    "value",
    [
        *(True, -(2**63), 10**37, 1.5, float("inf"), b"\0\xff", Decimal("1.50"), Decimal("1E+3")),
        *(dt.date(1, 1, 1), dt.time(1, 2, 3, 4), dt.timedelta(days=-1, microseconds=1), dt.datetime(1969, 1, 2, 3)),
        dt.datetime(2025, 11, 2, 1, 30, fold=1, tzinfo=ZoneInfo("America/New_York")).astimezone(dt.UTC),
        dt.datetime(2025, 6, 1, tzinfo=ZoneInfo("Asia/Kolkata")),
        dt.datetime(2025, 6, 1, tzinfo=dt.timezone(dt.timedelta(hours=5, minutes=30))),
        *([], [1, 2.5, None], [Decimal("1.5"), Decimal("10.25"), 3], [[], [1]], ["x", "x"], [["x"]] * 2),
        *({"k": 1, "l": None}, np.int8(3), np.float64(0.5), enum.IntEnum("Size", "ONE").ONE),
    ],
    ids=repr,
)
def test_a_constant_arrives_unchanged(suite, value):
    assert pl.select(suite.greater(value, value)).to_series().to_list() == [value]


def test_constants_of_a_tuple_and_a_bag(suite):
    assert pl.select(suite.antipode((1, 10.0))).item() == {"lat": -1.0, "Lon": -170.0}
    assert pl.select(suite.bag_sum([(1,), (2,)]), b=suite.bag_sum(np.arange(4))).row(0) == (3, 6)


def test_a_constant_is_given_by_place_or_by_name(suite):
    calls = [suite.scaled(a), suite.scaled(a, 2), suite.scaled(a, factor=3), suite.scaled(factor=pl.lit(4), n="a")]
    assert [ROWS.select(call).item(0, 0) for call in calls] == [120, 24, 36, 48]


def test_constants_alone_act_as_a_literal(suite, run):
    assert pl.select(suite.add(1, 2)).to_dicts() == [{"add": 3}]
    assert run(ROWS, lambda rows: rows.with_columns(suite.seven()))["seven"].to_list() == [7] * 4


def test_volatile_calls_are_never_shared(suite, run):
    calls = {"p": suite.counter(), "q": suite.counter(), "r": suite.counter(pl.lit(1)), "s": suite.counter(a.max())}
    calls |= {"t": suite.counter(a), "u": suite.counter(a)}
    assert run(ROWS, lambda rows: rows.select(**calls)).unpivot()["value"].n_unique() == 24


@pytest.mark.parametrize(
    ("query", "calls"),
    [
        pytest.param(lambda rows, f: rows.with_columns(r=f(a)).filter(pl.col("r") % 2 == 0), 600, id="subquery"),
        pytest.param(lambda rows, f: rows.filter(f(a) % 2 == 0), 600, id="filter"),
        pytest.param(lambda rows, f: rows.filter(f(g) % 2 == 0), 600, id="filter-on-partition"),
        pytest.param(lambda rows, f: rows.filter(f(pl.nth(0)) % 2 == 0, a >= 0), 600, id="filter-on-selector"),
        pytest.param(lambda rows, f: rows.filter(b < 10).filter(f(a) % 2 == 0), 10, id="second-filter"),
        pytest.param(lambda rows, f: rows.filter(f(a) % 2 == 0).filter(b < 10), 600, id="first-filter"),
        pytest.param(lambda rows, f: rows.group_by(a).len().filter(f(a) % 2 == 0), 3, id="filter-on-groups"),
        pytest.param(lambda rows, f: rows.join(rows.head(1), on="a").filter(f(a) % 2 == 0), 200, id="filter-on-join"),
        pytest.param(lambda rows, f: rows.with_columns(k=1).select(f("k")), 600, id="constant-column"),
        pytest.param(lambda rows, f: rows.with_columns(k=1).select(f(pl.col("k").head(7))), 7, id="fewer-rows"),
        pytest.param(lambda rows, f: rows.group_by(a).agg(f(b.filter(b < 10))), 10, id="in-groups"),
        pytest.param(lambda rows, f: rows.rolling("b", period="2i").agg(f(a)), 1199, id="in-frames"),
        pytest.param(lambda rows, f: rows.select(pl.concat_list(a, b).list.eval(f(pl.element()))), 1200, id="in-lists"),
        pytest.param(lambda rows, f: rows.select(pl.struct(a).struct.with_fields(f(pl.field("a")))), 600, id="field"),
    ],
)
@pytest.mark.parametrize("engine", ["in-memory", "streaming"])
def test_a_volatile_function_is_bound_once_and_runs_once_a_row(suite, partitioned, tmp_path, query, calls, engine):
    (tmp_path / "first").write_text("0")
    path = str(tmp_path / "first")
    before = pl.select(suite.counter(pl.Series([1]))).item()
    query(partitioned, suite.counter).collect(engine=engine)
    assert pl.select(suite.counter(pl.Series([1]))).item() - before == calls + 1
    # A second binding would start its numbers again.
    numbers = []

    def numbered(column):
        call = suite.numbered_from_file(column, path)
        return call.map_batches(lambda batch: numbers.extend(batch) or batch, return_dtype=pl.Int64)

    query(partitioned, numbered).collect(engine=engine)
    assert sorted(numbers) == list(range(calls))


@pytest.fixture(scope="module")
def partitioned(tmp_path_factory):
    """Files in which Polars could test `g` once for each file, and `a` once for each entry of a dictionary."""
    folder = tmp_path_factory.mktemp("partitioned")
    pl.select(a=pl.int_range(600) % 3, b=pl.int_range(600), g=pl.int_range(600) // 200).write_parquet(
        folder, partition_by="g"
    )
    return pl.scan_parquet(folder)


def test_a_volatile_function_is_bound_again_for_each_query(suite, run, tmp_path):
    file = tmp_path / "first"
    numbers = suite.numbered_from_file(a, str(file))
    for first in (10, 20):
        file.write_text(str(first))
        assert sorted(run(ROWS, lambda rows: rows.select(numbers))["a"]) == list(range(first, first + 4))
    planned = ROWS.lazy().select(numbers.min())
    planned.collect_schema()
    for first in (30, 40):
        file.write_text(str(first))
        assert planned.collect().item() == first
    file.unlink()
    with pytest.raises(ComputeError, match="suite.numbered_from_file.* No such file"):
        planned.collect()


def test_a_volatile_result_may_change_its_type_between_queries_only(suite, tmp_path):
    file = tmp_path / "places"
    query = ROWS.lazy().select(suite.scaled_by_file(str(file)))
    for places in (1, 2):
        file.write_text(str(places))
        assert query.collect().dtypes == [pl.Decimal(9, places)]

    def edit(rows):
        file.write_text("3")
        return rows

    with pytest.raises(ComputeError, match="its result's type changed after it was planned"):
        ROWS.lazy().map_batches(edit).select(suite.scaled_by_file(str(file))).collect()
    assert query.collect().dtypes == [pl.Decimal(9, 3)]


def test_the_fields_of_a_volatile_struct_come_from_one_call(suite, run):
    pair = suite.twin_fields()
    for taken_apart in (
        lambda: pair.struct.unnest(),
        lambda: pair.struct.field("left", "right"),
        lambda: pair.struct["^.*t$"],
        lambda: pair.alias("pair").over(g).struct.unnest(),
    ):
        with pytest.raises(InvalidOperationError, match="again for each field .* the frame's `unnest`"):
            taken_apart()
    pairs = run(ROWS, lambda rows: rows.select(pair).unnest("twin_fields").filter(pl.col("left") >= 0))
    assert pairs["left"].equals(pairs["right"]) and pairs["left"].n_unique() == 4
    assert run(ROWS, lambda rows: rows.select(pair.struct.field("left").n_unique())).item() == 4


def test_polars_repeats_a_volatile_call_that_another_expression_unnests(suite, run):
    pairs = run(ROWS, lambda rows: rows.select(pl.when(g != "").then(suite.twin_fields()).struct.unnest()))
    assert pairs.unpivot()["value"].n_unique() == 8


def test_a_guard_does_not_stop_a_volatile_call(suite, run):
    before = pl.select(suite.counter(pl.Series([0]))).item()
    numbers = run(ROWS, lambda rows: rows.select(pl.when(g == "x").then(suite.counter(a)).drop_nulls()))
    assert (len(numbers), pl.select(suite.counter(pl.Series([0]))).item()) == (2, before + 1 + len(ROWS))


def test_a_call_is_an_expression_that_pickles(suite):
    calls = pickle.loads(pickle.dumps([suite.add(a.drop_nulls(), 1).sum(), suite.counter().n_unique()]))
    assert ROWS.select(calls).rows() == [(31, 4)]


@pytest.mark.parametrize(
    "query",
    [
        pytest.param(lambda rows, f: rows.filter(g == "x").filter(f() > 0).select(f()), id="filter"),
        pytest.param(lambda rows, f: rows.select(pl.when(g == "x").then(f()).drop_nulls()), id="when"),
        pytest.param(
            lambda rows, f: rows.join(rows.filter(g == "x").select(a), on="a").filter(f() > 0).select(f()), id="join"
        ),
    ],
)
def test_a_function_that_returns_no_error_is_guarded_too(suite, run, query):
    """One panics, one is a script, and one has its argument cast from bytes."""
    frame = pl.DataFrame({"g": ["x", "y"], "a": [1, 0], "b": [b"1", b"no number"]})
    for call in (lambda: suite.divide(1, a), lambda: suite.inverse(a), lambda: suite.half_double(b) * 2):
        assert run(frame, lambda rows, call=call: query(rows, call)).rows() == [(1,)]


@pytest.mark.parametrize(
    "series",
    [
        pl.Series([None, None]),
        pl.Series([{"p": 1}, None]),
        pl.Series([[1, 2], None], dtype=pl.Array(pl.Int8, 2)),
        pl.Series([{"x": 1}, None], dtype=pl.Map(pl.String, pl.Int64)),
        pl.Series(["p", None], dtype=pl.Enum(["p"])),
        pl.Series([Decimal("1.5"), None]),
        pl.Series([dt.datetime(2025, 6, 1, tzinfo=ZoneInfo("Asia/Kolkata")), None]),
    ],
    ids=lambda series: str(series.dtype),
)
def test_a_filtered_argument_of_any_type_arrives_unchanged(suite, run, series):
    frame = pl.DataFrame({"a": series, "g": 1})
    for kept in (a.head(1), a.tail(1), a.head(2), a.head(0)):
        ours = suite.greater(kept, kept)
        assert run(frame, lambda rows, ours=ours: rows.select(ours)).rows() == frame.select(kept).rows()
        assert (
            run(frame, lambda rows, ours=ours: rows.group_by(g).agg(ours)).rows() == frame.group_by(g).agg(kept).rows()
        )


def test_scalars_stream(suite, partitioned):
    calls = {"each": suite.add(a, 1), "try": suite.try_add(a, 1), "volatile": suite.counter(a), "none": suite.counter()}
    for query in (
        partitioned.filter(suite.square(a) > 1).select(**calls),
        partitioned.select(suite.add(a.drop_nulls(), 1)),
    ):
        graph = query.show_graph(engine="streaming", plan_stage="physical", raw_output=True)
        assert "udf" in graph
        assert not re.search(r'label="(in-memory-map|columnar-function|reduce)', graph)
    whole = partitioned.select(suite.sum(a)).show_graph(engine="streaming", plan_stage="physical", raw_output=True)
    assert 'label="columnar-function' in whole


def test_a_filter_reaches_the_scan_where_no_row_is_removed_before_it(suite, partitioned):
    assert "SELECTION" in partitioned.filter(suite.square(a) > 1).explain()
    joined = partitioned.join(pl.LazyFrame({"b": [1]}), on="b", maintain_order="left")
    assert "SELECTION" not in joined.filter(suite.square(a) > 1).explain()
    assert "SELECTION" in joined.filter(suite.try_square(a) > 1).explain()


@pytest.mark.parametrize("engine", ["in-memory", "streaming"])
def test_equal_calls_are_computed_once(suite, engine):
    query = ROWS.lazy().select(p=suite.square("a"), q=suite.square("a") + 1, r=suite.add(a, 1), s=suite.add(a, 2))
    assert query.explain(engine=engine).count(":udf(") == 3


@pytest.mark.parametrize(
    ("function", "column", "advice"),
    [
        ("next_uint", pl.Series([1]), "pl.UInt32"),
        ("half_float", pl.Series([1.5]), "pl.Float32"),
        ("next_biginteger", pl.Series([1.0]), "pl.Decimal(38, 0)"),
        ("same_decimal", pl.Series(["1.5"]), "pl.Decimal(38, 9)"),
        ("upper", pl.Series([1]), "pl.String"),
        ("bag_sum", pl.Series([[1.0]]), "pl.List(pl.Int64)"),
        ("next_date", pl.Series([dt.datetime(2025, 1, 1)]), "pl.Date (text needs `str.to_date`)"),
    ],
)
def test_advice_to_cast_is_in_the_words_of_polars(suite, function, column, advice):
    call = getattr(suite, function)
    with pytest.raises(ComputeError, match=re.escape(f"cast argument 1 to {advice}")):
        pl.select(call(column))
    assert pl.select(call(column.cast(eval(advice.partition(" (")[0])))).to_series().count() == 1


def test_a_factory_runs_once_and_old_calls_make_room(suite):
    def preparation(constant):
        return ROWS.select(suite.preparation(a, constant)).item(0, 0)

    first = preparation("kept")
    assert preparation("kept") == first
    others = {preparation(str(n)) for n in range(300)}
    assert len(others) == 300
    assert preparation("kept") > max(others)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.square(text), "suite.square(chararray) fits no overload; the candidates are:\n  suite.square("),
        (lambda s: s.max(text), "suite.max(chararray) fits no overload"),
        (lambda s: s.has_prefix(text, ""), "the prefix is empty"),
        (lambda s: s.has_prefix(text, g), "argument 2 (`prefix`) must be a constant"),
        (lambda s: s.panic_in(a, "new"), "panicked: boom in new"),
        (lambda s: s.count(a.cast(pl.Int128)), 'suite.count: the column "a" holds Int128'),
        (lambda s: s.count(pl.struct(a.cast(pl.UInt128))), "holds UInt128"),
        (lambda s: s.count(a.cast(pl.Float16)), "holds Float16, which functions do not take; cast it to Float32"),
        (lambda s: s.count(pl.Series([object()], dtype=pl.Object)), "holds Object"),
        (lambda s: s.round_to(a.cast(pl.Decimal(9, 0)), -1), "cannot have a negative scale"),
        (lambda s: s.add(a, 10**38), "suite.add: argument 2: an integer may have at most 38 digits"),
        (lambda s: s.count(Decimal("NaN")), "NaN is not a decimal"),
        (lambda s: s.bag_sum([1, "x"]), "the items are of different types: long and chararray"),
        (lambda s: s.count([2**53 + 1, 0.5]), "9007199254740993 does not fit the type double"),
    ],
)
def test_a_bad_call_fails_at_collect_schema(suite, call, message):
    query = ROWS.lazy().select(call(suite))
    with pytest.raises(ComputeError, match=re.escape(message)):
        query.collect_schema()


def endless():
    bag = []
    bag.append(bag)
    return bag


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda s: s.add(a), TypeError, "suite.add(_) fits no overload; the candidates are:\n  suite.add(long, long)"),
        (lambda s: s.scaled(a, fact=2), TypeError, "its parameters are (n, factor)"),
        (lambda s: s.count_to(), TypeError, "its parameters are (first, last) or (last)"),
        (lambda s: s.add(a, {1}), TypeError, "suite.add: argument 2: a value of the type set cannot be a constant"),
        (lambda s: s.count(np.datetime64(1, "ns")), TypeError, "datetime64 cannot be a constant"),
        (lambda s: s.count(pd.Timestamp(1)), ValueError, "finer than a microsecond"),
        (lambda s: s.count(dt.time(1, tzinfo=dt.UTC)), ValueError, "a time of day has no zone"),
        (lambda s: s.has_prefix(text, "\ud800"), ValueError, "argument 2"),
        (lambda s: s.count(endless()), ValueError, "nest at most 64 deep"),
    ],
)
def test_arguments_that_python_can_see_are_wrong_fail_at_once(suite, call, error, message):
    with pytest.raises(error, match=re.escape(message)):
        call(suite)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (lambda s, rows: rows.select(s.parse_long(text.head(1))), "suite.parse_long('#b') failed: invalid digit"),
        (lambda s, rows: rows.select(s.panic_in(a, "eval")), "panicked: boom in eval"),
        (lambda s, rows: rows.group_by(g).agg(s.panic_at(a // 7)), "suite.panic_at(1) panicked: boom in update"),
    ],
)
def test_a_failure_ends_only_its_query(suite, run, query, message):
    with pytest.raises(ComputeError, match=re.escape(message)):
        run(ROWS, lambda rows: query(suite, rows))
    assert run(ROWS, lambda rows: rows.select(suite.sum(a))).item() == 28


def test_columns_of_different_lengths(suite):
    for call in (suite.add, suite.weighted_mean):
        with pytest.raises(ComputeError, match="its arguments have different lengths: 4 and 2"):
            ROWS.select(call(a, a.head(2)))


def test_borrowed_text_outlives_its_column(suite):
    def column():
        return pl.select(a=pl.format("row {} has more than twelve bytes", pl.int_range(10_000)))

    result = column().select(suite.same_text(a))
    gc.collect()
    assert_frame_equal(result, column())


def test_inputs_and_results_are_released(suite):
    def resident_megabytes():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") >> 20

    def churn(rounds):
        for _ in range(rounds):
            frame = pl.DataFrame({"a": pl.Series([os.urandom(4) * 1_000_000], dtype=pl.Binary)})
            assert frame.select(suite.greater(a, a)).height == 1
            with pytest.raises(ComputeError, match="cannot read"):
                frame.select(suite.next_long(a))

    churn(5)
    before = resident_megabytes()
    churn(40)
    assert resident_megabytes() - before < 100, "each round handles 4 MB, and 160 MB would be kept"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("suite.blanks(pl.int_range(2**17) + 2**15)", "more than 2147483647 bytes"),
        ("suite.count(functools.reduce(lambda inner, _: [inner], range(100_000), 1))", "at most 64 deep"),
        ("suite.count(functools.reduce(lambda inner, _: pl.struct(inner), range(65), pl.lit(1)))", "at most 64 deep"),
        ("suite.count(10**100_000)", "at most 38 digits"),
        ("suite.count(decimal.Decimal('1e999999999'))", "at most 38 digits"),
    ],
)
def test_a_limit_gives_its_error_in_little_memory(suite, call, message):
    program = f"""
        import decimal, functools, resource
        resource.setrlimit(resource.RLIMIT_AS, (3_000_000_000, 3_000_000_000))
        import polars as pl, suite
        try:
            pl.select({call})
        except (pl.exceptions.ComputeError, ValueError) as error:
            print(error)
        print(pl.select(suite.seven()).item())
    """
    # Each thread reserves address space of its own.
    environment = os.environ | {"PYTHONPATH": str(Path(suite.__file__).parents[1]), "POLARS_MAX_THREADS": "2"}
    command = [sys.executable, "-c", textwrap.dedent(program)]
    finished = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert finished.returncode == 0, finished.stderr
    assert message in finished.stdout
    assert finished.stdout.endswith("\n7\n")


def test_a_zone_has_our_rules_and_not_those_of_polars(suite):
    noon = pl.DataFrame({"at": [4_118_126_400_000_000]}).cast(pl.Datetime("us", "Europe/Berlin"))
    midnights = noon.select(suite.start_of_day("at").dt.epoch("s"), own=pl.col("at").dt.truncate("1d").dt.epoch("s"))
    assert midnights.row(0) == (4_118_076_000, 4_118_079_600)


@pytest.mark.parametrize("groups", [1, 3, 1024, 5000])
def test_groups_of_every_size_are_aggregated_together(suite, run, groups):
    random = np.random.default_rng(groups)
    keys = np.concatenate([np.arange(groups), random.zipf(1.2, 200_000) % groups])
    frame = pl.DataFrame({"g": keys, "a": random.integers(0, 99, len(keys))}).with_columns(b=pl.when(a > 9).then(a))
    even = a % 2 == 0
    ours = (
        suite.sum(b),
        suite.count_nulls(b),
        suite.count(a.filter(even)),
        suite.count(1),
        suite.weighted_mean(a, a.max() + 1),
    )
    theirs = pl.when(b.count() > 0).then(b.sum()), b.null_count(), even.sum(), pl.len(), a.mean()
    ours, theirs = ({str(place): call for place, call in enumerate(calls)} for calls in (ours, theirs))
    results = (run(frame, lambda rows, calls=calls: rows.group_by(g).agg(**calls).sort(g)) for calls in (ours, theirs))
    assert_frame_equal(*results, check_dtypes=False)


def test_only_groups_that_do_not_overlap_are_copied_for_one_call(suite):
    rows, call = pl.LazyFrame({"g": [1, 1, 2], "a": [1, 2, 3], "xs": [[1], [2], []]}), suite.sum(a)
    derived = (-call.cast(pl.Float64) // -1 * 2 - call).name.to_lowercase()
    for each in (call, derived, pickle.loads(pickle.dumps(derived))):
        for query in (rows.group_by(g).agg(each), rows.select(each.over(g))):
            assert "implode" in query.explain() and query.collect()["a"].unique().to_list() == [3]
        for query in (
            rows.rolling("a", period="2i", group_by=g).agg(r=each),
            rows.select(r=each.rolling("a", period="2i")),
        ):
            assert "implode" not in query.explain() and query.collect()["r"][1] == 3
    assert "implode" in rows.select(pl.col("xs").list.agg(suite.sum(pl.element()))).explain()
    assert "implode" not in rows.select(call).explain()


@pytest.mark.parametrize("name", ["lt", "le", "gt", "ge", "eq", "ne", "add", "sub", "pow", "mod"])
def test_an_operator_names_its_result_after_its_left_side(suite, name):
    rows, apply = pl.DataFrame({"a": [1, 2], "b": [3, 4]}), getattr(operator, name)
    for call in (suite.sum(a), suite.counter(a) * 0 + 3):
        assert isinstance(call, pl.Expr)
        assert_frame_equal(rows.with_columns(apply(b, call)), rows.with_columns(apply(b, a.sum())))
        assert_frame_equal(rows.with_columns(apply(call, b)), rows.with_columns(apply(a.sum(), b)))


def test_a_call_does_all_that_an_expression_does(suite):
    for call in (suite.sum(a), suite.counter(a)):
        special = {name for name, member in vars(pl.Expr).items() if name.startswith("__") and callable(member)}
        assert special - set(dir(type(call))) <= {"__setstate__"}
        assert "udf" in repr(call) and call.meta.output_name() == np.sqrt(call).meta.output_name() == "a"
        assert copy.deepcopy(call).meta.eq(call.pipe(pl.Expr.alias, "b").meta.undo_aliases())
        with pytest.raises(TypeError, match="ambiguous"):
            bool(call)
