"""The engines, each with the benchmarks' library loaded."""

import contextlib
import importlib
import json
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType

import duckdb

# Runs a query, and gives its seconds and the numbers of its result.
Engine = Callable[[str], tuple[float, list[float]]]


def quoted(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def connect(dist: Path) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(
        config={
            "allow_unsigned_extensions": True,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
        }
    )
    connection.execute(f"LOAD {quoted(dist.resolve() / 'race.duckdb_extension')}; SET enable_progress_bar = false")
    return connection


def timed(connection: duckdb.DuckDBPyConnection) -> Engine:
    def run(sql: str) -> tuple[float, list[float]]:
        start = time.perf_counter()
        rows = connection.execute(sql).fetchall()
        return time.perf_counter() - start, [float(value) for row in rows for value in row]

    return run


@contextlib.contextmanager
def datafusion(*command: Path) -> Iterator[Engine]:
    """`command` starts the program `queries`."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def run(sql: str) -> tuple[float, list[float]]:
            assert process.stdin and process.stdout
            print(json.dumps(sql), file=process.stdin, flush=True)
            seconds, numbers = json.loads(process.stdout.readline())
            return seconds, numbers

        yield run


@contextlib.contextmanager
def wheel(dist: Path) -> Iterator[ModuleType]:
    with tempfile.TemporaryDirectory() as folder:
        with zipfile.ZipFile(next(dist.glob("*.whl"))) as archive:
            archive.extractall(folder)
        sys.path.insert(0, folder)
        yield importlib.import_module("race")
