"""Values to and from the bytes of the worker protocol."""

from __future__ import annotations

import struct
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, ValuesView
from collections.abc import Set as AbstractSet
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal, DefaultContext, getcontext
from enum import Enum
from functools import cache, lru_cache
from itertools import islice
from typing import Any

COUNT = struct.Struct("<I")
FIXED = {ord(code): struct.Struct("<" + code) for code in "iqfd"}
TAGGED_COUNT = struct.Struct("<cI").pack
TAGGED_LONG = struct.Struct("<cq").pack
TAGGED_DOUBLE = struct.Struct("<cd").pack
MOMENT = struct.Struct("<qii")
SPAN = struct.Struct("<qi")
EPOCH = datetime(1970, 1, 1)
UTC_EPOCH = EPOCH.replace(tzinfo=timezone.utc)
MAX_NESTING = 128
MAX_MESSAGE = 1 << 30
# Enough for the exact product of two decimals of 38 digits. Python would round to 28.
DefaultContext.prec = getcontext().prec = 76


# Python's times stop at microseconds. These carry the rest, under pandas' names, so that a value passed on is whole.
class PreciseDatetime(datetime):
    nanosecond = 0


class PreciseTime(time):
    nanosecond = 0


class PreciseTimedelta(timedelta):
    nanoseconds = 0


@cache
def time_zones(name: str, seconds_east: int) -> tuple[tzinfo, timezone, timedelta]:
    offset = timedelta(seconds=seconds_east)
    fixed = timezone(offset)
    if name != "UTC" and name[0] not in "+-":
        import zoneinfo

        try:
            return zoneinfo.ZoneInfo(name), fixed, offset
        except zoneinfo.ZoneInfoNotFoundError:
            pass
    return fixed, fixed, offset


def in_zone(instant: datetime, name: str, seconds_east: int) -> datetime:
    """Where this machine's rules for the zone differ from the host's, the host's offset stands."""
    named, fixed, offset = time_zones(name, seconds_east)
    at = instant.astimezone(named)
    return at if named is fixed or at.utcoffset() == offset else instant.astimezone(fixed)


