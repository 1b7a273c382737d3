"""The row loops at each level of vector instructions, which only a release build has, over the whole library."""

import os
import re
import subprocess
from pathlib import Path

import pytest

NEEDS = {
    "baseline": set(),
    "avx2": {"avx2", "fma", "bmi1", "bmi2", "abm", "popcnt"},
    "avx512": {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl", "bmi1", "bmi2", "abm", "popcnt"},
}
# These would take their time over a large number.
EXAMPLES = ["blanks(70)", "zeros(70)", "empty_bags(70)", "count_to(70)", "count_to(3, 70)", "pause(0.0)"]
# These break the tester's laws on purpose.
UNLAWFUL = {"flip", "listed", "panic_after", "panic_at", "preparation", "unchecked_time"}


def output(udf, dist, level, command, *arguments):
    line = [udf, command, "--lib", dist / "libsuite.so", *arguments]
    return subprocess.run(
        line, env={**os.environ, "UDF_SIMD": level, "RUST_BACKTRACE": "0"}, check=False, capture_output=True, text=True
    ).stdout


def best_up_to(level):
    """A level that the processor lacks runs as the best that it has."""
    flags = set(Path("/proc/cpuinfo").read_text().split())
    asked = list(NEEDS)[: list(NEEDS).index(level) + 1]
    return [name for name in asked if NEEDS[name] <= flags][-1]


@pytest.mark.parametrize("level", NEEDS)
def test_every_function_agrees_with_its_row_entry(udf, dist, level, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert output(udf, dist, level, "query", "--format", "csv", "select vector_level()").split()[1] == best_up_to(level)
    options = [f"--example={call}" for call in EXAMPLES]
    options += [f"--only-examples={name}" for name in {call.split("(")[0] for call in EXAMPLES}]
    report = output(udf, dist, level, "check", "--rounds", "4", *options)
    assert set(re.findall(r"^FAILED suite\.(\w+)", report, re.MULTILINE)) == UNLAWFUL, report
    assert len(re.findall(r"^ok ", report, re.MULTILINE)) > 100
