"""`eager`, on each kind of value that it takes. The conformance suite has its answers on Arrow arrays."""

import datetime as dt
import decimal
import gc
import pickle
import threading
import time
import uuid
import zoneinfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import wheels
from pandas.testing import assert_series_equal


@pytest.fixture(scope="module")
def eager(dist):
    return wheels.module(dist).eager


PARIS = zoneinfo.ZoneInfo("Europe/Paris")


@pytest.mark.parametrize(
    ("name", "arguments", "result"),
    [
        ("add", (1, 2), 3),
        ("add", (1, None), None),
        ("add", (np.int32(1), pa.scalar(2)), 3),
        ("add", (1, pd.NA), None),
        ("add", ([1, pd.NA], 1), [2, None]),
        ("day_later", ([pd.NaT],), [None]),
        ("next_date", (np.datetime64("2024-02-28"),), dt.date(2024, 2, 29)),
        ("day_later", (np.datetime64("2024-02-28", "ns"),), pd.Timestamp("2024-02-29").to_pydatetime()),
        (
            "start_of_day",
            (pd.Timestamp("2024-03-09 02:00+05:30"),),
            pd.Timestamp("2024-03-09 00:00+05:30").to_pydatetime(),
        ),
        ("seven", (), 7),
        ("negate", (True,), False),
        ("negative_or_zero", (None,), 0),
        ("next_tinyint", (1,), 2),
        ("next_ulong", (2**64 - 2,), 2**64 - 1),
        ("half_double", (float("inf"),), float("inf")),
        ("half_double", (3,), 1.5),
        ("upper", ("é\0\\\n😀",), "É\0\\\n😀"),
        ("reverse_bytes", (b"\0\xff\n",), b"\n\xff\0"),
        ("same_decimal", (decimal.Decimal("-1.50"),), decimal.Decimal("-1.50")),
        ("next_date", (dt.date(2024, 2, 28),), dt.date(2024, 2, 29)),
        ("next_date", ("2024-12-31",), dt.date(2025, 1, 1)),
        ("try_parse_long", ("soon",), None),
        ("day_later", (pd.Timestamp("1969-12-30 23:59:59.5"),), pd.Timestamp("1969-12-31 23:59:59.5").to_pydatetime()),
        ("start_of_day", (dt.datetime(2025, 3, 30, 12, tzinfo=PARIS),), dt.datetime(2025, 3, 30, tzinfo=PARIS)),
        ("twice_as_long", (dt.timedelta(hours=-1),), dt.timedelta(hours=-2)),
        ("word_counts", ("a b b",), {"a": 1, "b": 2}),
        ("inverted", ({1: 2},), {2: 1}),
        ("script_next_uuid", (uuid.UUID(int=1),), str(uuid.UUID(int=2))),
        ("words", ("a b",), ["a", "b"]),
        ("count_to", (2, 3), [2, 3]),
        # A list is one value if that fits, and otherwise a column.
        ("bag_sum", ([1, 2],), 3),
        ("bag_sum", (np.array([1, 2]),), 3),
        ("bag_sum", ([[1, 2], [3]],), [3, 3]),
        ("add", ([1, None], 1), [2, None]),
        ("add", ([], 1), []),
        ("next_tinyint", ([None, 1, 2],), [None, 2, 3]),
        ("next_date", (["2024-12-31"],), [dt.date(2025, 1, 1)]),
        ("mean", ([1, 2, None],), 1.5),
        ("count", ([],), 0),
        ("top", ([1, 3, 2], 2), [3, 2]),
        ("cum_sum", ([1, 2, 3],), [1, 3, 6]),
    ],
)
def test_plain_values(eager, name, arguments, result):
    for _ in range(2):
        given = getattr(eager, name)(*arguments)
        assert (given, type(given)) == (result, type(result))


def test_names_defaults_and_tuples(eager):
    assert (eager.script_affine(1, plus=5), eager.count_to(last=2, first=2)) == (7, [2])
    [row] = eager.numbered_words("a")
    assert row == pickle.loads(pickle.dumps(row)) == (1, "a") and row.word == "a"
    assert eager.antipode(eager.antipode((10.0, 20.0))) == (10.0, 20.0)


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda f: f.add("a", 1), TypeError, "fits no overload"),
        (lambda f: f.parse_long("x"), ValueError, r"suite.parse_long\('x'\) failed"),
        (lambda f: f.next_date("soon"), TypeError, "cast argument 1 to date"),
        (lambda f: f.next_tinyint([1, 300]), TypeError, "300 does not fit"),
        (lambda f: f.add(np.ones(2, int), np.ones(1, int)), ValueError, "different lengths: 2 and 1"),
        (lambda f: f.add(object(), 1), TypeError, "argument 1: a value of the type object"),
        (lambda f: f.add([1, "a"], 1), TypeError, "different types"),
        (lambda f: f.add(np.ones(2, complex), 1), TypeError, "complex"),
        (lambda f: f.add(pd.DataFrame({"a": [1]}), 1), TypeError, "DataFrame is not one column"),
        (lambda f: f.has_prefix("a", pa.array(["a"])), TypeError, "constant"),
        (lambda f: f.add(pl.col("a"), 1), TypeError, r"of Polars; for that, call suite.add\(..\)"),
        (lambda f: f.add(pd.Series([1], [0]), pd.Series([1, 2], [1, 1])), ValueError, "repeated labels"),
        (
            lambda f: f.add(levels := pd.Series([1], [[1], [2]]).rename_axis(["x", "y"]), levels.swaplevel()),
            ValueError,
            "different levels",
        ),
        (lambda f: f.sum_all(pd.Series([1, 2], [1, 0]), pd.Series([1, 2]), [1, 2]), TypeError, "fits no overload"),
        (lambda f: f.day_later([dt.datetime.now(PARIS), dt.datetime.now(dt.UTC)]), ValueError, "several zones"),
    ],
)
def test_errors_name_their_cause(eager, call, kind, message):
    with pytest.raises(kind, match=message):
        call(eager)


