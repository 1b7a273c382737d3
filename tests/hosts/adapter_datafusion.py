"""The conformance suite in DataFusion, through `udf query`."""

import subprocess

import pyarrow.parquet as pq
from adapter_sqlite import library
from conformance.host import QueryFailed
from conformance.sql import SqlHost


class Adapter(SqlHost):
    title = "DataFusion, `udf query`"

    def lateral(self, call, columns, table):
        fields = ["f"] if len(columns) == 1 else [f"f['{name}']" for name in columns]
        return f"SELECT id, {', '.join(fields)} FROM (SELECT t.id, unnest({self.call(call)}) AS f FROM {table} AS t)"

    def run(self, query):
        sql, out = self.sql(query, self.expression(str(self.parquet(query.table)))), self.folder / "result.parquet"
        command = [self.udf, "query", "--lib", library(self.dist), "--threads", "2", "--output", out, sql]
        finished = subprocess.run(command, capture_output=True, text=True, check=False)
        assert finished.returncode in (0, 1), finished.stderr
        if finished.returncode:
            # A panic also prints its own message, which is not the query's error.
            raise QueryFailed(finished.stderr[finished.stderr.index("error:") :])
        return pq.read_table(out)
