"""What an adapter provides."""

# mypy: disable-error-code="import-untyped"

import functools
import importlib
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from .query import Query


class QueryFailed(Exception):
    """The host's own message for a query that failed."""


class Missing(Exception):
    """Why a host cannot be run here."""


@dataclass(frozen=True)
class Packages:
    """What `udf build` left in `dist` of the library `name`."""

    name: str
    dist: Path
    udf: Path

    def file(self, *patterns: str) -> Path:
        for pattern in patterns:
            for path in self.dist.glob(pattern):
                return path
        raise Missing("`udf build` leaves it out, and says why")

    @property
    def library(self) -> Path:
        return self.file(f"lib{self.name}.so", f"lib{self.name}.dylib")

    @property
    def module(self) -> Any:
        return imported(self.file("*.whl"))


_UNPACKED = tempfile.TemporaryDirectory(prefix="udf-wheel-")


@functools.cache
def imported(wheel: Path) -> Any:
    """A wheel's package, imported into this process."""
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(_UNPACKED.name)
    sys.path.insert(0, _UNPACKED.name)
    return importlib.import_module(wheel.name.partition("-")[0])


class Host:
    def __init__(self, packages: Packages, folder: Path) -> None:
        """One instance runs every query, on one connection. It may keep files in `folder`."""
        self.packages, self.folder = packages, folder
        self.files: dict[int, tuple[pa.Table, Path]] = {}

    def run(self, query: Query) -> pa.Table:
        """The result, with rows in any order and columns of any name. Raises QueryFailed."""
        raise NotImplementedError

    def holds(self, answer: pa.Array) -> pa.Array:
        """A right answer as this host holds it, for a host that lacks its type. Encodings and units never count."""
        return answer

    def values(self, column: pa.ChunkedArray) -> list[Any]:
        """A column of a result, as Python values."""
        return list(column.to_pylist())

    def can_hold(self, value: object) -> bool:
        """Whether a column can have this value at all."""
        return True

    def keeps_type(self, arrow: pa.DataType) -> bool:
        """Whether a column of this type reaches the overload that it does in other hosts."""
        return True

    def close(self) -> None:
        pass

    def parquet(self, table: pa.Table) -> Path:
        """The table as a file, written once."""
        import pyarrow.parquet as pq

        if id(table) not in self.files:
            path = self.folder / f"table{len(self.files)}.parquet"
            pq.write_table(table, path, row_group_size=20_000)
            self.files[id(table)] = (table, path)
        return self.files[id(table)][1]


class ModuleHost(Host):
    """A host that is called through the wheel's Python functions."""

    def __init__(self, packages: Packages, folder: Path) -> None:
        super().__init__(packages, folder)
        self.library = packages.module

    def python_name(self, function: str) -> str:
        return python_name(self.packages, function)


def sql_name(packages: Packages, function: str) -> str:
    """`function` has a dot if it is not in the library's own namespace."""
    return function.replace(".", "_") if "." in function else f"{packages.name}_{function}"


def python_name(packages: Packages, function: str) -> str:
    wanted = sql_name(packages, function).lower()
    return str(next(it["python"] for it in packages.module._catalog.entries().values() if it["sql"].lower() == wanted))
