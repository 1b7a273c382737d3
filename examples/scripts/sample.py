"""Pig's decorators first, then what type hints add."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any, Optional

from pig_util import outputSchema, outputSchemaFunction, schemaFunction  # type: ignore[import-not-found]

# mypy: allow-untyped-decorators


@outputSchema("initials:chararray")
def initials(name: Any) -> Any:
    """The first letter of each word, in upper case."""
    return None if name is None else "".join(word[0].upper() for word in name.split())


@outputSchemaFunction("same_type")
def square(x: Any) -> Any:
    """A number times itself, in its own type."""
    return None if x is None else x * x


@schemaFunction("same_type")
def same_type(arguments: Any) -> Any:
    return arguments


@outputSchema("weight:(kilos:long,grams:long)")
def split_weight(grams: int) -> tuple[int, int]:
    """Whole kilograms, and the grams left over."""
    return divmod(grams, 1000)


@outputSchema("counts:{(word:chararray,n:long)}")
def tally(words: Any) -> Any:
    """Each different word of a bag, with its count."""
    return sorted(Counter(word for (word,) in words or []).items())


class Spread:
    """The greatest value less the least, ignoring NaN."""

    def __init__(self) -> None:
        self.ends: list[float] = []

    def update(self, x: float) -> None:
        if not math.isnan(x):
            self.ends = [min([x, *self.ends]), max([x, *self.ends])]

    def merge(self, other: "Spread") -> None:
        for end in other.ends:
            self.update(end)

    def finish(self) -> Optional[float]:  # noqa: UP045 (runs in Python 3.9)
        return self.ends[1] - self.ends[0] if self.ends else None


def words(text: str) -> Iterator[str]:
    """A row for each word."""
    yield from text.split()
