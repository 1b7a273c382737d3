"""Spark SQL, with the jar."""

# mypy: disable-error-code="import-untyped"

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyspark
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

from .host import Packages, QueryFailed
from .query import Query
from .sql import SqlHost

IS_SPARK_3 = pyspark.__version__.startswith("3.")
SIGNED = {pa.uint8(): pa.int16(), pa.uint16(): pa.int32(), pa.uint32(): pa.int64(), pa.uint64(): pa.decimal128(20, 0)}
LOOPBACK = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.master.rest.enabled": "false",
}


@contextlib.contextmanager
def failing_as_a_query() -> Iterator[None]:
    try:
        yield
    except (PySparkException, Py4JJavaError) as error:
        raise QueryFailed(str(error)) from None


class Spark(SqlHost):
    quote = "`"

    def __init__(self, packages: Packages, folder: Path) -> None:
        super().__init__(packages, folder)
        self.spark = self.session()
        self.views: dict[int, tuple[pa.Table, str]] = {}

    def session(self) -> Any:
        """One JVM on this computer."""
        jar = self.packages.file(f"{self.packages.name}.jar")
        os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_DIRS=str(self.folder), PYSPARK_PYTHON=sys.executable)
        settings: dict[str, Any] = LOOPBACK | {
            "spark.jars": str(jar),
            "spark.log.level": "OFF",
            # Tiny queries never repay the optimising compiler.
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.timeType.enabled": "true",
            "spark.sql.warehouse.dir": str(self.folder),
        }
        spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
        if IS_SPARK_3:
            catalog = self.packages.module._library.RECORD["spark_catalog"]
            spark.conf.set(f"spark.sql.catalog.{self.packages.name}", catalog)
            spark.sql(f"SHOW FUNCTIONS IN {self.identifier(self.packages.name)}").collect()
        return spark

    def text_literal(self, text: str) -> str:
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"

    def in_order(self, call: str, keys: str) -> str:
        return f"{call} WITHIN GROUP (ORDER BY {keys})"

    def list_literal(self, numbers: list[Any]) -> str:
        return f"array({', '.join(map(repr, numbers))})"

    def holds(self, answer: pa.Array) -> pa.Array:
        return answer.cast(signed(answer.type))

    def values(self, column: pa.ChunkedArray) -> list[Any]:
        def plain(value: Any) -> Any:
            if isinstance(value, dict) and list(value) == ["value", "metadata"] and isinstance(value["value"], bytes):
                return pyspark.sql.VariantVal(**value).toJson()
            if isinstance(value, dict):
                return {name: plain(part) for name, part in value.items()}
            return type(value)(map(plain, value)) if isinstance(value, list | tuple) else value

        return list(map(plain, column.to_pylist()))

    def frame(self, table: pa.Table) -> Any:
        plain = [
            column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
            for column in table.columns
        ]
        held = pa.table(list(map(self.holds, plain)), names=table.column_names)
        schema = from_arrow_schema(held.schema, prefer_timestamp_ntz=True)
        if table.num_rows > 10_000:
            return self.spark.read.schema(schema).parquet(str(self.parquet(table)))
        if IS_SPARK_3:
            columns = (column.to_pylist(maps_as_pydicts="strict") for column in held.columns)
            return self.spark.createDataFrame(list(zip(*columns, strict=True)), schema)
        return self.spark.createDataFrame(held, schema)

    def view(self, table: pa.Table) -> str:
        if id(table) not in self.views:
            name = f"table{len(self.views)}"
            self.frame(table).createOrReplaceTempView(name)
            self.views[id(table)] = (table, name)
        return self.views[id(table)][1]

    def run(self, query: Query) -> pa.Table:
        # Spark's columns have no zone of their own: the session's stands for it.
        zones = (getattr(field.type, "tz", None) for field in query.table.schema)
        self.spark.conf.set("spark.sql.session.timeZone", next(filter(None, zones), "UTC"))
        with failing_as_a_query():
            result = self.spark.sql(self.sql(query, self.view(query.table)))
            if not IS_SPARK_3:
                return result.toArrow()
            batches = result._collect_as_arrow()
            return pa.Table.from_batches(batches, None if batches else to_arrow_schema(result.schema))


def signed(arrow: pa.DataType) -> pa.DataType:
    if pa.types.is_list(arrow) or pa.types.is_fixed_size_list(arrow):
        return pa.list_(signed(arrow.value_type))
    return SIGNED.get(arrow, arrow)
