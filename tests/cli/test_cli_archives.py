"""The archives of `cargo package` stand alone."""

import json
import re
import subprocess

import pytest


@pytest.fixture(scope="module")
def unpacked(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("archives") / "a toolkit"
    subprocess.run([root / ".ci" / "package", folder, "--allow-dirty"], check=True)
    return folder


def test_each_has_its_licences_and_every_file_that_it_includes(unpacked):
    crates, included = list(unpacked.glob("udf-*")), 0
    assert len(crates) == 15
    for crate in crates:
        assert all((crate / name).is_file() for name in ("LICENSE-MIT", "LICENSE-APACHE", "README.md"))
        for source in (crate / "src").rglob("*.rs"):
            for path in re.findall(r'include_(?:str|bytes)!\((?:concat!\()?"([^"]+)"', source.read_text()):
                target = (source.parent / path).resolve()
                assert target.is_relative_to(crate) and target.exists(), f"{source}: {path}"
                included += 1
    assert included > 10
    assert list(unpacked.glob("udf-runtime-*/include/udf.h"))


def test_a_new_crate_takes_none_of_our_names_from_a_registry(run, unpacked):
    run.ok("new", "mine", "--from", unpacked)
    command = ["cargo", "metadata", "--format-version", "1", "--filter-platform", "host-tuple"]
    packages = json.loads(subprocess.check_output(command, cwd=run.folder / "mine"))["packages"]
    ours = [package for package in packages if package["name"].startswith("udf-")]
    assert len(ours) == 10 and all(package["manifest_path"].startswith(str(unpacked)) for package in ours)
