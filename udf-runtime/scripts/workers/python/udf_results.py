"""A column of results. Each is taken as it is when the script gives it, since the script may then refill it."""

from __future__ import annotations

import struct
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import chain, groupby
from numbers import Number
from typing import Any

from udf_wire import COUNT, encode, foreign, require_room, sequence

INTEGER_TYPES = frozenset(
    ["tinyint", "smallint", "int", "long", "utinyint", "usmallint", "uint", "ulong", "biginteger"]
)
UNPACKABLE = (TypeError, ValueError, struct.error)


def encode_result(value: Any) -> bytes:
    """A value that cannot be written is its own row's error, which the host words."""
    try:
        return encode(value)
    except MemoryError:
        raise
    except Exception as error:
        return foreign(f"of type {type(value).__name__} ({error})")


class Encoded:
    """A result that was written at once, among others that wait to be packed."""

    __slots__ = ("data",)

    def __init__(self, value: Any) -> None:
        self.data = encode_result(value)


@lru_cache
def is_immutable(kind: type) -> bool:
    return issubclass(kind, (str, bytes, Number, type(None)))


def pack_longs(values: list[Any]) -> bytes:
    return b"Pq" + COUNT.pack(len(values)) + struct.Struct(f"<{len(values)}q").pack(*values)


def pack_texts(values: list[Any]) -> bytes:
    joined = "\0".join(values).encode()
    require_room(len(joined))
    if joined.count(0) != len(values) - 1:
        raise ValueError("a text has a NUL")
    return b"S" + COUNT.pack(len(values)) + COUNT.pack(len(joined)) + joined


def pack_doubles(values: list[Any]) -> bytes:
    return b"Pd" + COUNT.pack(len(values)) + struct.Struct(f"<{len(values)}d").pack(*values)


def pack_booleans(values: list[Any]) -> bytes:
    return b"P?" + COUNT.pack(len(values)) + bytes(values)


# For each output type: how to pack a column, what stands under its nulls, and the one class of its values, where
# packing would take others without the host's checks.
PACKERS: dict[str, tuple[Callable[[list[Any]], bytes], Any, type | None]] = {
    **dict.fromkeys(INTEGER_TYPES, (pack_longs, 0, None)),
    **dict.fromkeys(("chararray", "bytearray"), (pack_texts, "", None)),
    **dict.fromkeys(("float", "double"), (pack_doubles, 0.0, float)),
    "boolean": (pack_booleans, False, bool),
}


class Results:
    def __init__(self, output: str, most: int) -> None:
        self.output = output
        self.packer = PACKERS.get(output) if most > 1 else None
        self.values: list[Any] = []
        self.kinds: set[type] = set()

    def extend(self, values: Iterable[Any]) -> Results:
        """Keeps what it got before an exception, and takes nothing after a StopIteration."""
        if not self.packer:
            self.values.extend(map(encode_result, values))
            return self
        values = iter(values)
        # Looking at each integer costs a tenth of a short function's time, and only NumPy has ones that can change.
        if self.output in INTEGER_TYPES and "numpy" not in sys.modules:
            for value in values:
                self.values.append(value if is_immutable(value.__class__) else Encoded(value))
                if type(value) is int:
                    self.values.extend(values)
                    break
            return self
        # `groupby` would go on after a StopIteration, which `chain` makes final.
        for kind, run in groupby(chain(values), type):
            self.kinds.add(kind)
            self.values.extend(run if is_immutable(kind) else map(Encoded, run))  # noqa: B031
        return self

    def encoded(self) -> bytes:
        values = self.values
        if not self.packer:
            return sequence(b"[", values)
        pack, filler, only = self.packer
        if only is None or self.kinds <= {only, type(None)}:
            if type(None) not in self.kinds:
                with suppress(*UNPACKABLE):
                    return pack(values)
            if holes := [row for row, value in enumerate(values) if value is None]:
                with suppress(*UNPACKABLE):
                    return b"H" + pack_longs(holes) + pack([filler if value is None else value for value in values])
        return sequence(b"[", [value.data if type(value) is Encoded else encode_result(value) for value in values])
