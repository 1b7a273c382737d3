"""Functions of a udf library in PostgreSQL, beside the same ones in C, the built-in and PL/pgSQL.

Each figure is the best of several interleaved runs over a table that the system has cached, and includes the scan.
Usage: `postgres_bench.py DIST`.
"""

import math
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[3] / "udf-runtime/cli/python"))
from udf_hosts.postgres_server import Server, pg_config

ROWS = 5_000_000
ROUNDS = 5

# The query, then the call through udf, in C, built in, and in PL/pgSQL.
SCALARS = {
    "numeric scalar": ("race.wrapping_add(n, g)", "direct_add(n, g)", "n + g", "pl_add(n, g)"),
    "text scalar": ("race.ascii_upper(s)", "direct_capitals(s)", "upper(s)", "pl_capitals(s)"),
}
MEANS = {
    "mean": "SELECT {} FROM t",
    "100 groups": "SELECT sum(m) FROM (SELECT {} AS m FROM t GROUP BY g % 100) AS s",
    "10,000 groups": "SELECT sum(m) FROM (SELECT {} AS m FROM t GROUP BY g) AS s",
}


def prepare(server: Server) -> None:
    assert server.load(Path(sys.argv[1]), "race").returncode == 0
    direct, source = server.folder / "direct.so", Path(__file__).with_name("postgres_direct.c")
    subprocess.run(
        ["cc", "-O2", "-shared", "-fPIC", "-I", pg_config("--includedir-server"), source, "-o", direct], check=True
    )
    pure = "IMMUTABLE STRICT PARALLEL SAFE"
    with server.connect() as connection:
        connection.execute(
            f"""CREATE FUNCTION direct_add(int8, int8) RETURNS int8 {pure} LANGUAGE c AS '{direct}';
            CREATE FUNCTION direct_capitals(text) RETURNS text {pure} LANGUAGE c AS '{direct}';
            CREATE FUNCTION pl_add(a int8, b int8) RETURNS int8 {pure} LANGUAGE plpgsql AS 'BEGIN RETURN a + b; END';
            CREATE FUNCTION pl_capitals(s text) RETURNS text {pure} LANGUAGE plpgsql AS 'BEGIN RETURN upper(s); END';
            CREATE UNLOGGED TABLE t AS SELECT n % 10000 AS g, n, (n % 1000 + 0.5)::float8 AS x, 'row number ' || n AS s
            FROM generate_series(1::int8, {ROWS}) AS n""".encode()
        )
        connection.execute("VACUUM ANALYZE t")


def race(connection, queries: list[str]) -> list[float]:
    def timed(sql: str) -> tuple[float, float]:
        start = time.perf_counter()
        [answer] = connection.execute(sql.encode()).fetchone()
        return time.perf_counter() - start, answer

    best = list(map(min, zip(*(list(map(timed, queries)) for _ in range(ROUNDS)), strict=True)))
    assert all(math.isclose(answer, best[0][1]) for _, answer in best), f"the answers differ: {best}"
    return [seconds / ROWS * 1e9 for seconds, _ in best]


def main() -> None:
    server = Server()
    prepare(server)
    connection = server.connect()
    print(f"PostgreSQL {connection.info.parameter_status('server_version')}, {ROWS:,} rows, ns a row, jit = off")
    connection.execute("SET jit = off; SET max_parallel_workers_per_gather = 0")
    print(f"{'one process':16}{'udf':>10}{'C':>10}{'built-in':>10}{'PL/pgSQL':>10}{'udf/C':>10}{'PL/udf':>10}")
    for name, (ours, *others) in SCALARS.items():
        differs = " OR ".join(f"{ours} IS DISTINCT FROM {other}" for other in others)
        assert connection.execute(f"SELECT count(*) FROM t WHERE {differs}".encode()).fetchone() == (0,)
        times = race(connection, [f"SELECT count({call}) FROM t" for call in (ours, *others)])
        print(
            f"{name:16}{''.join(f'{it:10.1f}' for it in times)}{times[0] / times[1]:10.2f}{times[3] / times[0]:10.2f}"
        )
    for title, workers in (("one process", 0), ("parallel", 2)):
        connection.execute(f"SET max_parallel_workers_per_gather = {workers}".encode())
        print(f"{title:16}{'udf':>10}{'avg':>10}{'udf/avg':>10}")
        for name, query in MEANS.items():
            queries = [query.format(call) for call in ("race.mean(x)", "avg(x)")]
            for sql in queries:
                assert ("Partial" in str(connection.execute(f"EXPLAIN {sql}".encode()).fetchall())) == bool(workers), (
                    sql
                )
            ours, theirs = race(connection, queries)
            print(f"{name:16}{ours:10.1f}{theirs:10.1f}{ours / theirs:10.2f}", flush=True)


if __name__ == "__main__":
    main()
