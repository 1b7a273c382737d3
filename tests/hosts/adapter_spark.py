"""The conformance suite in Spark SQL, on a cluster that has the jar."""

import re
from dataclasses import replace
from typing import ClassVar

import spark_cluster
from conformance.cases import CASES
from conformance.clauses import AGGREGATES, FUNCTIONS, PLACES
from conformance.clauses_sql import expanded
from conformance.host import Delegation, Lack, Leniency, OwnPlace, Refusal, Release
from conformance.sql import Dialect, SqlHost
from pyspark.sql import Observation
from pyspark.sql.functions import expr
from udf_hosts.in_spark import Spark, failing_as_a_query
from udf_hosts.query import Lateral


def streaming(place, sql):
    """The functions of a place, over a stream of the table's files that takes one file at a time."""
    return replace(PLACES[place], name=f"streaming-{place}", title="streaming", sql=sql)


def observed(host, functions, is_twin):
    spellings = [FUNCTIONS[name].twin if is_twin else FUNCTIONS[name].ours for name in functions]
    calls = [expr(expanded("{f(x)} AS " + name, [each])) for name, each in zip(functions, spellings, strict=True)]
    observation = Observation()
    with failing_as_a_query():
        host.spark.table("t").observe(observation, *calls).collect()
        return [tuple(observation.get.values())]


NO_TIME = Refusal(("time",), "This Spark has no `TIME` type.", "time64.* is not supported")
NO_VIEWS = Refusal(
    ("view", "volatile-view", "aggregate-view", "table-view"),
    "`mine_add` counts as a temporary function, so only a temporary view can call it.",
    "references to the temporary object",
)


class Adapter(Spark, SqlHost):
    title = "Spark"
    releases = (
        Release(
            "Spark 3.5",
            ("pyspark==3.5.10",),
            refusals=(
                NO_TIME,
                Refusal(
                    ("ordered", "ordered-falling", "ordered-two-keys", "ordered-long", "ordered-error"),
                    "This Spark has no `WITHIN GROUP`. Call `_by`, or use a window.",
                    "Syntax error",
                ),
            ),
            clauses=(NO_VIEWS, Lack(("recursive", "window-filter", "qualify", "within-group"))),
        ),
        Release(
            "Spark 4.0",
            ("pyspark==4.0.5",),
            (NO_TIME,),
            clauses=(NO_VIEWS, Lack(("recursive", "window-filter", "qualify"))),
        ),
        Release("Spark 4.1", ("pyspark==4.1.4",), clauses=(NO_VIEWS, Lack(("window-filter", "qualify")))),
        Release(
            "Spark Connect",
            (),
            dialects=(
                Dialect(
                    tuple(name for name, case in CASES.items() if isinstance(case.query.shape, Lateral)),
                    "After `register`, a table function on a column needs `LATERAL`.",
                ),
            ),
        ),
    )
    dialects = (
        Dialect(
            tuple(name for name in CASES if name.startswith("ordered")), "Write `f(x) WITHIN GROUP (ORDER BY key)`."
        ),
        Dialect(("vector-literal", "float-literals"), "Write a list as `array(1, 2)`."),
    )
    leniencies = (
        Leniency(("constant-from-column",), "A column may stand for a constant: `new` runs again when it changes."),
        Leniency(("batch-size",), "Spark calls with one row at a time."),
    )
    delegations = (
        Delegation(("distinct", "distinct-two-arguments"), "Spark drops the repeats."),
        Delegation(("filter", "filter-is-not-null"), "Spark drops the rows."),
        Delegation(
            tuple(
                name for name, case in CASES.items() if name.startswith("window") and case.query.shape.start is not None
            ),
            "Spark aggregates each sliding frame from scratch.",
        ),
    )
    own_places = (
        streaming("select", "SELECT id, [[{f(x)} AS r#]] FROM stream_of_t"),
        streaming("grouped", "SELECT g, [[{f(x)} AS r#]] FROM stream_of_t GROUP BY g"),
        streaming("from", "SELECT t.id, a.@ FROM stream_of_t AS t, LATERAL {f(t.x)} AS a"),
        OwnPlace("observe", "Aggregates", "`DataFrame.observe`", AGGREGATES, observed),
    )
    twins: ClassVar = {
        "counter": "CAST(rand() * 1e15 AS BIGINT)",
        "listed": "listagg(string($), ',')",
        "count_to": ("explode(sequence(1L, $))", "col"),
        "table-lateral:count_to": ("LATERAL explode(sequence(1L, $))", "col"),
        "table_by_arrow": ("explode(collection => sequence(2L, $))", "col"),
        "scalar_by_colon": "(120 / abs(a := $))",
    }
    clauses = (
        Lack(("named:scalar_by_colon", "index", "generated", "call-order", "window-call-order")),
        Lack(("groups", "exclude-row", "exclude-ties", "window-distinct")),
        Lack(("ignore-nulls", "window-ignore-nulls", "window-ignore-nulls-inside")),
        # Spark takes no volatile call among an aggregate's arguments.
        Lack(("volatile-aggregate", "volatile-union", "volatile-subquery", "volatile-lambda")),
        Refusal(
            ("within-group",), "An aggregate that is not `ordered` refuses an order.", "does not support WITHIN GROUP"
        ),
    )

    def session(self):
        return (
            spark_cluster.session(self.dist, is_connect=True) if self.is_connect else spark_cluster.session(self.dist)
        )

    def load(self, name, table):
        self.frame(table).write.mode("overwrite").saveAsTable(name)
        stream = self.spark.readStream.option("maxFilesPerTrigger", 1).table(name)
        stream.createOrReplaceTempView(f"stream_of_{name}")

    @property
    def is_connect(self):
        return self.title == "Spark Connect"

    def lateral(self, call, columns, table):
        return (
            super()
            .lateral(call, columns, table)
            .replace(" AS t, ", " AS t, LATERAL " if self.is_connect else " AS t, ")
        )

    def respelled(self, place, sql):
        if self.is_connect:
            sql = sql.replace(", {f(t.", ", LATERAL {f(t.")
        return re.sub(r"list_transform\(\[(.*?)\]", r"transform(array(\1)", sql)

    def execute(self, sql, arguments=None):
        with failing_as_a_query():
            frame = self.spark.sql(sql, arguments)
            if frame.isStreaming:
                mode = "complete" if "GROUP BY" in sql else "append"
                sink = frame.writeStream.format("memory").queryName("streamed").outputMode(mode)
                sink.trigger(availableNow=True).start().awaitTermination()
                frame = self.spark.table("streamed")
            return [tuple(row) for row in frame.collect()]

    def execute_prepared(self, sql, values):
        return [self.execute(sql.replace("$1", ":first"), {"first": value}) for value in values]
