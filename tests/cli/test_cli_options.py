"""What the options of a function do to listings, to the tester and to what is printed."""

import json
import os

import pytest


@pytest.fixture
def suite(dist):
    return "--lib", dist / "libsuite.so"


@pytest.mark.parametrize("form", ["table", "markdown"])
def test_a_listing_shows_defaults_options_and_derived_forms(run, suite, form):
    listing = run.ok("list", *suite, "--format", form).stdout
    shown = ["times: long = 2", "ordered, storable", "batches of 5, 4 calls at once", "Deprecated: write the number"]
    assert [text for text in (*shown, "merged_trail_merge_by") if text not in listing] == []


def test_the_registry_file_gains_keys_only_where_they_are_set(dist):
    functions = {each["name"]: each for each in json.loads((dist / "registry.json").read_text())["functions"]}
    assert functions["itself"]["overloads"][0]["deprecated"] == "write the number"
    assert (functions["trail_by"]["derived"], "derived" in functions["trail"]) == (True, False)
    *shorter, whole = functions["affine"]["overloads"]
    assert [overload["shortened"] for overload in shorter] == [True, True]
    assert whole["parameters"][2]["default"] == {"type": "long", "literal": "100"}


def test_check_passes_over_what_is_skipped(run):
    source = "@check(skip=True)\ndef a(x: int) -> int: return 1 // 0\ndef b(x: int) -> int: return 1 // 0"
    script = ("--script", run.write("mine.py", source + "\ndef c(x: int) -> int: return x"), "--rounds", "1")
    assert run("check", *script).returncode == 1
    assert "1 passed, 0 failed, 0 not exercised, 2 skipped" in run.ok("check", *script, "--skip", "b").stdout


@pytest.mark.parametrize(
    ("call", "setting"),
    [("pin_length(x)", {}), ("pin_length('!' || x)", {}), ("parse_long(x)", {"UDF_REDACT": "1"})],
)
def test_nothing_that_is_printed_has_a_secret(run, suite, call, setting):
    run.write("people.csv", "x,y\nhunter,1\n")
    printed = run("query", *suite, f"SELECT {call} FROM 'people.csv'", env=os.environ | setting).stderr
    assert "error: suite." in printed and "hunter" not in printed


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("@ordered\ndef f(x: int) -> int: ...", "only an aggregate can be `@ordered`"),
        ("@batch(5)\ndef f(x: int) -> list[int]: ...", "takes and returns lists"),
        ("@concurrency(5)\ndef f(x: int) -> int: ...", "limits the calls of an `async def`"),
        ("@batch(5)\ndef f(x: list[int]) -> list[int]: return []", "it gave 0 results for a batch of 1 rows"),
        ("@batch(5)\nasync def f(x: list[int]) -> list[int]: raise OSError('down')", "OSError: down"),
    ],
)
def test_a_scripts_mistake_fails_even_under_try(run, source, cause):
    assert cause in run.fails("query", "--script", run.write("mine.py", source), "SELECT try_f(1)")


def test_a_script_keeps_to_its_concurrency(run):
    source = """
import asyncio
running = 0
@concurrency(3)
async def at_once(x: int) -> int:
    global running
    seen = running = running + 1
    await asyncio.sleep(0.01)
    running -= 1
    return seen
"""
    assert run.rows("SELECT max(at_once(value)) FROM range(20)", "--script", run.write("mine.py", source)) == [(3,)]
