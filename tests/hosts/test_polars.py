"""What is particular to Polars. The conformance suite has the rest."""

import datetime as dt
import enum
import gc
import itertools
import os
import re
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest
import wheels
from polars.exceptions import ComputeError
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
        (lambda s: s.count(pl.Series([{1: 1}], dtype=pl.Map(pl.Int8, pl.Int8))), "a map's keys must be text"),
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
