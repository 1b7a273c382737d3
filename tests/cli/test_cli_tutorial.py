"""The tutorial, followed from top to bottom."""

import os
import subprocess
import sys
from pathlib import Path

from manual import all_blocks, check_console
from udf_hosts.postgres_server import Server


def test_each_step_gives_what_the_page_shows(udf):
    blocks = all_blocks("docs/guide/tutorial.md")
    server = Server()
    # The server can read its own folder, and so the library in it.
    folder, site = server.folder, server.folder / "site"
    environment = os.environ | {
        "PATH": f"{udf.parent}:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PIP_TARGET": str(site),
        "PYTHONPATH": str(site),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PGHOST": str(server.folder),
        "PGPORT": "5432",
        "PGUSER": "udf",
        "PGDATABASE": "postgres",
        "PYSPARK_SUBMIT_ARGS": "--master local[1] --conf spark.ui.enabled=false pyspark-shell",
    }

    def run(*command):
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)

    for language, text in blocks:
        if language == "rust":
            (folder / "src/lib.rs").write_text((folder / "src/lib.rs").read_text() + text)
        elif language == "sh":
            done = run("sh", "-ec", f"{text}pwd")
            assert done.returncode == 0, done.stderr
            folder = Path(done.stdout.splitlines()[-1])
        elif language == "console":
            check_console(text, udf, folder, environment)
    cells = [text for language, text in blocks if language == "python"]
    done = run(sys.executable, "-c", "\n".join(cells))
    assert (len(cells), done.returncode) == (3, 0), done.stderr[-3000:]
    server.stop()
