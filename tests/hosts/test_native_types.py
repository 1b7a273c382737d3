"""Where an engine has a type of its own, functions take it and give it."""

import enum
import uuid

import duckdb
import polars as pl
import pytest
from adapter_duckdb import Adapter as DuckDB
from conformance.host import QueryFailed, adapter

ID = "f81d4fae-7dec-11d0-a765-00a0c91e6bf6"


class DuckDBV1(DuckDB):
    suffix = "v1.duckdb_extension"


@pytest.fixture(scope="module")
def hosts(dist, udf, tmp_path_factory):
    opened = {}

    def host(name):
        if name not in opened:
            kind = DuckDBV1 if name == "duckdb_v1" else adapter(name)
            opened[name] = kind.start(dist, udf, tmp_path_factory.mktemp(name))
        return opened[name]

    yield host
    for each in opened.values():
        each.close()


IN_DUCKDB = {
    f"suite_next_uuid('{ID}'::UUID)": uuid.UUID(ID[:-1] + "7"),
    f"suite_next_uuid('{ID}') > uuid '7fffffff-0000-0000-0000-000000000000'": True,
    f"suite_letter_at('{ID}'::UUID, 1)": "8",
    "to_json([suite_wrapped_json('[1]'::JSON)])": '[{"in":[1]}]',
    "typeof(suite_raised('Low'::ENUM('x', 'Low')))": "ENUM('Low', 'so''so', 'High')",
    "suite_raised('Low') < suite_raised('High')": True,
    "array_inner_product(suite_turned([1, 2, 3]::FLOAT[3]), [1, 0, 0]::FLOAT[3])": 2.0,
    "(DATE '2025-01-31' + suite_doubled_interval(INTERVAL '1 month 1 day'))::VARCHAR": "2025-04-02 00:00:00",
    "suite_interval_text(to_hours(3000000))": "125000 days",
    "suite_inverted(MAP {1: 2})[2]": 1,
    "suite_inverted(MAP {})": {},
    "typeof(suite_everything(1).spans)": "MAP(UUID, INTERVAL)",
    "(SELECT sum(suite_turned(CASE WHEN i % 3 > 0 THEN [0, i, 0] END)[1]) FROM range(6000) t(i))": 12_000_000,
}


@pytest.mark.parametrize("name", ["duckdb", "duckdb_v1"])
@pytest.mark.parametrize("expression", IN_DUCKDB)
def test_duckdb(hosts, name, expression):
    assert hosts(name).execute(f"SELECT {expression}") == [(IN_DUCKDB[expression],)]


def test_duckdb_names_a_bad_row_by_its_uuid(hosts):
    with pytest.raises(duckdb.Error, match=f"is_loopback\\('{ID}'\\)"):
        hosts("duckdb").connection.execute(f"SELECT suite_is_loopback(id) FROM (VALUES ('{ID}'::UUID)) t(id)")


IN_SPARK = {
    "typeof(suite_wrapped_json('1'))": "variant",
    "variant_get(suite_wrapped_json(parse_json(concat('[', id, ']'))), '$.in[0]', 'int')": 1,
    "suite_interval_text(make_ym_interval(-1, CAST(id AS INT)))": "-11 months",
    "suite_interval_text(INTERVAL 14 MONTHS)": "14 months",
    "suite_interval_text(make_interval(0, 1, 0, -2, 0, 0, id))": "1 month -2 days 1 second",
    "suite_interval_text(INTERVAL 36 HOURS)": "1 day 43200 seconds",
    "CAST(TIMESTAMP_NTZ '2025-01-31' + suite_doubled_interval(make_interval(0, id)) AS STRING)": "2025-03-31 00:00:00",
    "suite_inverted(map(id, 2))[2]": 1,
}


@pytest.mark.parametrize("expression", IN_SPARK)
def test_spark(hosts, expression):
    assert hosts("spark").execute(f"SELECT {expression} FROM range(1, 2)") == [(IN_SPARK[expression],)]


IN_SQLITE = {
    "json_array(suite_wrapped_json(json_array(1)))": '[{"in":[1]}]',
    "hex(suite_turned('[0, 1, 2]'))": "0000803F0000004000000000",
    "suite_dot(suite_turned(x'0000803F0000004000000000'), '[1, 0, 0]')": 2.0,
    "date('2025-01-15', suite_doubled_interval('1 month'))": "2025-03-15",
    "suite_everything(1) ->> '$.document[1]'": "é",
}


@pytest.mark.parametrize("expression", IN_SQLITE)
def test_sqlite(hosts, expression):
    assert hosts("sqlite").execute(f"SELECT {expression}") == [(IN_SQLITE[expression],)]


def test_sqlite_refuses_a_blob_that_is_not_whole_floats(hosts):
    with pytest.raises(QueryFailed, match="each float takes 4 bytes"):
        hosts("sqlite").execute("SELECT suite_turned(x'000000')")


def test_datafusion(hosts):
    asked = (
        "arrow_typeof(suite_turned([1, 2, 3])), suite_interval_text(suite_doubled_interval(INTERVAL '1 month 1 day'))"
    )
    assert hosts("datafusion").execute(f"SELECT {asked}") == [("FixedSizeList(3 x Float32)", "2 months 2 days")]
    with pytest.raises(QueryFailed, match="fits no overload"):
        hosts("datafusion").execute("SELECT suite_float_count([x]) FROM (VALUES (0.5), (1.5)) t(x)")


@pytest.mark.parametrize("name", ["datafusion", "duckdb", "duckdb_v1", "sqlite", "spark"])
def test_a_sum_reaches_a_long(hosts, name):
    assert hosts(name).execute("SELECT suite_next_long(sum(x)) FROM (SELECT 1 AS x UNION ALL SELECT 2) t") == [(4,)]


def test_polars(hosts):
    suite, levels = hosts("polars").library, pl.Enum(["Low", "so'so", "High"])
    frame = pl.DataFrame({"v": [[1, 2, 3], None], "level": ["High", "Low"], "n": [1, 2]})
    frame = frame.cast({"v": pl.Array(pl.Float32, 3), "level": pl.Enum(["High", "Low"]), "n": pl.Int32})
    results = frame.select(suite.turned("v"), suite.raised("level"), suite.everything("n").struct.field("all levels"))
    assert results.dtypes == [pl.Array(pl.Float32, 3), levels, pl.List(levels)]
    assert results.sort("level").rows() == [(None, "so'so", ["High", "Low"]), ([2, 3, 1], "High", ["High", "Low"])]
    low = enum.Enum("Level", {"LOW": "Low"}).LOW
    constants = pl.select(a=suite.next_uuid(uuid.UUID(ID)), b=suite.raised(low), c=suite.inverted({1: 2}))
    assert constants.row(0) == (ID[:-1] + "7", "so'so", {2: 1})
