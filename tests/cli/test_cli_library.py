"""Libraries: how they are made, loaded, listed, explained, checked and refused."""

import json
import os
import subprocess
import tomllib
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def test_a_new_crate_from_edit_to_package(run):
    run.ok("new", "my crates/First-Try")
    crate = run.folder / "my crates/First-Try"
    run.write("data.csv", "word\nhé\nthére\n")
    sql = (
        "select max(shout(word)), min(extent(word)), max(extent(word::bytea)), share_true(word = 'hé') from 'data.csv'"
    )
    assert run.rows(sql, "--lib", crate) == [("THÉRE!", 2, 6, 0.5)]

    source = crate / "src/lib.rs"
    source.write_text(source.read_text().replace('+ "!"', '+ "?"'))
    assert run.rows("select first_try.shout('a')", "--lib", crate) == [("A?",)]
    assert "share_true" in run.ok("check", cwd=crate).stdout
    assert run.ok("explain", "extent(bytearray)", cwd=crate).stdout.startswith(
        "first_try.extent(bytearray) reaches (bytearray) => CountBytes\n"
    )

    run.ok("build", cwd=crate)
    (library,) = (crate / "dist").glob("libfirst_try.*")
    assert run.rows("select shout('a')", "--lib", library) == [("A?",)]
    listed = json.loads(run.ok("list", "--format", "json", "--lib", library).stdout)
    assert json.loads((crate / "dist/registry.json").read_text()) == listed | {"version": "0.1.0"}

    source.write_text(source.read_text().replace('+ "?"', '+ "!"'))
    tested = subprocess.run(["cargo", "test", "--release"], cwd=crate, check=False, capture_output=True, text=True)
    assert "2 passed" in tested.stdout, tested.stdout + tested.stderr

    source.write_text(source.read_text().replace("text.to_uppercase()", "text.to_capitals()"))
    before = library.read_bytes()
    message = run.fails("build", crate)
    assert "no method named `to_capitals`" in message and message.endswith("cargo's messages are above\n")
    assert library.read_bytes() == before

    source.write_text("udf_runtime::export!();\n")
    assert "no #[udf] function" in run.fails("list", "--lib", crate)


def test_where_a_new_crate_gets_the_toolkit(run, root):
    def source(name, *arguments):
        run.ok("new", name, *arguments)
        return tomllib.loads((run.folder / name / "Cargo.toml").read_text())["dependencies"]["udf-duckdb"]

    assert (
        source("a")
        == source("b", "--from", os.path.relpath(root, run.folder))
        == {"path": f"{root}/udf-runtime/hosts/duckdb"}
    )
    assert (run.folder / "a/Cargo.lock").read_text() == (root / "Cargo.lock").read_text()
    assert source("c", "--from", 'file:///a "b"#abc') == {"git": 'file:///a "b"', "rev": "abc"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["taken"], "is not an empty folder"),
        (["9lives"], "start with a letter"),
        (["match"], "Rust or a host uses it"),
        (["fine", "--from", "taken"], "not the top folder of the toolkit"),
        (["fine", "--from", "https://host/udf?branch=dev"], "name a commit or a tag"),
        (["fine", "--from", "nowhere"], "neither a folder nor a URL"),
    ],
)
def test_new_refuses_and_writes_nothing(run, arguments, message):
    run.write("taken/notes.txt", "mine")
    assert message in run.fails("new", *arguments)
    assert [path.name for path in run.folder.rglob("*")] == ["taken", "notes.txt"]


def test_the_registry_file_still_holds_all_that_format_1_did(run):
    """registry-1.json is frozen: later releases may only add keys to it."""

    def assert_holds(now, then):
        if isinstance(then, dict):
            for key in then:
                assert_holds(now[key], then[key])
        elif isinstance(then, list):
            for pair in zip(now, then, strict=True):
                assert_holds(*pair)
        else:
            assert (now, type(now)) == (then, type(then))

    run.ok("new", "frozen")
    run.write("frozen/src/lib.rs", (HERE / "frozen.rs").read_text())
    run.ok("build", "frozen", "--out", "out")
    now = json.loads((run.folder / "out/registry.json").read_text())
    assert_holds(now, json.loads((HERE / "registry-1.json").read_text()))


