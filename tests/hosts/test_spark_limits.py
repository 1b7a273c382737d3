"""The limits of docs/hosts/spark.md, in a JVM with a heap of 512 MB and 3 GB of address space."""

import json
import os
import subprocess
import sys

from test_limits import cap

TOO_LARGE = "failed: one call's arguments, one result and one state each hold at most 2 GiB, and at most an eighth"
TEXTS = "FROM (SELECT suite_blanks(id + {}) AS s FROM range(1))"

# In order, since the first shows that a JVM's first query has the names.
QUERIES = {
    "SELECT suite_add(1, 2)": "3",
    f"SELECT length(suite_same_text(s)) {TEXTS.format(50_000_000)}": "50000000",
    "SELECT size(suite_zeros(id + 6000000)) FROM range(1)": "6000000",
    "SELECT length(suite_blanks(id + 100000000)) FROM range(1)": f"suite.blanks {TOO_LARGE}",
    "SELECT length(suite_try_blanks(id + 100000000)) FROM range(1)": TOO_LARGE,
    "SELECT size(suite_zeros(id + 8000000)) FROM range(1)": f"suite.zeros {TOO_LARGE}",
    f"SELECT suite_count_arguments({', '.join('s' * 300)}) {TEXTS.format(10_000_000)}": f"count_arguments {TOO_LARGE}",
    "SELECT suite_longest_text(repeat('x', 100000 + id % 2)) FROM range(400)": "100001",
    "SELECT suite_longest_text(repeat('x', 100000 + id % 2)) FROM range(100000)": f"suite.longest_text {TOO_LARGE}",
    f"SELECT suite_count_arguments({'array(' * 41}1{')' * 41})": "nests at most 40 deep",
    "SELECT suite_add(3, 4)": "7",
}


def test_each_gives_its_error_and_the_session_goes_on(dist, request):
    command = [sys.executable, request.path.with_name("spark_limits.py"), dist, *QUERIES]
    environment = {**os.environ, "MALLOC_ARENA_MAX": "2", "MIMALLOC_ARENA_RESERVE": "0"}
    done = subprocess.run(command, env=environment, preexec_fn=cap, check=False, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for (sql, wanted), outcome in zip(QUERIES.items(), json.loads(done.stdout), strict=True):
        assert outcome == wanted if wanted.isdigit() else wanted in outcome, f"{sql[:80]}: {outcome[:800]}"
