"""What an adapter provides. Each `adapter_*.py` beside this package defines a subclass of Host called `Adapter`."""

import importlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq

HOSTS = ("datafusion", "duckdb", "sqlite", "spark", "polars")


def adapter(host):
    """For the release that `UDF_TEST_RELEASE` names, if this host has it, and otherwise the usual one."""
    usual = importlib.import_module(f"adapter_{host}").Adapter
    return next(
        (usual.of(other) for other in usual.releases if other.title == os.environ.get("UDF_TEST_RELEASE")), usual
    )


class QueryFailed(Exception):
    """The host's own message for a query that failed."""


@dataclass(frozen=True)
class Refusal:
    """Cases that the host cannot run, or cells of the clause matrix where only the twin runs."""

    cases: tuple[str, ...]
    why: str  # a sentence for docs/support.md
    message: str  # a regular expression that the host's error must match


@dataclass(frozen=True)
class Leniency:
    """Cases that are errors elsewhere, or that the host can only half do, for which the host gives the case's `lenient` answer."""

    cases: tuple[str, ...]
    why: str


@dataclass(frozen=True)
class Delegation:
    """Cases that are right because the engine does the work in our place, so they show nothing of our code."""

    cases: tuple[str, ...]
    why: str


@dataclass(frozen=True)
class Lack:
    """Cells of the clause matrix where the twin fails too, or where the host ignores the clause and gives no rows."""

    cases: tuple[str, ...]


@dataclass(frozen=True)
class Difference:
    """Cells of the clause matrix where our function gives rows, and the twin fails or gives others."""

    cases: tuple[str, ...]
    why: str
    rows: list[tuple] | None = None  # ours, where they can be pinned


@dataclass(frozen=True)
class OwnPlace:
    """A place of the clause matrix that only this host has, or that it cannot write as SQL."""

    name: str
    kind: str  # the table of docs/support.md, and its row; those of clauses.py are shared
    title: str
    functions: tuple[str, ...]
    rows: Callable  # (host, some of those functions, is_twin) -> a list of tuples. Raises QueryFailed.


@dataclass(frozen=True)
class Release:
    """Another release or mode of a host, which `tests/stress versions` runs. It declares only what differs."""

    title: str
    requirements: tuple[str, ...]  # for pip, which puts them ahead of the usual ones
    refusals: tuple[Refusal, ...] = ()
    dialects: tuple = ()
    clauses: tuple[Lack | Refusal | Difference, ...] = ()


class Host:
    title: str
    releases: tuple[Release, ...] = ()
    refusals: tuple[Refusal, ...] = ()
    leniencies: tuple[Leniency, ...] = ()
    delegations: tuple[Delegation, ...] = ()
    # Each names its cells as `place`, or as `place:function`, which wins.
    clauses: tuple[Lack | Refusal | Difference, ...] = ()
    own_places: tuple[OwnPlace, ...] = ()

    def __init__(self, dist: Path, udf: Path, folder: Path):
        """One instance runs every case, on one connection, with the library that `udf build` left in `dist`."""
        self.dist, self.udf, self.folder = dist, udf, folder
        self.files = {}

    def run(self, query):
        """The result as an Arrow table, with rows in any order and columns of any name. Raises QueryFailed."""
        raise NotImplementedError

    def holds(self, answer):
        """A right answer as this host holds it, for a host that lacks its type. Encodings and units never count."""
        return answer

    def close(self):
        pass

    def parquet(self, table):
        """The table as a file, written once."""
        if id(table) not in self.files:
            path = self.folder / f"table{len(self.files)}.parquet"
            pq.write_table(table, path, row_group_size=20_000)
            self.files[id(table)] = (table, path)
        return self.files[id(table)][1]

    @classmethod
    def of(cls, release):
        """The adapter for one of its other releases."""
        joined = {kind: getattr(release, kind) + getattr(cls, kind, ()) for kind in ("refusals", "dialects", "clauses")}
        return type(cls.__name__, (cls,), {"title": release.title, **joined})

    @classmethod
    def refusal(cls, case):
        return next((refusal for refusal in cls.refusals if case in refusal.cases), None)

    @classmethod
    def leniency(cls, case):
        return next((leniency for leniency in cls.leniencies if case in leniency.cases), None)

    @classmethod
    def declared(cls, place, function):
        names = (f"{place}:{function}", place)
        return next((declared for name in names for declared in cls.clauses if name in declared.cases), None)
