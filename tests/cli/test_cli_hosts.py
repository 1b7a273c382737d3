"""`udf check --hosts`, on the real engines."""

import os
import subprocess
import sys
import venv

import pytest

ENGINES = os.environ | {"UDF_PYTHON": sys.executable}

ODD = """
    fn is_in(engine: &str) -> bool {
        std::fs::read_to_string("/proc/self/maps").unwrap().contains(engine)
    }

    /// Wrong on purpose, in one engine and for some rows.
    #[udf]
    fn odd(x: i64) -> i64 {
        if x < 0 && is_in("/_duckdb") { 0 } else { x }
    }

    /// Only its example reaches the fault, as in `fussy('open sesame')`.
    #[udf]
    fn fussy(word: &str) -> Result<bool> {
        if word == "open sesame" && is_in("/apsw/") { Err("not here".into()) } else { Ok(word.is_empty()) }
    }

    /// One engine gives a value where the others fail, as for `lenient(-5000)`.
    #[udf]
    fn lenient(x: i64) -> Result<i64> {
        if x >= 0 || (x == -5000 && is_in("/_duckdb")) { Ok(x) } else { Err("negative".into()) }
    }

    struct Tiny;

    #[udf(aggregate)]
    impl Tiny {
        fn update(_: &mut i64, _: f64) {}
        fn merge(_: &mut i64, _: &i64) {}
        fn finish(_: &i64) -> f64 { if is_in("/_duckdb") { 1e-9 } else { 1e-12 } }
    }

    #[udf(volatile)]
    fn eager() -> i64 { 1 }
"""


@pytest.fixture(scope="module")
def crate(udf, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hosts") / "compared"
    subprocess.run([udf, "new", folder], check=True)
    with (folder / "src/lib.rs").open("a") as source:
        source.write(ODD)
    return folder


def table(report):
    heading, *rows = (line.split() for line in report.partition("\n\n")[0].splitlines())
    return {row[0].removeprefix("compared."): dict(zip(heading[1:], row[1:], strict=True)) for row in rows}


def test_it_finds_the_host_that_differs_and_a_small_input(run, crate):
    done = run("check", "--hosts", cwd=crate, env=ENGINES)
    assert done.returncode == 1 and done.stderr.endswith("error: some hosts give other answers\n"), done.stderr
    same = dict.fromkeys(
        ["datafusion", "duckdb", "sqlite", "postgres", "polars", "spark", "eager", "datafusion-python"], "same"
    )
    assert table(done.stdout) == {
        **dict.fromkeys(["shout", "extent", "share_true"], same),
        "odd": same | {"duckdb": "DIFFERS"},
        "fussy": same | {"sqlite": "DIFFERS"},
        **dict.fromkeys(["lenient", "tiny"], same | {"duckdb": "DIFFERS"}),
        "eager": dict.fromkeys(same, "-"),
    }
    assert "DIFFERS in duckdb: odd(long)\n  rows:     -1\n  expected: -1\n  got:      0\n" in done.stdout
    assert "rows:     'open sesame'\n  expected: false\n  got:      an error: " in done.stdout


def test_it_passes_and_names_the_hosts_that_are_not_there(run, crate):
    venv.create(run.folder / "bare", symlinks=True)
    bare = os.environ | {"UDF_PYTHON": str(run.folder / "bare/bin/python")}
    assert "`pip install pyarrow`, or set UDF_PYTHON" in run.fails("check", "--hosts", "--lib", crate, env=bare)

    import pyarrow

    [packages] = run.folder.glob("bare/lib/*/site-packages")
    (packages / "pyarrow").symlink_to(os.path.dirname(pyarrow.__file__))
    report = run.ok("check", "--hosts", "--lib", crate, "--only", "odd", env=bare).stdout
    assert table(report)["odd"]["eager"] == "same" and "duckdb was not found: `pip install duckdb`" in report
    assert run("check", "--hosts", "eager,duckdb", "--lib", crate, env=bare).returncode == 1
    assert "packages one crate" in run.fails("check", "--hosts", "--script", "a.py")


def test_the_example_libraries_agree(run, root):
    hosts = "duckdb,sqlite,postgres,polars,eager"
    for library in ("tour", "practical"):
        report = run.ok("check", "--hosts", hosts, "--lib", root / "examples" / library, env=ENGINES).stdout
        assert report.count("same") > 30
