"""Tells the SQL engines apart without importing any."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import _duckdb, _spark, _sqlite

# The attribute that has an Ibis backend's own connection.
_IBIS_CONNECTIONS = {"duckdb": "con", "sqlite": "con", "datafusion": "con", "pyspark": "_session"}


def register(target: Any, types: Mapping[str, Sequence[object]] | None) -> None:
    classes = [(base.__module__.split(".")[0].lstrip("_"), base.__name__) for base in type(target).__mro__]
    if ("ibis", "BaseBackend") in classes:
        if target.name not in _IBIS_CONNECTIONS:
            raise TypeError(f"register takes Ibis' backends {', '.join(_IBIS_CONNECTIONS)}, and not {target.name}")
        return register(getattr(target, _IBIS_CONNECTIONS[target.name]), types)
    if ("datafusion", "SessionContext") in classes:
        from . import _datafusion

        return _datafusion.register(target, types or {})
    if types is not None:
        raise TypeError("only a DataFusion context takes `types`; other engines choose the overload for each call")
    for base in classes:
        if load := _LOADERS.get(base):
            return load(target)
    raise TypeError(
        "register takes a DuckDB connection, a connection of sqlite3 or apsw, a DataFusion context, an Ibis backend "
        f"or a Spark session, not {type(target).__module__}.{type(target).__qualname__}"
    )


_LOADERS: dict[tuple[str, str], Callable[[Any], None]] = {
    ("duckdb", "DuckDBPyConnection"): _duckdb.register,
    ("sqlite3", "Connection"): _sqlite.register,
    ("apsw", "Connection"): _sqlite.register,
    ("pyspark", "SparkSession"): _spark.register,
}
