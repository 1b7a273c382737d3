import json
import os
import subprocess

import pytest
from manual import blocks

OFFLINE = {"CARGO_NET_OFFLINE": "true"}


class Command:
    """Runs `udf` in a folder of its own."""

    def __init__(self, path, folder):
        self.path, self.folder = path, folder

    def __call__(self, *arguments, **options):
        options = {"cwd": self.folder, "input": "", "timeout": 900} | options
        return subprocess.run([self.path, *arguments], check=False, capture_output=True, text=True, **options)

    def ok(self, *arguments, **options):
        done = self(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return done

    def rows(self, sql, *arguments, **options):
        """A query's result, as tuples."""
        result = json.loads(self.ok("query", "--format", "json", *arguments, sql, **options).stdout)
        return [tuple(row.values()) for row in result]

    def fails(self, *arguments, **options):
        """The message of a run that must fail cleanly."""
        done = self(*arguments, **options)
        assert done.returncode in (1, 2), done
        assert done.stdout == ""
        assert "backtrace" not in done.stderr.lower()
        return done.stderr

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path


@pytest.fixture
def run(udf, tmp_path):
    return Command(udf, tmp_path)


@pytest.fixture(scope="session")
def tour(udf, root, tmp_path_factory):
    """The shared library of examples/tour."""
    out = tmp_path_factory.mktemp("tour")
    subprocess.run([udf, "build", root / "examples" / "tour", "--out", out], check=True)
    return next(out.glob("libtour.*"))


@pytest.fixture(scope="session")
def crate_with_features(udf, tmp_path_factory):
    """Makes a new crate with all that the guide adds. Each other set of features would compile the hosts again."""

    def new(name):
        subprocess.run([udf, "new", folder := tmp_path_factory.mktemp("features") / name], check=True)
        for page in ("forms", "more-types"):
            [additions] = blocks(f"docs/guide/{page}.md", "sh")
            # Offline, it takes the versions that this workspace has.
            subprocess.run(["sh", "-ec", additions], cwd=folder, env=os.environ | OFFLINE, check=True)
        return folder

    return new
