"""A query, described so that a host can render it as SQL or as expressions."""

# mypy: disable-error-code="import-untyped"

from dataclasses import dataclass
from typing import Any

import pyarrow as pa


@dataclass(frozen=True)
class Column:
    name: str


class Call:
    """A function, by its name without the library's. An argument that is no Column or Call is a constant."""

    def __init__(self, function: str, /, *arguments: Any, **named: Any) -> None:
        self.function = function
        self.arguments = arguments
        self.named = named


@dataclass(frozen=True)
class PerRow:
    """Scalars. The result has `id`, then a column for each call."""


@dataclass(frozen=True)
class Grouped:
    """Aggregates. The result has the column `by`, if there is one, then a column for each call."""

    by: str | None = None
    distinct: bool = False
    filter: str | None = None  # a boolean column
    order: tuple[str, ...] = ()  # the call's own, as in ("b DESC NULLS LAST",)


@dataclass(frozen=True)
class Windowed:
    """Aggregates over a frame. The result has `id`, then a column for each call.

    The ends are offsets from the current row, and None is unbounded.
    """

    start: int | None
    end: int | None
    partition: str | None = None
    order: str = "id"
    unit: str = "ROWS"  # or RANGE


@dataclass(frozen=True)
class Lateral:
    """One table function beside each row. The result has `id`, then the function's columns."""

    columns: tuple[str, ...]


@dataclass(frozen=True)
class Standalone:
    """One table function on constants, with no table. The result has the function's columns."""

    columns: tuple[str, ...]
    limit: int | None = None


@dataclass(frozen=True, eq=False)
class Query:
    table: pa.Table  # its first column is `id`, which counts from 0
    calls: tuple[Call, ...]
    shape: PerRow | Grouped | Windowed | Lateral | Standalone

    @property
    def key(self) -> str | None:
        """The table's column that leads the result, if any."""
        match self.shape:
            case Grouped(by=by):
                return by
            case Standalone():
                return None
        return "id"
