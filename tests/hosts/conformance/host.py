"""What the suite expects of a host. Each `adapter_*.py` beside this package adds that to an adapter of `udf_hosts`."""

import importlib
import os
from collections.abc import Callable
from dataclasses import dataclass

import udf_hosts.host
from udf_hosts.host import Packages, QueryFailed  # noqa: F401

HOSTS = ("datafusion", "duckdb", "sqlite", "postgres", "spark", "pig", "polars", "eager", "context")


def adapter(host):
    """For the release that `UDF_TEST_RELEASE` names, if this host has it, and otherwise the usual one."""
    usual = importlib.import_module(f"adapter_{host}").Adapter
    return next(
        (usual.of(other) for other in usual.releases if other.title == os.environ.get("UDF_TEST_RELEASE")), usual
    )


@dataclass(frozen=True)
class Refusal:
    """Cases that the host cannot run, or cells of the clause matrix where only the twin runs."""

    cases: tuple[str, ...]
    why: str  # a sentence for docs/hosts/support.md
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
    kind: str  # the table of docs/hosts/support.md, and its row; those of clauses.py are shared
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
    programs: str = ""  # from conda-forge, which go ahead of the usual ones


class Host(udf_hosts.host.Host):
    title: str
    releases: tuple[Release, ...] = ()
    refusals: tuple[Refusal, ...] = ()
    leniencies: tuple[Leniency, ...] = ()
    delegations: tuple[Delegation, ...] = ()
    # Each names its cells as `place`, or as `place:function`, which wins.
    clauses: tuple[Lack | Refusal | Difference, ...] = ()
    own_places: tuple[OwnPlace, ...] = ()

    @property
    def dist(self):
        return self.packages.dist

    @classmethod
    def start(cls, dist, udf, folder):
        return cls(Packages("suite", dist, udf), folder)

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
