"""`udf diff`, on the registry files of scripts and on edits of a library's."""

import json

import pytest


@pytest.fixture
def release(run):
    def release(name, source, **more):
        scripts = {"mine": source, **more}
        paths = [run.write(f"{name}/{namespace}.py", text) for namespace, text in scripts.items()]
        listing = run.ok("list", "--format", "json", *(part for path in paths for part in ("--script", path)))
        return run.write(f"{name}.json", listing.stdout)

    return release


def function(signature, result="int", name="f", above=""):
    return f"{above}\ndef {name}({signature}) -> {result}: ...\n"


TWO = "from typing import overload\n@overload{}@overload{}def f(x): ..."
CLASS = "class f:\n  def update(self, x: int): ...\n  def merge(self, other): ...\n  def finish(self) -> int: ..."
OF_INT = function("x: int")


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        (OF_INT, function("x: int", name="g"), "mine.f: it is gone"),
        (OF_INT, function("x: str"), "mine.f(long): it no longer fits an overload"),
        (OF_INT, function("x: int", "str"), "mine.f(long): its result was long and is now chararray"),
        (OF_INT, function("y: int"), "mine.f(long): `x` is now called `y`"),
        (OF_INT, function("x: int | None"), "mine.f(long): a null for `x` now reaches the function"),
        (OF_INT, function("x: int", above="@volatile"), "mine.f(long): it is now volatile"),
        (function("x: int", above="@innocuous"), OF_INT, "mine.f(long): it is no longer innocuous"),
        (function("x: int = 1"), function("x: int = 2"), "mine.f(long): the default of `x` was 1 and is now 2"),
        (function("x: int = 1"), OF_INT, "mine.f(): it no longer fits an overload"),
        (OF_INT, CLASS, "mine.f: it was scalar and is now aggregate"),
        (CLASS, "@ordered\n" + CLASS, "mine.f(long): it is now ordered"),
        (
            function("x: float", "float"),
            TWO.format(function("x: float", "float"), OF_INT),
            "mine.f(long): its result was double and is now long",
        ),
    ],
)
def test_a_change_that_breaks_a_query_is_named(run, release, old, new, line):
    done = run("diff", release("old", old), release("new", new))
    assert (done.returncode, f"BREAKS  {line}" in done.stdout) == (1, True), done.stdout
    assert "would break a query" in done.stderr


@pytest.mark.parametrize(
    ("new", "line"),
    [
        (OF_INT, "no change that a query could see"),
        (OF_INT + function("", name="g"), "added   mine.g()"),
        (function("x: int, y: int = 0"), "added   mine.f(long,long)"),
        (function("x: float"), "changed mine.f(long): it now reaches (double), not (long)"),
        (OF_INT + "f.__deprecated__ = 'call g'", "changed mine.f(long): it is deprecated: call g"),
    ],
)
def test_other_changes_pass(run, release, new, line):
    assert line in run.ok("diff", release("old", OF_INT), release("new", new)).stdout


def test_a_namesake_in_another_namespace_takes_the_bare_name(run, release):
    done = run("diff", release("old", OF_INT), release("new", OF_INT, other=OF_INT))
    assert (done.returncode, "mine.f: the name `f` no longer reaches it" in done.stdout) == (1, True)


def test_a_library_is_compared_with_a_registry_file(run, dist):
    library, listing = dist / "libsuite.so", json.loads((dist / "registry.json").read_text())
    assert run.ok("diff", dist / "registry.json", library).stdout == "no change that a query could see\n"
    [residues] = [function for function in listing["functions"] if function["name"] == "residues"]
    for overload in residues["overloads"]:
        overload["partial"] = "long"
    done = run("diff", run.write("old.json", json.dumps(listing).encode("utf-16")), library)
    assert done.stdout == "BREAKS  suite.residues(long,long): the states that it stored no longer merge with new ones\n"


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("affine", "an overload of its own now takes this call"),
        ("residues", "the states that it stored no longer merge"),
    ],
)
def test_what_defaults_hide_is_named(run, dist, name, line):
    listing = json.loads((dist / "registry.json").read_text())
    [function] = [function for function in listing["functions"] if function["name"] == name]
    for overload in function["overloads"]:
        overload["shortened"] = name == "affine"
    edited = run.write("edited.json", json.dumps(listing))
    assert line in run("diff", edited, dist / "registry.json").stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not a registry file"),
        ("[]", "no format_version"),
        ('{"format_version": 2}', "it is in format 2"),
        ('{"format_version": 1, "functions": [{}]}', "not a whole registry file"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(run, root, text, cause):
    message = run.fails("diff", root / "tests/cli/registry-1.json", run.write("bad.json", text))
    assert "bad.json" in message and cause in message
