"""The limits of `eager`, in a capped process."""

import os
import subprocess
import sys

from test_limits import cap

KEEPS = """
def megabytes():
    return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20

# Pages that are only read take no memory.
zeros = np.zeros(400 << 17)
eager.half_double(zeros[:10])
before = megabytes()
for size in (400, 256, 100):
    eager.half_double(zeros[: (size << 17) - 64])
    print(megabytes() - before)
"""

REFUSES = """
union = pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([1])])
for array in (pa.nulls(1, pa.float16()), pa.nulls(1, pa.decimal256(50, 0)), union):
    try:
        print(eager.count_arguments(array))
    except TypeError as error:
        print(repr(error))
"""


def lines(dist, request, program):
    start = "import os, pathlib, sys, numpy as np, pyarrow as pa, wheels\neager = wheels.module(pathlib.Path(sys.argv[1])).eager"
    # Otherwise mimalloc keeps what is freed for a while.
    environment = {**os.environ, "MALLOC_ARENA_MAX": "2", "MIMALLOC_ARENA_RESERVE": "0", "MIMALLOC_PURGE_DELAY": "0"}
    command = [sys.executable, "-c", start + program, dist]
    done = subprocess.run(
        command, cwd=request.path.parent, env=environment, preexec_fn=cap, check=False, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_it_keeps_only_its_last_result_of_up_to_256_mebibytes(dist, request):
    for kept, wanted in zip(map(int, lines(dist, request, KEEPS)), (0, 256, 100), strict=True):
        assert abs(kept - wanted) < 40, (kept, wanted)


def test_the_arrow_types_that_have_none_of_ours(dist, request):
    for line, name in zip(lines(dist, request, REFUSES), ("Float16", "Decimal256", "Union"), strict=True):
        assert name.lower() in line.lower()
