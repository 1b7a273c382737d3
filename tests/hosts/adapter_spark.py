"""The conformance suite in Spark SQL, on a cluster that has the jar."""

import pyarrow as pa
import spark_cluster
from conformance.host import Leniency, QueryFailed, Refusal
from conformance.sql import SqlHost
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql.pandas.types import from_arrow_schema

SIGNED = {pa.uint8(): pa.int16(), pa.uint16(): pa.int32(), pa.uint32(): pa.int64(), pa.uint64(): pa.decimal128(20, 0)}


class Adapter(SqlHost):
    title = "Spark"
    refusals = (
        Refusal(
            ("constant-date", "constant-chooses"),
            "Analysis hides a constant's value, so text does not pass for a date. Write `DATE '2024-12-31'`.",
            r"\(chararray\) fits no overload",
        ),
        Refusal(
            ("type-from-constant", "type-from-column"),
            "Analysis hides a constant's value, so the type cannot be known.",
            "must be a constant when the query is planned",
        ),
        Refusal(
            ("aggregate-constant-no-rows",),
            "Constants arrive with the first row, so such an aggregate fails over no rows at all.",
            "no row has brought its constant arguments",
        ),
        Refusal(
            ("table-limit",),
            "A table function gives all of one call's rows as an array before Spark reads any.",
            "boom in next",
        ),
    )
    leniencies = (
        Leniency(("constant-from-column",), "A column may stand for a constant: `new` runs again when it changes."),
    )

    def __init__(self, dist, udf, folder):
        super().__init__(dist, udf, folder)
        self.spark = spark_cluster.session(dist)
        self.views = {}

    def name(self, function):
        return f"suite.{function}"

    def expression(self, argument):
        if isinstance(argument, str):
            return "'" + argument.replace("\\", "\\\\").replace("'", "\\'") + "'"
        return super().expression(argument)

    def rows(self, call, columns):
        return f"{'explode' if len(columns) == 1 else 'inline'}({self.call(call)}) AS f({', '.join(columns)})"

    def lateral(self, call, columns, table):
        return f"SELECT t.id, f.* FROM {table} AS t, LATERAL {self.rows(call, columns)}"

    def standalone(self, call, columns):
        return f"SELECT * FROM {self.rows(call, columns)}"

    def holds(self, answer):
        return answer.cast(SIGNED.get(answer.type, answer.type))

    def view(self, table):
        if id(table) not in self.views:
            plain = [
                column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
                for column in table.columns
            ]
            held = pa.table(list(map(self.holds, plain)), names=table.column_names)
            schema = from_arrow_schema(held.schema, prefer_timestamp_ntz=True)
            if table.num_rows > 10_000:
                frame = self.spark.read.schema(schema).parquet(str(self.parquet(table)))
            else:
                frame = self.spark.createDataFrame(held, schema)
            self.views[id(table)] = (table, f"table{len(self.views)}")
            frame.createOrReplaceTempView(self.views[id(table)][1])
        return self.views[id(table)][1]

    def run(self, query):
        # Spark's columns have no zone of their own: the session's stands for it.
        zones = (getattr(field.type, "tz", None) for field in query.table.schema)
        self.spark.conf.set("spark.sql.session.timeZone", next(filter(None, zones), "UTC"))
        try:
            return self.spark.sql(self.sql(query, self.view(query.table))).toArrow()
        except (PySparkException, Py4JJavaError) as error:
            raise QueryFailed(str(error)) from None
