"""What `udf build` recorded of the shared library in this package."""

from __future__ import annotations

import atexit
import json
import os
import platform
import shutil
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
RECORD = json.loads((FOLDER / "library.json").read_text(encoding="utf-8"))

NAME: str = RECORD["name"]

# Python's names for what Rust calls otherwise.
_SYSTEMS = {"darwin": "macos", "win32": "windows"}
_PROCESSORS = {"amd64": "x86_64", "arm64": "aarch64", "i686": "x86", "ppc64le": "powerpc64"}


def file(host: str) -> Path:
    """The file that `host` loads."""
    machine = platform.machine().lower()
    here = f"{_SYSTEMS.get(sys.platform, sys.platform)}-{_PROCESSORS.get(machine, machine)}"
    if here != RECORD["platform"]:
        raise RuntimeError(
            f"{NAME} was built for {RECORD['platform']}, and this is {here}; "
            "install the wheel that `udf build` makes here, or with `--target` for this platform"
        )
    if host in RECORD["left_out"]:
        raise RuntimeError(f"{NAME} was built without support for {host}: {RECORD['left_out'][host]}")
    return FOLDER / str(RECORD["files"][host])


def temporary(name: str) -> Path:
    """A place for a file that an engine needs until this process ends."""
    folder, owner = tempfile.mkdtemp(prefix="udf-"), os.getpid()
    # A forked child runs this too.
    atexit.register(lambda: shutil.rmtree(folder, ignore_errors=True) if os.getpid() == owner else None)
    return Path(folder, name)
