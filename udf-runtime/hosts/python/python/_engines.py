"""Tells the SQL engines apart without importing any."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from . import _duckdb, _spark, _sqlite


def register(target: object) -> None:
    for base in type(target).__mro__:
        if load := _LOADERS.get((base.__module__.split(".")[0].lstrip("_"), base.__name__)):
            return load(target)
    raise TypeError(
        "register takes a DuckDB connection, a connection of sqlite3 or apsw, or a Spark session, "
        f"not {type(target).__module__}.{type(target).__qualname__}"
    )


_LOADERS: dict[tuple[str, str], Callable[[Any], None]] = {
    ("duckdb", "DuckDBPyConnection"): _duckdb.register,
    ("sqlite3", "Connection"): _sqlite.register,
    ("apsw", "Connection"): _sqlite.register,
    ("pyspark", "SparkSession"): _spark.register,
}
