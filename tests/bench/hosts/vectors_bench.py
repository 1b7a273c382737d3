"""Cosine similarity over 768 floats against DuckDB's own: `vectors_bench.py DIST`."""

import math
import statistics
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
from engines import connect, timed

ROWS, WIDTH, ROUNDS = 100_000, 768, 15


def main(dist: Path) -> None:
    random, duck = np.random.default_rng(0), connect(dist)
    a, b = (pa.FixedSizeListArray.from_arrays(random.random(ROWS * WIDTH, "float32"), WIDTH) for _ in range(2))
    duck.from_arrow(pa.table({"a": a, "b": b})).create("t")
    run = timed(duck)
    for title, other in (("two columns", "b"), ("a column and a constant", f"{b[0].as_py()}::FLOAT[{WIDTH}]")):
        queries = [f"SELECT sum({name}_cosine_similarity(a, {other})) FROM t" for name in ("race", "array")]
        assert math.isclose(*(run(query)[1][0] for query in queries), rel_tol=1e-5)
        rounds = [[run(query)[0] for query in queries] for _ in range(ROUNDS)]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        print(f"{title}: {ours * 1e3:.0f} ms against {theirs * 1e3:.0f} ms, {ours / theirs:.2f} times")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
