"""Runs the suite in each other release of a host: `python -m conformance.releases [TITLE..]`."""

import os
import subprocess
import sys
from pathlib import Path

from .host import HOSTS, adapter

TESTS = Path(__file__).resolve().parents[1]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", TESTS.parents[1] / "target")).resolve()


def installed(release):
    if not release.requirements:
        return ""
    folder = TARGET / "versions" / release.requirements[0].replace("==", "-")
    if not folder.exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder]
        subprocess.run([*pip, *release.requirements], check=True)
    return folder


def with_programs(release):
    if not release.programs:
        return {}
    folder = TARGET / "versions" / release.programs.replace("=", "-")
    if not folder.exists():
        create = ["micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge", "--prefix", folder]
        subprocess.run([*create, release.programs], check=True)
        # PostgreSQL 18 was built there on a glibc that still had this header.
        (folder / "include" / "xlocale.h").write_text("#include <locale.h>\n")
    return {"PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}", "CFLAGS": f"-I{folder / 'include'}"}


def passes(host, release):
    """The tests build the library's packages again, so the jar is compiled against that Spark."""
    settings = {"UDF_TEST_RELEASE": release.title, "PYTHONPATH": str(installed(release))}
    settings |= {"UDF_TEST_SPARK_MASTER": "local[2]", **with_programs(release)}
    tests = [sys.executable, "-m", "pytest", "-q", "-k", host, TESTS / "test_conformance.py", TESTS / "test_clauses.py"]
    tests += TESTS.glob(f"test_{host}*.py") if release.programs else []
    print(release.title, flush=True)
    return subprocess.run(tests, env=os.environ | settings, check=False).returncode == 0


if __name__ == "__main__":
    everyone = {release.title: (host, release) for host in HOSTS for release in adapter(host).releases}
    if unknown := set(sys.argv[1:]) - set(everyone):
        sys.exit(f"there is no release {', '.join(unknown)}; there are {', '.join(everyone)}")
    failed = [title for title in sys.argv[1:] or everyone if not passes(*everyone[title])]
    sys.exit(f"These differ from the support table: {', '.join(failed)}" if failed else 0)
