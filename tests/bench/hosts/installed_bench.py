"""TPC-H's first query through the installed command, and through a DataFusion that is all optimised.

Usage: installed_bench.py UDF DATAFUSION_RUNNER LINEITEM. Each run is a new process, and uses the built-ins.
"""

import json
import math
import statistics
import subprocess
import sys
import time
from pathlib import Path

from engines import quoted
from tpch_bench import BUILT_IN, QUERY, ROUNDS


def timed(command: list[str], given: str) -> tuple[float, str]:
    started = time.perf_counter()
    output = subprocess.run(command, input=given, capture_output=True, text=True, check=True).stdout
    return time.perf_counter() - started, output


def main(udf: str, runner: str, lineitem: str) -> None:
    sql = QUERY.format(table=quoted(Path(lineitem)), **BUILT_IN)
    sides = [([udf, "query", "--format", "csv", "-f", "-"], sql), ([runner], json.dumps(sql))]
    rows, full = (timed(*side)[1] for side in sides)
    numbers = [float(cell) for row in rows.splitlines()[1:] for cell in row.split(",")]
    if not numbers or not all(math.isclose(a, b) for a, b in zip(numbers, json.loads(full)[1], strict=True)):
        sys.exit(f"the answers differ: {rows} and {full}")
    rounds = [[timed(*side)[0] for side in sides] for _ in range(ROUNDS)]
    ours, theirs = (statistics.median(side) * 1000 for side in zip(*rounds, strict=True))
    print(f"installed {ours:.0f} ms, all optimised {theirs:.0f} ms, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
