import json
import os
import subprocess
import sys

import pytest


@pytest.fixture
def run(udf, root):
    def run(*arguments, stdin="", cap=None, **variables):
        """`cap` limits the address space, in KiB."""
        environment = {**os.environ, "UDF_PYTHON": sys.executable, **variables}
        command = [*(["prlimit", f"--as={cap << 10}"] if cap else []), udf, *map(str, arguments)]
        return subprocess.run(
            command, cwd=root, env=environment, input=stdin, capture_output=True, text=True, check=False
        )

    return run


@pytest.fixture
def query(run):
    def query(*arguments, **options):
        done = run("query", "--format", "json", *arguments, **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return query
