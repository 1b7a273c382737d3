"""Functions of a udf library in Pig's local mode, beside Pig's Java built-ins and its Jython.

Each figure is the best of several interleaved jobs in one JVM, and includes reading the text file.
Usage: `pig_bench.py DIST [WORD]`, which runs the races whose names have the word.
"""

import math
import os
import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa

sys.path.insert(0, str(Path(__file__).parents[3] / "udf-runtime/cli/python"))
from udf_hosts.in_pig import Session

ROWS = 5_000_000
FEW_ROWS = 100_000
ROUNDS = 3
JYTHON = """
import math

@outputSchema("root:double")
def root(x): return math.sqrt(x)

@outputSchema("upper:chararray")
def upper(text): return text.upper()
"""
# The call through udf, the built-in and Jython's, and a test that few results pass.
SCALARS = {
    "scalar: square root": (("race_root(x)", "SQRT(x)", "p.root(x)"), "> 31.61"),
    "scalar: upper case": (("race_upper(s)", "UPPER(s)", "p.upper(s)"), "== 'ROW NUMBER 7'"),
}
MEANS = {"mean, 100 groups": "few", "mean, 10,000 groups": "many"}


class Bench:
    def __init__(self, dist: Path, folder: Path) -> None:
        self.folder = folder
        self.session = Session(Path(os.environ["PIG_HOME"]), folder, ["-Xmx2g"])
        del self.session.settings["mapreduce.task.io.sort.mb"]
        self.imported = f"IMPORT '{dist}/race.pig';"
        (folder / "p.py").write_text(JYTHON)
        for rows in (FEW_ROWS, ROWS):
            with (folder / str(rows)).open("w") as file:
                file.writelines(f"{n % 100}\t{n % 10_000}\t{n % 1000}.5\trow number {n}\n" for n in range(rows))

    def run(self, script: str, rows: int = ROWS) -> tuple[float, list[tuple]]:
        jython = f"REGISTER '{self.folder}/p.py' USING jython AS p;" if " p." in script else ""
        load = f"t = LOAD '{self.folder}/{rows}' AS (few:int, many:int, x:double, s:chararray);"
        start = time.perf_counter()
        result = self.session.run(self.imported + jython + load + script, pa.table({"unused": [0]}))
        seconds = time.perf_counter() - start
        return seconds, sorted(zip(*(column.to_pylist() for column in result.columns), strict=True))

    def race(self, scripts: list[str]) -> list[float]:
        for script in scripts:
            self.run(script, FEW_ROWS)
        rounds = [[self.run(script) for script in scripts] for _ in range(ROUNDS)]
        first = rounds[0][0][1]
        assert first
        for _, rows in rounds[0]:
            pairs = (pair for a, b in zip(rows, first, strict=True) for pair in zip(a, b, strict=True))
            assert all(a == b or math.isclose(a, b) for a, b in pairs), "the answers differ"
        return [min(seconds for seconds, _ in side) for side in zip(*rounds, strict=True)]


def main(bench: Bench, word: str) -> None:
    print(f"Pig, {ROWS:,} rows, seconds\n{'':22}{'udf':>10}{'built-in':>10}{'udf/it':>10}{'Jython':>10}{'it/udf':>10}")
    for name, (calls, test) in SCALARS.items():
        if word in name:
            differs = f"result = FILTER t BY {calls[0]} != {calls[1]} OR {calls[0]} != {calls[2]};"
            assert bench.run(differs, FEW_ROWS)[1] == []
            script = "made = FOREACH t GENERATE {} AS r; result = FILTER made BY r {};"
            ours, theirs, jython = bench.race([script.format(call, test) for call in calls])
            print(f"{name:22}{ours:10.2f}{theirs:10.2f}{ours / theirs:10.2f}{jython:10.2f}{jython / ours:10.2f}")
    for name, key in MEANS.items():
        if word in name:
            scripts = [f"result = FOREACH (GROUP t BY {key}) GENERATE group, {it}(t.x);" for it in ("AVG", "race_mean")]
            theirs, ours = bench.race(scripts)
            shuffled = bench.session.shuffled
            bench.run(scripts[1], FEW_ROWS)
            print(f"{name:22}{ours:10.2f}{theirs:10.2f}{ours / theirs:10.2f}", end="  ")
            print(f"shuffles {shuffled:,} bytes, and {bench.session.shuffled:,} for {FEW_ROWS:,} rows")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(sys.argv[1]).resolve(), Path(scratch))
        main(bench, "".join(sys.argv[2:]))
        bench.session.close()
