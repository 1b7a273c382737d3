"""Loads the wheel's library into a DuckDB connection."""

import functools
from pathlib import Path
from typing import Any

from . import _library


def register(connection: Any) -> None:
    # A cursor of its own leaves the caller's pending result alone.
    with connection.cursor() as cursor:
        query = "SELECT library_version, current_setting('allow_unsigned_extensions') FROM pragma_version()"
        release, allows_unsigned = cursor.execute(query).fetchone()
        path = _library.file("DuckDB") if release == _library.RECORD["duckdb_release"] else _v1_file()
        if not allows_unsigned:
            raise RuntimeError(
                f"DuckDB loads {_library.NAME} only in a connection made with "
                'duckdb.connect(config={"allow_unsigned_extensions": "true"})'
            )
        cursor.execute("LOAD '" + str(path).replace("'", "''") + "'")


@functools.cache
def _v1_file() -> Path:
    """The same library under another footer."""
    footer = bytes.fromhex(_library.RECORD["duckdb_v1_footer"])
    contents = _library.file("DuckDB").read_bytes()[: -len(footer)] + footer
    path = _library.temporary(_library.RECORD["duckdb_v1_file"])
    path.write_bytes(contents)
    return path