def test_numpy_in_any_layout(eager):
    for numbers in (
        np.arange(6.0)[::2],
        np.array([0, 2, 4], ">f8"),
        np.array([0, 2, 4], "f2"),
        np.array([0, 2, 4], "u1"),
    ):
        halves = eager.half_double(numbers)
        assert (type(halves), halves.dtype, halves.tolist()) == (np.ndarray, np.float64, [0, 1, 2])
    assert np.isnan(eager.half_double(np.array([np.nan]))).all() and eager.count(np.array([np.nan])) == 1
    assert eager.add(np.ma.masked_array([1, 2], [True, False]), [3, 4]).tolist() == [None, 6]
    assert eager.negate(np.array([True, False])).tolist() == [False, True]
    assert eager.upper(np.array(["a", "bc"])).tolist() == ["A", "BC"]
    assert eager.next_date(np.array(["2024-02-28", "NaT"], "M8[D]")).astype(str).tolist() == ["2024-02-29", "NaT"]
    assert eager.script_dot(np.array([[1, 2], [3, 4]], "f4"), np.array([1, 1], "f4")).tolist() == [3, 7]
    assert eager.add(np.array([], int), 1).dtype == np.int64


def test_a_result_is_the_callers_own(eager):
    halves = eager.half_double(np.arange(100_000.0))
    view = halves[1:]
    del halves
    gc.collect()
    eager.half_double(np.zeros(100_000))
    view[0] = -1
    assert view[:3].tolist() == [-1, 1, 1.5]


def test_pandas_missing_values_are_nulls(eager):
    for dtype in ("float64", "Float64", "Int64", "object", "category", "double[pyarrow]"):
        numbers = pd.Series([1, None, 3], dtype=dtype)
        assert (eager.count(numbers), eager.mean(numbers)) == (2, 2), dtype
    for dtype in ("str", "string[python]", "object", "category"):
        assert eager.upper(pd.Series(["a", np.nan], dtype=dtype)).isna().tolist() == [False, True], dtype


def test_an_empty_column_of_a_file_fits_any_parameter(eager):
    assert eager.upper(pd.Series([np.nan, np.nan])).isna().tolist() == [True, True]


def test_pandas_gets_its_own_types_back(eager):
    assert_series_equal(eager.upper(pd.Series(["a", None], [5, 3], name="n")), pd.Series(["A", None], [5, 3], name="n"))
    assert_series_equal(eager.half_double(pd.Series([1, None])), pd.Series([0.5, None]))
    assert_series_equal(
        eager.try_parse_long(pd.Series([str(2**62 + 1), "x"])), pd.Series([2**62 + 1, None], dtype="Int64")
    )
    assert_series_equal(eager.add(pd.Series([1], dtype="int64[pyarrow]"), 1), pd.Series([2], dtype="int64[pyarrow]"))
    times = pd.Series(pd.to_datetime(["2025-03-30 12:00", None])).dt.tz_localize("Europe/Paris")
    assert_series_equal(eager.start_of_day(times), times.dt.normalize())
    assert eager.latest(times) == times[0]
    assert eager.words(pd.Series(["a b"])).tolist() == [["a", "b"]]
    assert eager.add(pd.Index([1]), 1).equals(pd.Index([2]))


def test_series_are_aligned_as_pandas_aligns_them(eager):
    a, b = pd.Series([1, 2**62 + 1, 3], ["c", "a", "b"]), pd.Series([10, 20], ["b", "a"])
    assert_series_equal(eager.add(a, b), a.astype("Int64") + b.astype("Int64"))


def test_aggregates_in_groups(eager, flights):
    delays = pd.read_parquet(flights, columns=["carrier", "dep_delay"]).astype({"dep_delay": float}).groupby("carrier")
    assert_series_equal(delays["dep_delay"].agg(eager.mean), delays["dep_delay"].mean())


def test_arrow_libraries_get_their_own_kind(eager):
    assert eager.add(pa.array([1, 2]).slice(1), 1) == pa.array([3])
    assert eager.same_text(pa.array(["a" * 20] * 200_000)) == pa.array(["a" * 20] * 200_000)
    assert eager.add(pa.chunked_array([[1], [], [2, 3]]), pa.array([1, 1, 1])) == pa.chunked_array([[2, 3, 4]])
    assert eager.upper(pl.Series("n", ["a", None])).equals(pl.Series("n", ["A", None]), check_names=True)

    class Other:
        def __arrow_c_array__(self, requested_schema=None):
            return pa.array([1]).__arrow_c_array__()

    assert pa.array(eager.add(Other(), 1)) == pa.array([2])


def test_arrow_memory_is_given_back(eager):
    gc.collect()
    before = pa.total_allocated_bytes()
    for column in (pa.array(["a" * 20] * 1000), pa.chunked_array([["1"] * 1000])):
        eager.same_text(column)
        with pytest.raises(TypeError):
            eager.add(column, 1)
    del column
    gc.collect()
    assert pa.total_allocated_bytes() == before


def test_other_threads_run_during_a_call(eager):
    call = threading.Thread(target=eager.pause, args=(0.5,))
    call.start()
    turns = 0
    while call.is_alive():
        turns += 1
        time.sleep(0.001)
    assert turns > 20


def test_large_results_never_share_their_memory(eager):
    numbers = np.arange(5_000_000.0)
    eager.half_double(numbers)
    first, second = eager.half_double(numbers), eager.half_double(-numbers)
    assert np.array_equal(first, numbers / 2) and np.array_equal(second, -first)
