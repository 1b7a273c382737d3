"""The limits and the memory that docs/hosts/duckdb.md states, each in a process with 3 GB of address space."""

import json
import os
import subprocess
import sys

import pytest
from duckdb_clients import FILES
from test_limits import cap

every_file = pytest.mark.parametrize("file", FILES.values(), ids=FILES)

# Prints each statement's first value or its error, and how many MiB the process grew by at its peak.
PROGRAM = """
import duckdb, json, re, sys

def megabytes(field):
    return int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024

connection = duckdb.connect(config={"allow_unsigned_extensions": True, "threads": 1})
connection.load_extension(sys.argv[1])
connection.execute("SET enable_progress_bar = false")
before, answers = megabytes("VmRSS"), []
for sql in sys.argv[2:]:
    try:
        answers.append(connection.execute(sql).fetchone()[0])
    except duckdb.Error as error:
        answers.append(str(error))
print(json.dumps([answers, megabytes("VmHWM") - before]))
"""


def capped(extension, *statements):
    command = [sys.executable, "-c", PROGRAM, extension, *statements, "SELECT seven()"]
    environment = {**os.environ, "MALLOC_ARENA_MAX": "2", "MIMALLOC_ARENA_RESERVE": "0"}
    done = subprocess.run(command, env=environment, preexec_fn=cap, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    (*answers, afterwards), growth = json.loads(done.stdout)
    assert afterwards == 7
    return answers, growth


@every_file
def test_a_result_past_the_limit_or_the_memory_is_an_error(dist, file):
    answers, _ = capped(
        dist / file,
        "SELECT unnest(count_to(9000000000000000000)) LIMIT 3",
        "SELECT strlen(blanks(1000000000 + i)) FROM range(1) AS r(i)",
    )
    assert "more than 2147483647 bytes" in answers[0]
    assert answers[1] == 10**9 or "memory" in answers[1]


@every_file
@pytest.mark.parametrize(
    "argument",
    [
        "repeat(repeat('x', 1 << 16), (1 << 15) + i)",
        "repeat(repeat('x', 1 << 16), 16000 + i)",
        "list_resize([true], (1 << 27) + i)",
    ],
)
def test_an_argument_past_the_limit_or_the_memory_is_an_error(dist, file, argument):
    [message], _ = capped(dist / file, f"SELECT count_arguments({argument}) FROM range(1) AS r(i)")
    assert "is past the limit of 2 GiB, or of the memory that is left" in message


@every_file
@pytest.mark.parametrize("shared", ["encode(repeat('x', 400000 + j))", "range(20000 + j)"])
def test_rows_that_share_a_large_value_are_read_in_parts(dist, file, shared):
    """The chunk would take 500 MB or more if each row had a copy."""
    rows = f"(SELECT v, unnest(range(1024)) FROM (SELECT {shared} AS v FROM range(2) AS r(j)))"
    answers, growth = capped(dist / file, f"SELECT sum(count_arguments(v)) + suite_count(v) FROM {rows}")
    assert answers == [4096] and growth < 300


@every_file
def test_a_running_median_keeps_no_copy_for_each_frame(dist, file):
    frames = "SELECT suite_median(i) OVER (ORDER BY i) AS m, i FROM range(6000) AS r(i)"
    answers, growth = capped(dist / file, f"SELECT count(*) FILTER (m = i / 2) FROM ({frames})")
    # The copies would take over 60 MiB.
    assert answers == [6000] and growth < 35
