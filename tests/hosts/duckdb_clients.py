"""One connection to DuckDB, through its Python package or its command."""

import importlib.metadata
import json
import subprocess

import duckdb
from adapter_duckdb import OFFLINE, connect, load
from conformance.host import QueryFailed

FILES = {"v2": "suite.duckdb_extension", "v1": "suite.v1.duckdb_extension"}
# The program itself, since the package's launcher would download one if it were missing.
PROGRAM = importlib.metadata.distribution("duckdb-cli").locate_file("duckdb_cli/duckdb")
COMMAND = [PROGRAM, "-unsigned", "-no-init", "-batch"]
COMMAND += [part for name, value in OFFLINE.items() for part in ("-cmd", f"SET {name} = {value}")]


class Package:
    def __init__(self, extension):
        self.connection = connect(extension, threads=4)

    def rows(self, sql):
        try:
            return self.connection.execute(sql).fetchall()
        except duckdb.Error as error:
            raise QueryFailed(str(error)) from error

    def close(self):
        self.connection.close()


class Command:
    END = "END_OF_ANSWER"

    def __init__(self, extension):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self.process = subprocess.Popen([*COMMAND, "-jsonlines"], text=True, **pipes)
        self.rows(".bail off\nSET threads = 4; SET TimeZone = 'UTC'")
        self.rows(load(extension))

    def rows(self, sql):
        print(f"{sql};\n.print {self.END}", file=self.process.stdin, flush=True)
        lines = []
        while self.END not in (line := self.process.stdout.readline()):
            assert line, f"DuckDB ended: {''.join(lines)}"
            lines.append(line)
        if any("Error: " in line for line in lines):
            raise QueryFailed("".join(lines))
        return [
            tuple(value for _, value in json.loads(line, object_pairs_hook=list)) for line in lines if line[0] == "{"
        ]

    def close(self):
        self.process.communicate(timeout=60)
        assert self.process.returncode in (0, 1), "1 says that a statement failed"
