"""What a newcomer waits for. Each build starts in an empty target folder, with the crates already downloaded.

Usage: builds_bench.py [WORD], for only the builds that have the word in their name.
"""

import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INSTALL = ["cargo", "install", "--locked", "--path", "udf-runtime/cli"]


def measure(title: str, command: list[str], target: Path) -> None:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before, environment = spent(), os.environ | {"CARGO_TARGET_DIR": str(target), "PYSPARK_PYTHON": sys.executable}
    subprocess.run(command, cwd=ROOT, env=environment, check=True, capture_output=True)
    print(f"{title}: {spent() - before:.0f} CPU-seconds", flush=True)


def size(path: Path) -> None:
    print(f"  {path.name}: {path.stat().st_size / 1e6:.1f} MB", flush=True)


def readme(folder: Path) -> None:
    [command, *_] = re.findall(r"^\$ (cargo run .*)", (ROOT / "README.md").read_text(), re.MULTILINE)
    measure("the README's first command", ["sh", "-c", command], folder / "target")


def install(folder: Path) -> None:
    measure("cargo install", [*INSTALL, "--root", str(folder)], folder / "target")
    size(folder / "bin/udf")


def new_crate(folder: Path) -> None:
    """Also the command without DataFusion, which it is built with."""
    measure(
        "cargo install, without DataFusion", [*INSTALL, "--no-default-features", "--root", str(folder)], folder / "tool"
    )
    size(udf := folder / "bin/udf")
    subprocess.run([udf, "new", folder / "mine"], check=True, capture_output=True)
    measure("a new crate's first build", [str(udf), "list", "--lib", str(folder / "mine")], folder / "target")
    measure("its packages", [str(udf), "build", str(folder / "mine")], folder / "target")
    for pattern in ("libmine.*", "*.whl", "*.jar"):
        size(next((folder / "mine/dist").glob(pattern)))


if __name__ == "__main__":
    subprocess.run(["cargo", "fetch", "--locked", "--quiet"], cwd=ROOT, check=True)
    for build in (new_crate, readme, install):
        if "".join(sys.argv[1:]) in build.__name__:
            with tempfile.TemporaryDirectory() as temporary:
                build(Path(temporary))
