"""DataFusion, through `udf query`."""

# mypy: disable-error-code="import-untyped"

import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from .host import Packages, QueryFailed
from .query import Call, Query
from .sql import SqlHost


class Unnesting(SqlHost):
    """DataFusion has no LATERAL for a function."""

    def lateral(self, call: Call, columns: tuple[str, ...], table: str) -> str:
        fields = ["f"] if len(columns) == 1 else [f"f[{self.text_literal(name)}]" for name in columns]
        return f"SELECT id, {', '.join(fields)} FROM (SELECT t.id, unnest({self.call(call)}) AS f FROM {table} AS t)"


class DataFusion(Unnesting):
    def __init__(self, packages: Packages, folder: Path) -> None:
        super().__init__(packages, folder)
        self.command: list[str | Path] = [packages.udf, "query", "--lib", packages.library, "--threads", "2"]

    def file(self, table: pa.Table) -> str:
        return self.expression(str(self.parquet(table)))

    def run(self, query: Query) -> pa.Table:
        sql, out = self.sql(query, self.file(query.table)), self.folder / "result.parquet"
        finished = subprocess.run([*self.command, "--output", out, sql], capture_output=True, text=True, check=False)
        if finished.returncode not in (0, 1):
            raise RuntimeError(f"`udf query` ended with {finished.returncode}: {finished.stderr}")
        if finished.returncode:
            # A panic also prints its own message, which is not the query's error.
            raise QueryFailed(finished.stderr[finished.stderr.index("error:") :])
        return pq.read_table(out)
