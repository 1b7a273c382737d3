from __future__ import annotations

import typing as _typing

from . import _engines, _polars  # noqa: F401

if _typing.TYPE_CHECKING:
    from . import _types as _t

# Takes the names that a `def` cannot have.
_NAMES = globals()


def register(target: _t.Engine, /) -> None:
    """Makes this library's functions callable in SQL.

    `target` is a DuckDB connection, a connection of `sqlite3` or `apsw`, or a Spark session.
    """
    _engines.register(target)
