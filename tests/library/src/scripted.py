"""The script functions that the conformance suite calls in every host."""

import time
from collections.abc import Iterator

from pig_util import outputSchema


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
