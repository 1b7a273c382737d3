"""Loads the wheel's library into a connection of `sqlite3` or `apsw`."""

from typing import Any

from . import _library


def register(connection: Any) -> None:
    path = _library.file("SQLite")
    if not hasattr(connection, "enable_load_extension"):
        raise RuntimeError("this Python's sqlite3 was built without extensions; use a connection of apsw")
    connection.enable_load_extension(True)
    try:
        connection.load_extension(str(path))
    finally:
        connection.enable_load_extension(False)
