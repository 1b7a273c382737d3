"""Loads the library into SQL engines, none of which is imported here."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from . import _library


def register(target: object) -> None:
    for base in type(target).__mro__:
        if load := _LOADERS.get((base.__module__.split(".")[0].lstrip("_"), base.__name__)):
            return load(target)
    raise TypeError(
        "register takes a DuckDB connection, a connection of sqlite3 or apsw, or a Spark session, "
        f"not {type(target).__module__}.{type(target).__qualname__}"
    )


def _duckdb(connection: Any) -> None:
    # A cursor of its own leaves the caller's pending result alone.
    with connection.cursor() as cursor:
        query = "SELECT library_version, current_setting('allow_unsigned_extensions') FROM pragma_version()"
        release, allows_unsigned = cursor.execute(query).fetchone()
        path = _library.file("DuckDB" if release == _library.DUCKDB_RELEASE else "DuckDB v1")
        if not allows_unsigned:
            raise RuntimeError(
                f"DuckDB loads {_library.NAME} only in a connection made with "
                'duckdb.connect(config={"allow_unsigned_extensions": "true"})'
            )
        cursor.execute("LOAD '" + str(path).replace("'", "''") + "'")


def _sqlite(connection: Any) -> None:
    path = _library.file("SQLite")
    if not hasattr(connection, "enable_load_extension"):
        raise RuntimeError("this Python's sqlite3 was built without extensions; use a connection of apsw")
    connection.enable_load_extension(True)
    try:
        connection.load_extension(str(path))
    finally:
        connection.enable_load_extension(False)


def _spark(session: Any) -> None:
    jar = _library.file("Spark")
    if type(session).__module__.startswith("pyspark.sql.connect"):
        session.addArtifact(str(jar))
    else:
        # Where `--jars` would have put it. After ADD JAR, only the thread that ran it finds a catalog's class.
        loader = session._jsparkSession.sharedState().jarClassLoader().getParent()
        loader.addURL(session._jvm.java.net.URL(jar.as_uri()))
        session._jsc.addJar(jar.as_uri())
    session.conf.set(f"spark.sql.catalog.{_library.NAME}", _library.SPARK_CATALOG)


_LOADERS: dict[tuple[str, str], Callable[[Any], None]] = {
    ("duckdb", "DuckDBPyConnection"): _duckdb,
    ("sqlite3", "Connection"): _sqlite,
    ("apsw", "Connection"): _sqlite,
    ("pyspark", "SparkSession"): _spark,
}
