"""Requests to the library's one entry for eager calls, and what its replies hold. `eager/mod.rs` has the protocol."""

from __future__ import annotations

import builtins
import collections
import ctypes
import datetime
import decimal
import functools
import pickle
import zoneinfo
from collections.abc import Callable
from typing import Any

from . import _library

PLAIN = frozenset((int, float, str, bool, type(None)))
_UTC = datetime.timezone.utc  # noqa: UP017 (Python 3.10 has no other)

_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
capsule_address = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@functools.cache
def _entry() -> Callable[[bytes, int], bytes]:
    """ctypes releases the GIL while it runs."""
    entry = ctypes.CDLL(str(_library.file("eager calls"))).udf_eager
    entry.argtypes, entry.restype = (ctypes.c_char_p, ctypes.c_size_t), ctypes.c_char_p
    return entry


def call_library(request: tuple[object, ...]) -> Any:
    pickled = pickle.dumps(request)
    reply = pickle.loads(_entry()(pickled, len(pickled)))
    return reply if type(reply) in PLAIN else _decoded(reply)


class Array:
    """An Arrow array that the library made. Any library that takes Arrow's PyCapsule interface reads it with no copy."""

    def __init__(self, address: int) -> None:
        self._address = address

    def __del__(self, dumps: Any = pickle.dumps, entry: Any = _entry) -> None:
        # The defaults outlast the module's names when Python ends.
        request = dumps(("release", self._address))
        entry()(request, len(request))

    def __reduce__(self) -> Any:
        raise TypeError("this array cannot be copied; give it to an Arrow library first")

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        get_pointer = ctypes.cast(capsule_address, ctypes.c_void_p).value
        schema, array, drop_schema, drop_array = call_library(("export", self._address, get_pointer))
        return _new_capsule(schema, b"arrow_schema", drop_schema), _new_capsule(array, b"arrow_array", drop_array)

    def to_pylist(self) -> list[Any]:
        values: list[Any] = call_library(("values", self._address))
        return values

    def numbers(self) -> tuple[Any, ...] | None:
        found: tuple[Any, ...] | None = call_library(("numbers", self._address))
        return found


def _decoded(reply: Any) -> Any:
    if type(reply) is list:
        return [item if type(item) in PLAIN else _decoded(item) for item in reply]
    if type(reply) is not tuple:
        return reply
    return _DECODERS[reply[0]](*map(_decoded, reply[1:]))


def _raise(kind: str, message: str) -> None:
    raise getattr(builtins, kind)(message)


def zone(name: str) -> datetime.tzinfo:
    if name[0] in "+-":
        return datetime.datetime.strptime(name.ljust(5, "0"), "%z").tzinfo or _UTC
    return _UTC if name == "UTC" else zoneinfo.ZoneInfo(name)


def _datetime(micros: int, zone_name: str) -> datetime.datetime:
    since = datetime.timedelta(microseconds=micros)
    instant = datetime.datetime(1970, 1, 1, tzinfo=_UTC) + since
    return instant.astimezone(zone(zone_name)) if zone_name else instant.replace(tzinfo=None)


@functools.cache
def _row_class(names: tuple[str, ...]) -> Any:
    """It pickles as a call of `_row`, since no module has the class itself."""

    def reduce(row: Any) -> Any:
        return _row, tuple(part for pair in zip(names, row, strict=True) for part in pair)

    make: Any = collections.namedtuple
    return type("Row", (make("Row", names, rename=True),), {"__slots__": (), "__reduce__": reduce})


def _row(*parts: Any) -> Any:
    return _row_class(parts[::2])(*parts[1::2])


_DECODERS: dict[str, Callable[..., Any]] = {
    "error": _raise,
    "arrays": lambda *addresses: Chunks(map(Array, addresses)),
    "numbers": lambda *parts: parts,
    "export": lambda *parts: parts,
    "bytes": lambda text: text.encode("latin-1"),
    "decimal": decimal.Decimal,
    "date": datetime.date.fromordinal,
    "time": lambda micros: _datetime(micros, "").time(),
    "duration": lambda micros: datetime.timedelta(microseconds=micros),
    "datetime": _datetime,
    "tuple": _row,
    "map": lambda *parts: dict(zip(parts[::2], parts[1::2], strict=True)),
}


class Chunks(list[Array]):
    """A column, as against a list that is one value."""

    def joined(self) -> Array:
        whole: Array = self[0] if len(self) == 1 else call_library(("join", [chunk._address for chunk in self]))[0]
        return whole


def arrow_source(column: Any, kept: list[object]) -> object:
    """An argument that has Arrow's PyCapsule interface. `kept` must last until the request is answered."""
    if hasattr(column, "__arrow_c_stream__"):
        kept.append(stream := column.__arrow_c_stream__())
        return ("stream", capsule_address(stream, b"arrow_array_stream"))
    schema, array = column.__arrow_c_array__()
    kept += (schema, array)
    return ("array", capsule_address(schema, b"arrow_schema"), capsule_address(array, b"arrow_array"))