class Reader:
    """Reads one message."""

    def __init__(self, message: bytes) -> None:
        self.data = memoryview(message)
        self.at = 0

    def value(self) -> Any:
        tag = self.data[self.at]
        self.at += 1
        number = FIXED.get(tag)
        return self.unpack(number)[0] if number else READERS[tag](self)

    def unpack(self, layout: struct.Struct) -> tuple[Any, ...]:
        self.at += layout.size
        return layout.unpack_from(self.data, self.at - layout.size)

    def count(self) -> int:
        self.at += 4
        count: int = COUNT.unpack_from(self.data, self.at - 4)[0]
        return count

    def take(self, length: int) -> memoryview:
        self.at += length
        return self.data[self.at - length : self.at]

    def text(self) -> str:
        return str(self.take(self.count()), "utf-8")

    def values(self) -> list[Any]:
        return [self.value() for _ in range(self.count())]

    def packed(self) -> Sequence[Any]:
        """A view, so that each number is made just before the function takes it and is freed just after."""
        code: Any = chr(self.take(1)[0])
        return self.take(self.count() * struct.calcsize(code)).cast(code)

    def texts(self) -> list[str]:
        self.count()
        return self.text().split("\0")

    def holes(self) -> list[Any]:
        holes, values = self.value(), list(self.value())
        for hole in holes:
            values[hole] = None
        return values

    def bags(self) -> list[list[Any]]:
        lengths, rows = self.value(), iter(self.value())
        return [list(islice(rows, length)) for length in lengths]

    def time(self) -> time:
        micros, nanos = divmod(self.unpack(FIXED[ord("q")])[0], 1000)
        clock = (EPOCH + timedelta(microseconds=micros)).time()
        if nanos:
            clock = PreciseTime.fromisoformat(clock.isoformat())
            clock.nanosecond = nanos
        return clock

    def datetime(self) -> datetime:
        (seconds, nanos, offset), zone = self.unpack(MOMENT), self.text()
        since = timedelta(0, seconds, nanos // 1000)
        at = in_zone(UTC_EPOCH + since, zone, offset) if zone else EPOCH + since
        if nanos % 1000:
            at = PreciseDatetime.combine(at.date(), at.timetz())
            at.nanosecond = nanos % 1000
        return at

    def duration(self) -> timedelta:
        seconds, nanos = self.unpack(SPAN)
        if not nanos % 1000:
            return timedelta(0, seconds, nanos // 1000)
        span = PreciseTimedelta(0, seconds, nanos // 1000)
        span.nanoseconds = nanos % 1000
        return span


READERS: dict[int, Callable[[Reader], Any]] = {
    ord("N"): lambda _: None,
    ord("T"): lambda _: True,
    ord("F"): lambda _: False,
    ord("n"): lambda reader: int(reader.text()),
    ord("m"): lambda reader: Decimal(reader.text()),
    ord("s"): Reader.text,
    ord("b"): lambda reader: bytes(reader.take(reader.count())),
    ord("D"): lambda reader: EPOCH.date() + timedelta(reader.unpack(FIXED[ord("i")])[0]),
    ord("C"): Reader.time,
    ord("W"): Reader.datetime,
    ord("U"): Reader.duration,
    ord("("): lambda reader: tuple(reader.values()),
    ord("{"): Reader.values,
    ord("["): Reader.values,
    ord("M"): lambda reader: {reader.value(): reader.value() for _ in range(reader.count())},
    ord("P"): Reader.packed,
    ord("S"): Reader.texts,
    ord("H"): Reader.holes,
    ord("Z"): lambda reader: list(zip(*reader.value())),
    ord("G"): Reader.bags,
}


def require_room(length: int) -> None:
    if length > MAX_MESSAGE:
        raise MemoryError


def sized(tag: bytes, data: bytes) -> bytes:
    if len(data) > MAX_MESSAGE:
        raise MemoryError
    return TAGGED_COUNT(tag, len(data)) + data


def sequence(tag: bytes, encoded: list[bytes]) -> bytes:
    return TAGGED_COUNT(tag, len(encoded)) + b"".join(encoded)


def streamed(values: Iterable[Any], depth: int) -> bytes:
    """A list of values that may each be refilled, and that may never end."""
    data, count = bytearray(), 0
    for value in values:
        data += encode(value, depth)
        count += 1
        if len(data) > MAX_MESSAGE:
            raise MemoryError
    return TAGGED_COUNT(b"[", count) + data


def labels(names: Iterable[str]) -> bytes:
    """Goes before a tuple or a list, so that the host pairs its items with a schema's fields by name."""
    return sized(b"L", "\0".join(names).encode())


def field_names(kind: Any) -> list[str] | None:
    """Those of a named tuple or a dataclass."""
    if hasattr(kind, "__dataclass_fields__"):
        return [field.name for field in sys.modules["dataclasses"].fields(kind)]
    names = getattr(kind, "_fields", None) if issubclass(kind, tuple) else None
    return list(names) if isinstance(names, (tuple, list)) else None


@lru_cache
def record_of(kind: type) -> tuple[list[str] | None, bytes]:
    names = field_names(kind)
    return names, labels(names) if names else b""


def numpy_fields(value: Any) -> Any:
    return getattr(getattr(value, "dtype", None), "names", None)


def own_labels(value: Any) -> bytes:
    """Those of a row of pandas, NumPy or a database driver, whose class does not fix them."""
    names = numpy_fields(value) or (value.keys() if hasattr(value, "keys") else ())
    # PySpark's `Row`, and SQLAlchemy's.
    names = names if len(names) else getattr(value, "__fields__", getattr(value, "_fields", ()))
    return labels(names) if len(names) and all(isinstance(name, str) for name in names) else b""


def foreign(description: str) -> bytes:
    return sized(b"x", description.encode(errors="backslashreplace"))


def encode(value: Any, depth: int = 0) -> bytes:
    if value is None:
        return b"N"
    if isinstance(value, str):
        return sized(b"s", value.encode())
    if isinstance(value, bool):
        return b"T" if value else b"F"
    if isinstance(value, int):
        return TAGGED_LONG(b"q", value) if -(2**63) <= value < 2**63 else sized(b"n", b"%d" % value)
    if isinstance(value, float):
        return TAGGED_DOUBLE(b"d", value)
    if depth > MAX_NESTING:
        raise ValueError("it contains itself or nests too deeply")
    kind = type(value)
    if isinstance(value, list):
        return sequence(b"[", [encode(item, depth + 1) for item in value])
    if isinstance(value, tuple):
        fields = sequence(b"(", [encode(item, depth + 1) for item in value])
        return fields if kind is tuple else (record_of(value.__class__)[1] or own_labels(value)) + fields
    if isinstance(value, (bytes, bytearray, memoryview)):
        return sized(b"b", bytes(value))
    if isinstance(value, Decimal):
        return sized(b"m", format(value, "f").encode())
    # Pandas' nulls. One of them is a datetime.
    if kind.__name__ in ("NAType", "NaTType"):
        return b"N"
    if isinstance(value, (date, time, timedelta)):
        return encode_moment(value)
    if isinstance(value, Mapping):
        return sequence(b"M", [encode(key, depth + 1) + encode(item, depth + 1) for key, item in value.items()])
    # Python 2 gave lists for most of these.
    if isinstance(value, (Iterator, AbstractSet, ValuesView, Sequence)):
        return own_labels(value) + streamed(value, depth + 1)
    if hasattr(value, "tolist"):
        # The rows of an array of records would lose their names.
        if numpy_fields(value) and value.shape:
            return streamed(value, depth + 1)
        return own_labels(value) + encode(value.tolist(), depth + 1)
    if hasattr(value, "__index__"):
        return encode(value.__index__(), depth + 1)
    if isinstance(value, Enum):
        return encode(value.value, depth + 1)
    if kind.__name__ == "UUID":
        return encode(str(value))
    names, labelled = record_of(value.__class__)
    if names:
        return labelled + sequence(b"(", [encode(getattr(value, name), depth + 1) for name in names])
    return foreign(repr(value))


def encode_moment(value: date | time | timedelta) -> bytes:
    if isinstance(value, timedelta):
        nanos = value.microseconds * 1000 + getattr(value, "nanoseconds", 0)
        return b"U" + SPAN.pack(value.days * 86400 + value.seconds, nanos)
    if not isinstance(value, (datetime, time)):
        return b"D" + FIXED[ord("i")].pack((value - EPOCH.date()).days)
    seconds = value.hour * 3600 + value.minute * 60 + value.second
    nanos, offset = value.microsecond * 1000 + getattr(value, "nanosecond", 0), value.utcoffset()
    if isinstance(value, time):
        return TAGGED_LONG(b"C", seconds * 10**9 + nanos) if offset is None else foreign(repr(value))
    east = int(offset.total_seconds()) if offset else 0
    seconds += (value.toordinal() - EPOCH.toordinal()) * 86400 - east
    zone = b"" if offset is None else b"UTC"
    return b"W" + MOMENT.pack(seconds, nanos, east) + COUNT.pack(len(zone)) + zone
