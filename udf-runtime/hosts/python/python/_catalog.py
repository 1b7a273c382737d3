"""The library's functions, as `udf build` listed them."""

from __future__ import annotations

import functools
import json
from typing import Any, NamedTuple

from . import _library


class Function(NamedTuple):
    """One of the library's functions."""

    name: str
    # "scalar", "aggregate" or "table".
    kind: str
    sql_name: str
    overloads: tuple[str, ...]
    help: str


@functools.cache
def entries() -> dict[str, dict[str, Any]]:
    """By the names that the library's own messages use."""
    listed: dict[str, dict[str, Any]] = json.loads((_library.FOLDER / "functions.json").read_text(encoding="utf-8"))
    return listed


def entry(function: str) -> dict[str, Any]:
    return entries()[function]


def functions() -> list[Function]:
    """The library's functions, without their `try_` forms."""
    own = (entry for entry in entries().values() if not entry["is_try"])
    return [Function(it["python"], it["kind"], it["sql"], tuple(it["overloads"]), it["help"]) for it in own]
