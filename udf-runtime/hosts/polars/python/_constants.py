"""Python values, in the plain forms that the plugin reads from a pickle."""

from __future__ import annotations

import datetime
import decimal
import enum
import uuid
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

MAX_DEPTH = 64
_PLAIN = frozenset((int, float, str, bool, bytes, type(None)))
_MICROSECOND = datetime.timedelta(microseconds=1)
_UTC = datetime.timezone.utc  # noqa: UP017 (Python 3.10 has no other)


def encode(value: object, depth: int = 0, *, is_data: bool = False) -> object:
    """Subclasses become their base type, since a pickle would name their class.

    With `is_data`, it stands for a row of a column: a time keeps its offset, and pandas' missing values are null.
    """
    if is_data:
        value = unwrapped(value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str.encode(value).decode()
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return _temporal(value, is_data)
    if isinstance(value, decimal.Decimal):
        return ("decimal", f"{value:f}" if abs(value.adjusted()) < 80 else str(value))
    if isinstance(value, float):
        return float(value)
    if isinstance(value, Mapping | Sequence):
        return _container(value, depth + 1, is_data)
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
    raise TypeError(
        f"a value of the type {type(value).__name__} cannot be {'an argument' if is_data else 'a constant'}"
    )


def unwrapped(value: Any) -> Any:
    """Python's own value for a missing value of pandas, a time of NumPy or a scalar of pyarrow."""
    kind = type(value)
    if kind.__module__.startswith("pandas") and kind.__name__ in ("NAType", "NaTType"):
        return None
    if kind.__module__ == "numpy" and kind.__name__ in ("datetime64", "timedelta64"):
        if not isinstance(plain := value.item(), int):
            return plain
        if (micros := value.astype(f"{value.dtype.kind}8[us]")) != value:
            raise ValueError(f"{value} is finer than a microsecond; pass it in an array")
        return micros.item()
    return value.as_py() if kind.__module__.startswith("pyarrow") and hasattr(kind, "as_py") else value


def _container(value: Mapping[object, object] | Sequence[object], depth: int, is_data: bool) -> object:
    def column(items: Iterable[object]) -> list[object]:
        encoded = [encode(item, depth, is_data=is_data) for item in items]
        zones = {str(item[2]) for item in encoded if is_data and type(item) is tuple and item[0] == "datetime"}
        if len(zones) > 1:
            raise ValueError(f"its times are in several zones: {', '.join(sorted(zones))}; convert them to one")
        return encoded

    if depth > MAX_DEPTH:
        raise ValueError(f"a constant may nest at most {MAX_DEPTH} deep")
    if isinstance(value, Mapping):
        return ("map", column(value), column(value.values()))
    if isinstance(value, tuple):
        return ("tuple", *(encode(item, depth, is_data=is_data) for item in value))
    return value.copy() if type(value) is list and _PLAIN.issuperset(map(type, value)) else column(value)


def _temporal(value: datetime.date | datetime.time | datetime.timedelta, keeps_offset: bool) -> object:
    # The subclasses in pandas hold more than these types do.
    if getattr(value, "nanosecond", 0) or getattr(value, "nanoseconds", 0):
        raise ValueError(f"{value} is finer than a microsecond; pass it as text")
    if isinstance(value, datetime.timedelta):
        return ("duration", int(value // _MICROSECOND))
    if isinstance(value, datetime.datetime):
        epoch = datetime.datetime(1970, 1, 1, tzinfo=None if value.utcoffset() is None else _UTC)
        return ("datetime", int((value - epoch) // _MICROSECOND), _zone(value, keeps_offset))
    if isinstance(value, datetime.date):
        return ("date", value.isoformat())
    if value.tzinfo is not None:
        raise ValueError(f"a time of day has no zone, and {value} has one")
    return ("time", value.isoformat())


def _zone(value: datetime.datetime, keeps_offset: bool) -> str | None:
    """In Polars, a zone with no name, such as a fixed offset, becomes UTC."""
    if value.tzinfo is None or value.utcoffset() is None:
        return None
    return zone_name(value.tzinfo) if keeps_offset else _own_name(value.tzinfo) or "UTC"


def _own_name(zone: datetime.tzinfo) -> str:
    return str(getattr(zone, "key", None) or getattr(zone, "zone", None) or "")


def zone_name(zone: datetime.tzinfo) -> str:
    if name := _own_name(zone):
        return name
    if (offset := zone.utcoffset(None)) is None:
        raise TypeError(f"the zone {zone} has no name; convert the time to one of `zoneinfo`")
    minutes = int(offset.total_seconds()) // 60
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}" if minutes else "UTC"
