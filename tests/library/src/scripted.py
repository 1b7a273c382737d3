"""The script functions that the conformance suite calls in every host."""

import asyncio
import time
from collections.abc import Iterator
from enum import Enum
from typing import Annotated
from uuid import UUID

from pig_util import batch, check, concurrency, ordered, outputSchema, secret


def shout(text: str) -> str:
    return text.upper() + "!"


def inverse(x: float) -> float:
    return 1 / x


def pause(seconds: float) -> float:
    time.sleep(seconds)
    return seconds


@outputSchema("length:long")
def length_or_zero(text):
    return len(text or "")


class Squares:
    def __init__(self) -> None:
        self.total = 0.0

    def update(self, x: float) -> None:
        self.total += x * x

    def merge(self, other: "Squares") -> None:
        self.total += other.total

    def finish(self) -> float:
        return self.total


@outputSchema("letter:chararray")
def letters(text: str) -> Iterator[str]:
    yield from text


@ordered
class script_trail:
    def __init__(self) -> None:
        self.number = 0

    def update(self, digit: int) -> None:
        self.number = (self.number * 10 + digit) % 1_000_003

    def finish(self) -> int:
        return self.number


def script_affine(x: int, times: int = 2, plus: int = 100) -> int:
    return x * times + plus


@batch(2)
def script_batch(texts: list[str]) -> list[int | ValueError]:
    assert len(set(texts)) == len(texts) <= 2
    return [int(text) if text.isascii() and text.isdigit() else ValueError("no number") for text in texts]


@check(skip=True)
@concurrency(4)
async def script_after_pause(milliseconds: int) -> int:
    await asyncio.sleep(milliseconds / 1000)
    return milliseconds


@secret
def script_pin(pin: str) -> int:
    return int(pin)


def script_next_uuid(given: UUID) -> UUID:
    return UUID(int=(given.int + 1) % 2**128)


def script_wrapped_json(document: Annotated[object, "json"]) -> Annotated[dict[str, object], "json"]:
    return {"in": document}


class _Level(Enum):
    LOW = "Low"
    MIDDLE = "so'so"
    HIGH = "High"


def script_raised(level: _Level) -> _Level:
    return _Level.MIDDLE if level is _Level.LOW else _Level.HIGH


def script_dot(a: Annotated[list[float], "float[]"], b: Annotated[list[float], "float[]"]) -> float:
    return sum(x * y for x, y in zip(a, b))  # noqa: B905 (Python 3.9 has no `strict`)


_Interval = Annotated[tuple[int, int, int], "interval"]


def script_doubled_interval(span: _Interval) -> _Interval:
    months, days, nanoseconds = span
    return 2 * months, 2 * days, 2 * nanoseconds


def script_inverted(entries: dict[int, int]) -> dict[int, int]:
    return dict(sorted({value: key for key, value in sorted(entries.items())}.items()))
