"""The runtime's limits in every host, in a process with 3 GB of address space and ten minutes of processor time."""

import json
import os
import resource
import subprocess
import sys

import pytest
from conformance.host import HOSTS

CAP = 3_000_000 * 1024
SECONDS = 600


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


@pytest.mark.parametrize("host", HOSTS)
def test_each_gives_its_error_and_the_host_goes_on(host, dist, udf, tmp_path, request):
    command = [sys.executable, "-m", "conformance.limits", host, dist, udf, tmp_path]
    # Each of the C library's arenas takes 64 MiB of address space, and it makes eight for each core.
    environment = {**os.environ, "MALLOC_ARENA_MAX": "2", "ARROW_DEFAULT_MEMORY_POOL": "system"}
    done = subprocess.run(
        command, cwd=request.path.parent, env=environment, preexec_fn=cap, check=False, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    messages = json.loads(done.stdout)
    assert len(messages) >= 5
    for call, message in messages.items():
        assert call.split("(")[0] in message and "more than 2147483647 bytes" in message, call
