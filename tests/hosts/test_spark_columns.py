"""The wheel's `spark`, in a session that starts with nothing of the library. The executors never have its package."""

import datetime
import subprocess
import sys
from pathlib import Path

import ibis
import pytest
import spark_cluster
import wheels


def check(spark, suite):
    from pyspark.sql import Window
    from pyspark.sql import functions as F

    def first(*columns):
        return tuple(frame.select(*columns).first())

    def plan(column):
        return (
            frame.select(column)._explain_string()
            if is_connect
            else frame.select(column)._jdf.queryExecution().toString()
        )

    f, is_connect = suite.spark, "connect" in type(spark).__module__
    frame = spark.createDataFrame([(1, "a b"), (2, "c"), (3, None)], "n long, s string").coalesce(1)
    assert first(f.add("n", 1), f.upper(F.col("s")), f.try_parse_long("s"), f.words("s")) == (
        2,
        "A B",
        None,
        ["a", "b"],
    )
    assert first(f.mean("n"), f.top("n", 2), f.has_prefix(F.max("s"), "c")) == (2, [3, 2], True)
    assert first(f.sum("n").over(Window.rowsBetween(0, 1)), f.affine("n", plus=5)) == (3, 7)
    noon = datetime.datetime.fromisoformat("2024-01-01T12:00")
    assert first(f.bag_sum([1, 2]), f.look_up({"a": 1}, F.lit("a")), f.day_later(noon)) == (3, 1, noon.replace(day=2))

    assert first(f.shout("s"), f.script_affine("n", plus=5)) == ("A B!", 7)
    assert "ArrowEvalPython" in plan(f.shout("s")) and "Python" not in plan(f.upper("s"))
    assert [row[0] for row in frame.select(f.try_inverse(F.col("n") - 1.0)).collect()] == [None, 1, 0.5]
    with pytest.raises(Exception, match="fits no overload"):
        first(f.script_affine("n", [1, 2, 3]))
    with pytest.raises(Exception, match=r"inverse\(0.0\) failed"):
        first(f.inverse(F.col("n") - 1.0))

    if not is_connect:
        backend = ibis.pyspark.connect(spark)
        suite.register(backend)
        assert backend.execute(suite.ibis.add(ibis.literal(1, "int64"), 2)) == 3

    with pytest.raises(TypeError, match=r"the Column of PySpark; for that, call suite.spark.add\(..\)"):
        suite.add(F.col("n"), 1)
    with pytest.raises(TypeError, match="call suite.spark.add"):
        suite.eager.add(F.col("n"), 1)


@pytest.mark.parametrize("kind", ["classic", "connect"])
def test_columns_and_the_notebook(dist, root, kind):
    program = f"import conformance, test_spark_columns as t; t.main({str(dist)!r}, {str(root)!r}, {kind!r})"
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=Path(__file__).parent, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr[-4000:]


def main(dist, root, kind):
    spark = spark_cluster.start("local[2]", {}) if kind == "classic" else spark_cluster.start_connect({})
    check(spark, wheels.module(Path(dist)))
    page = (Path(root) / "docs/guide/notebook.md").read_text().replace("mine", "suite")
    cells = [part.partition("```")[0] for part in page.split("```python\n")[1:]]
    assert len(cells) > 2
    exec("\n".join(cells), {})  # noqa: S102