def test_listings(run, tour):
    table = run.ok("list", "--lib", tour).stdout
    assert "tour.mean (aggregate)\n    The arithmetic mean, or null for no rows.\n" in table
    assert "partial sum:double,rows:long" in table and "by Matches('^[0-9]+$')" in table
    page = run.ok("list", "--lib", tour, "--format", "markdown").stdout
    assert page.startswith("# `tour`\n") and "| `(text: chararray, const pattern: chararray)` | `boolean` |" in page


def test_help_text_cannot_break_the_page(run):
    run.write("odd.py", 'def a(x: int) -> int:\n    "<b> `<i>`\\n# Title\\n```\\nopen"\ndef b(x: int) -> int: ...\n')
    page = run.ok("list", "--script", "odd.py", "--format", "markdown").stdout
    assert "&lt;b> `<i>`\n### Title\n```\nopen\n```\n" in page


def test_explain(run, tour):
    lines = run.ok("explain", "--lib", tour, "square(smallint)").stdout.splitlines()
    assert lines[0].startswith("tour.square(smallint) reaches (int)") and "widened to int" in lines[1]
    assert [line.startswith("not (") and "cost of widening" in line for line in lines[2:]] == [True] * 3
    assert "reaches" in run.ok("explain", "--lib", tour, "matches(chararray, 'a,(''')").stdout
    assert "cast argument 1 to double" in run.fails("explain", "--lib", tour, "kilograms(chararray)")
    assert "argument 2, `lnog`" in run.fails("explain", "--lib", tour, "gcd(int, lnog)")
    assert "name(type, type)" in run.fails("explain", "--lib", tour, "gcd")


def test_check_fails_a_function_that_is_wrong(run):
    run.write("drift.py", "calls = []\ndef drift(x: int) -> int:\n    calls.append(x)\n    return len(calls)\n")
    done = run("check", "--script", "drift.py")
    assert done.returncode == 1 and "drift" in done.stdout and done.stderr == "error: some functions did not pass\n"


def c_library(run, name, source):
    subprocess.run(["cc", "-shared", "-fPIC", "-o", name, run.write("source.c", source)], cwd=run.folder, check=True)
    return name


def test_what_is_not_a_library_is_refused(run, root, tour):
    run.write("text.so", "not a library")
    run.write("empty/file", "")
    run.write("plain/Cargo.toml", '[package]\nname = "plain"\nedition = "2024"\n[workspace]\n')
    run.write("plain/src/lib.rs", "")
    for path, cause in [
        ("missing.so", "does not exist"),
        ("text.so", "library"),
        (c_library(run, "other.so", "int other;"), "export!"),
        ("empty", "has no Cargo.toml"),
        ("plain", "cdylib"),
        (str(root), "is a workspace"),
    ]:
        message = run.fails("query", "--lib", path, "select 1")
        assert message.startswith("error: ") and path in message and cause in message and message.count("\n") == 1
    assert "--lib or --script" in run.fails("list")


def test_two_libraries_that_clash(run, tour):
    run.write("copy.so", tour.read_bytes())
    assert f"copy.so clashes with {tour}: " in run.fails("list", "--lib", tour, "--lib", "copy.so")
    assert run.rows("select square(3)", "--lib", tour, "--lib", tour) == [(9,)]


@pytest.mark.parametrize("level", ["baseline", "avx2", "avx512"])
def test_each_level_of_vector_instructions_passes_the_tester(run, tour, level):
    """Only a release build has them. A level that the processor lacks runs as the best that it has."""
    assert "ok " in run.ok("check", "--lib", tour, env=os.environ | {"UDF_SIMD": level}).stdout
