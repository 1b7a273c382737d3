"""Intervals, maps and JSON at the edges of the command."""

import duckdb


def test_a_map_with_other_keys_is_written_as_an_object(run):
    query = "select map([1, 2], [0.5, null]) as n, map([date '2025-01-02'], ['a']) as d"
    assert run.ok("query", "--format", "jsonl", query).stdout == '{"n":{"1":0.5,"2":null},"d":{"2025-01-02":"a"}}\n'


def test_a_parquet_interval_comes_with_a_warning(run, tmp_path):
    duckdb.sql("select interval '14 months 3 days' as span").write_parquet(str(tmp_path / "spans.parquet"))
    done = run("query", f"select * from '{tmp_path}/spans.parquet'")
    assert "any months in the intervals of `span` cannot be read" in done.stderr


def test_a_json_result_that_may_be_text_is_refused(run):
    source = (
        'from typing import Annotated\ndef same(j: Annotated[object, "json"]) -> Annotated[object, "json"]: return j'
    )
    assert "must be hinted as a dict" in run.fails("query", "--script", run.write("j.py", source), "select same('1')")
