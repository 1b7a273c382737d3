"""Times the edit loop of a new crate, and a scalar query over files of two sizes.

Usage: command_bench.py PATH_OF_UDF [ROWS]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def measure(*command: str | Path) -> tuple[float, float]:
    """Seconds, and peak MiB. The peak is read from /proc, since a child's `ru_maxrss` starts at its parent's."""
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        while child.poll() is None:
            lines = Path(f"/proc/{child.pid}/status").read_text().splitlines()
            peak = max([peak] + [int(line.split()[1]) for line in lines if line.startswith("VmHWM")])
            time.sleep(0.005)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return time.perf_counter() - started, peak / 1024


def edit_loop(udf: str, crate: Path) -> None:
    source = crate / "src/lib.rs"
    original, times = source.read_text(), []
    for edit in range(5):
        source.write_text(original.replace('+ "!"', f'+ "{edit}"'))
        times.append(measure(udf, "query", "--lib", crate, "select shout('a')")[0])
    print(f"edit to result: median {statistics.median(times):.2f} s, worst {max(times):.2f} s (target: under 5 s)")


def scaling(udf: str, library: Path, folder: Path, rows: int) -> None:
    print(f"{'file':8} {'rows':>11} {'seconds':>8} {'peak MiB':>9}")
    for extension in ["csv", "jsonl", "parquet"]:
        path = folder / f"data.{extension}"
        for count in [rows, 10 * rows]:
            made = f"select value as id, 'word ' || (value * 7919 % 1000003) as word from range({count})"
            measure(udf, "query", "-o", path, made)
            query = f"select id, shout(word) from '{path}'"
            seconds, peak = measure(udf, "query", "--lib", library, "--format", "csv", query)
            print(f"{extension:8} {count:11,} {seconds:8.2f} {peak:9.0f}")


def main(udf: str, rows: str = "1000000") -> None:
    with tempfile.TemporaryDirectory() as folder:
        crate = Path(folder) / "timed"
        measure(udf, "new", crate)
        measure(udf, "build", crate)
        edit_loop(udf, crate)
        scaling(udf, next((crate / "dist").glob("libtimed.*")), Path(folder), int(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
