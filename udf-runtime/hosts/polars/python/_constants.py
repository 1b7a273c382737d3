"""Python values, in the plain forms that the plugin reads from a pickle."""

from __future__ import annotations

import datetime
import decimal
import enum
import uuid
from collections.abc import Mapping, Sequence

MAX_DEPTH = 64
_PLAIN = frozenset((int, float, str, bool, bytes, type(None)))
_MICROSECOND = datetime.timedelta(microseconds=1)
_UTC = datetime.timezone.utc  # noqa: UP017 (Python 3.10 has no other)


def encode(value: object, depth: int = 0) -> object:
    """Subclasses become their base type, since a pickle would name their class."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str.encode(value).decode()
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return _temporal(value)
    if isinstance(value, decimal.Decimal):
        return ("decimal", f"{value:f}" if abs(value.adjusted()) < 80 else str(value))
    if isinstance(value, float):
        return float(value)
    if isinstance(value, Mapping | Sequence):
        return _container(value, depth + 1)
    if isinstance(value, int):
        return int(value)
    if isinstance(value, uuid.UUID):
        return str(value)
    if isinstance(value, enum.Enum):
        return encode(value.value, depth)
    # NumPy's booleans and numbers, alone or in arrays. Its times would come out as bare counts.
    kind = getattr(getattr(value, "dtype", None), "kind", None)
    if kind in ("b", "i", "u", "f") and hasattr(value, "tolist") and type(plain := value.tolist()) is not type(value):
        return encode(plain, depth)
    raise TypeError(f"a value of the type {type(value).__name__} cannot be a constant")


def _container(value: Mapping[object, object] | Sequence[object], depth: int) -> object:
    if depth > MAX_DEPTH:
        raise ValueError(f"a constant may nest at most {MAX_DEPTH} deep")
    if isinstance(value, Mapping):
        return ("map", [encode(key, depth) for key in value], [encode(item, depth) for item in value.values()])
    if type(value) is list and _PLAIN.issuperset(map(type, value)):
        return value.copy()
    items = [encode(item, depth) for item in value]
    return ("tuple", *items) if isinstance(value, tuple) else items


def _temporal(value: datetime.date | datetime.time | datetime.timedelta) -> object:
    # The subclasses in pandas hold more than these types do.
    if getattr(value, "nanosecond", 0) or getattr(value, "nanoseconds", 0):
        raise ValueError(f"{value} is finer than a microsecond; pass it as text")
    if isinstance(value, datetime.timedelta):
        return ("duration", int(value // _MICROSECOND))
    if isinstance(value, datetime.datetime):
        epoch = datetime.datetime(1970, 1, 1, tzinfo=None if value.utcoffset() is None else _UTC)
        return ("datetime", int((value - epoch) // _MICROSECOND), _zone(value))
    if isinstance(value, datetime.date):
        return ("date", value.isoformat())
    if value.tzinfo is not None:
        raise ValueError(f"a time of day has no zone, and {value} has one")
    return ("time", value.isoformat())


def _zone(value: datetime.datetime) -> str | None:
    """A zone with no name, such as a fixed offset, becomes UTC, as it does in Polars."""
    if value.utcoffset() is None:
        return None
    return str(getattr(value.tzinfo, "key", None) or getattr(value.tzinfo, "zone", None) or "UTC")
