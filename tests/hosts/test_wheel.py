"""The wheel, as someone who installs it with pip meets it."""

import ast
import base64
import csv
import hashlib
import inspect
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import textwrap
import venv
import zipfile
from pathlib import Path

import datafusion
import duckdb
import ibis
import numpy
import pandas
import polars as pl
import pyarrow
import pytest
import udf_hosts
import wheels
from manual import blocks

ADAPTERS = Path(udf_hosts.__file__).parents[1]


class Environment:
    """A new virtual environment outside the checkout, in a folder whose name needs quoting."""

    def __init__(self, folder):
        self.folder = folder / "it's new"
        venv.create(self.folder, symlinks=True)
        self.python = self.folder / "bin" / "python"
        [self.packages] = self.folder.glob("lib/*/site-packages")

    def install(self, wheel):
        pip = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--python", self.python]
        return subprocess.run([*pip, "install", "--no-index", wheel], capture_output=True, text=True, check=False)

    def run(self, code, *, engines=True, python=None, before=()):
        """The engines are those that the tests use, so that nothing is downloaded."""
        path = [
            *before,
            self.packages,
            *([sysconfig.get_path("platlib"), Path(__file__).parent, ADAPTERS] if engines else []),
        ]
        return subprocess.run(
            [python or self.python, "-c", textwrap.dedent(code)],
            cwd=self.folder,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, path))},
            capture_output=True,
            text=True,
            check=False,
        )

    def output(self, code, **options):
        result = self.run(code, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def failure(self, code, **options):
        result = self.run(code, **options)
        assert result.returncode == 1, result.stderr
        return result.stderr.splitlines()[-1]


@pytest.fixture(scope="module")
def installed(dist, tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("wheel"))
    result = environment.install(wheels.wheel(dist))
    assert result.returncode == 0, result.stderr
    return environment


@pytest.fixture(scope="module")
def suite(dist):
    return wheels.module(dist)


@pytest.fixture
def altered(installed, tmp_path):
    """Makes a copy of the installed package with changes to its record, and gives the folder to import it from."""

    def alter(**changes):
        package = shutil.copytree(installed.packages / "suite", tmp_path / "suite", copy_function=os.symlink)
        record = json.loads((package / "library.json").read_text())
        for name, text in {"library.json": json.dumps(record | changes), "_library.py": None}.items():
            text = text or (package / name).read_text()
            (package / name).unlink()
            (package / name).write_text(text)
        return [tmp_path]

    return alter


def test_it_needs_no_engine(installed):
    assert sorted(path.name for path in installed.packages.iterdir()) == ["suite", "suite-0.1.0.dist-info"]
    assert "One more." in installed.output("import suite; help(suite)", engines=False)
    assert "`pip install polars`" in installed.failure("import suite; suite.seven()", engines=False)


def test_the_record_lists_every_file(dist):
    with zipfile.ZipFile(wheels.wheel(dist)) as archive:
        *files, last = csv.reader(archive.read("suite-0.1.0.dist-info/RECORD").decode().splitlines())
        assert [row[0] for row in (*files, last)] == archive.namelist()
        for name, digest, size in files:
            content = archive.read(name)
            expected = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
            assert (digest, int(size)) == (f"sha256={expected}", len(content))


def test_polars_and_duckdb_agree_with_pandas_on_the_flights(installed, flights):
    answers = installed.output(f"""
        import duckdb, suite, wheels
        assert suite.__file__.startswith({str(installed.folder)!r})
        connection = duckdb.connect(config={{"allow_unsigned_extensions": "true"}})
        suite.register(connection)
        connection.execute("SET enable_progress_bar = false")
        connection.read_parquet({str(flights)!r}).create_view("flights")
        by_duckdb = connection.sql(wheels.flights_sql("suite_", "flights")).fetchall()
        print([wheels.flights_by_polars(suite, {str(flights)!r}), by_duckdb])
    """)
    frame = pandas.read_parquet(flights)
    expected = [
        (letter, g.tailnum.count(), (g.distance**2).sum(), g.dep_delay.sum() / g.dep_delay.count())
        + (g.arr_delay.median(), "".join(sorted(set("".join(g.origin.unique())))))
        for letter, g in frame.groupby(frame.carrier.str[0])
    ]
    assert len(expected) > 10
    assert ast.literal_eval(answers) == [expected, expected]


def test_register_with_duckdb(suite):
    with pytest.raises(RuntimeError, match="allow_unsigned_extensions"):
        suite.register(duckdb.connect())
    connection = duckdb.connect(config={"allow_unsigned_extensions": "true"})
    pending = connection.execute("SELECT 'unread'")
    suite.register(connection)
    suite.register(connection)
    assert pending.fetchall() == [("unread",)]
    assert connection.sql("SELECT seven()").fetchall() == [(7,)]


def test_another_release_of_duckdb_gets_the_portable_extension(installed, altered):
    code = """
        import duckdb, suite
        connection = duckdb.connect(config={"allow_unsigned_extensions": "true"})
        suite.register(connection)
        print(connection.sql("SELECT next_long(1)").fetchall(), ".v1." in open("/proc/self/maps").read())
    """
    assert installed.output(code, before=altered(duckdb_release="v0.0.1")) == "[(2,)] True\n"


SQLITE = """
    import {module}, suite
    connection = {module}.Connection(":memory:")
    suite.register(connection)
    print(list(connection.execute("SELECT suite_upper(word) FROM words('a b')")))
    try:
        connection.execute("SELECT load_extension('other')")
    except {module}.Error as error:
        print(error)
"""
SQLITE_PRINTS = r"\[\('A',\), \('B',\)\]\n.*not authorized\n"


def test_register_with_apsw(installed):
    assert re.fullmatch(SQLITE_PRINTS, installed.output(SQLITE.format(module="apsw")))


@pytest.mark.parametrize("python", [sys.executable, shutil.which("python3", path=os.defpath)], ids=["ours", "system"])
def test_register_with_sqlite3(installed, python):
    """Pythons differ in whether their sqlite3 can load extensions."""
    options = {"python": python, "engines": False}
    probe = "import sqlite3; print(hasattr(sqlite3.Connection, 'load_extension'))"
    if installed.output(probe, **options) == "True\n":
        assert re.fullmatch(SQLITE_PRINTS, installed.output(SQLITE.format(module="sqlite3"), **options))
    else:
        assert "use a connection of apsw" in installed.failure(SQLITE.format(module="sqlite3"), **options)


def test_register_refuses_anything_else(suite):
    with pytest.raises(TypeError, match="a DuckDB connection, .* or a Spark session, not builtins.str"):
        suite.register("flights.db")


def test_a_crate_with_capitals_in_its_name_serves_each_engine(udf, tmp_path):
    crate = tmp_path / "capitals"
    subprocess.run([udf, "new", crate], check=True)
    manifest, source = crate / "Cargo.toml", crate / "src" / "lib.rs"
    manifest.write_text(manifest.read_text().replace("[lib]", '[lib]\nname = "Capitals"'))
    source.write_text(source.read_text().replace("spark::export!(capitals)", "spark::export!(Capitals)"))
    with source.open("a") as more:
        more.write(
            "#[udf]\nfn eager() -> i64 { 1 }\n#[udf]\nfn spark() -> i64 { 2 }\n#[udf]\nfn functions() -> i64 { 3 }\n"
        )
    subprocess.run([udf, "build", crate], check=True)
    environment = Environment(tmp_path)
    [wheel] = crate.glob("dist/*.whl")
    assert environment.install(wheel).returncode == 0
    answers = environment.output("""
        import apsw, duckdb, polars as pl, Capitals
        for connection in duckdb.connect(config={"allow_unsigned_extensions": "true"}), apsw.Connection(":memory:"):
            Capitals.register(connection)
            print(*connection.execute("SELECT capitals_shout('a')").fetchone())
        print(pl.select(Capitals.shout(pl.lit("a"))).item(), Capitals._library.RECORD["left_out"])
        print(*pl.select(a=Capitals.eager(), b=Capitals.spark(), c=Capitals.functions()).row(0), Capitals.eager_.spark())
    """)
    assert answers.split() == ["A!", "A!", "A!", "{}", "1", "2", "3", "2"]


def test_names_stay_text(suite):
    calls = [suite.lambda_, suite.register_, suite.suite__polars, suite.str, suite.größe, suite.camelCase]
    assert [pl.select(call()).item() for call in calls] == [1, 2, 3, 4, 6, 7]
    assert suite.camelcase is suite.suite_camelcase is suite.camelCase
    assert getattr(suite, "lambda") is suite.lambda__
    assert pl.select(suite.lambda__(class_=1, in_=2, class__=3)).item() == 123


def test_docs_stay_text(suite, root):
    source = (root / "tests" / "library" / "src" / "names.rs").read_text()
    comment = "\n".join(re.findall(r"^/// (.*)", source, re.MULTILINE))
    assert '"""' in comment
    assert inspect.getdoc(suite.lambda__) == f"{comment}\n\nsuite.lambda(long, long, long) -> long"


def test_mypy_passes_good_calls_and_finds_bad_ones(installed, tmp_path):
    program = """
        import datetime
        import sqlite3

        import numpy
        import polars as pl
        import suite

        suite.register(sqlite3.connect(":memory:"))
        good: list[pl.Expr] = [
            suite.add(pl.col("a"), 6), suite.try_parse_long("a"), suite.scaled("a"), suite.scaled("a", factor=None),
            suite.count_to(3), suite.count_to(first=1, last="a"), suite.next_date(datetime.date.today()),
            suite.joined(pl.lit("-"), "a", None), suite.suite_mean(pl.Series([1.5])).over("g"), suite.str(),
        ]
        suite.eager.add([1], numpy.ones(1)), suite.spark.add("a", 1).alias("b"), suite.functions()[0].name
        suite.eager.add("a", 1)  # bad
        suite.spark.add(pl.col("a"), 1)  # bad
        suite.add("a", 1.5)  # bad
        suite.add("a")  # bad
        suite.has_prefix("a", prefix=pl.col("b"))  # bad
        suite.count_to(1, 2, 3)  # bad
        suite.no_such_function()  # bad
        total: int = suite.sum("a")  # bad
    """
    (tmp_path / "program.py").write_text(textwrap.dedent(program))
    # As a module of the program, the package has its own errors reported too.
    (tmp_path / "suite").symlink_to(installed.packages / "suite")
    mypy = [sys.executable, "-m", "mypy", "--strict", "program.py"]
    report = subprocess.run(mypy, cwd=tmp_path, capture_output=True, text=True, check=False).stdout
    bad = [f"program.py:{number}" for number, line in enumerate(program.splitlines(), 1) if line.endswith("# bad")]
    assert re.findall(r"^(\S+): error", report, re.MULTILINE) == bad, report
    assert (installed.packages / "suite" / "py.typed").exists()


def test_pip_refuses_the_wheel_on_another_platform(dist, tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--target", tmp_path]
    result = subprocess.run(
        [*pip, "--platform", "win_amd64", wheels.wheel(dist)], capture_output=True, text=True, check=False
    )
    assert f"{wheels.wheel(dist).name} is not a supported wheel on this platform" in result.stderr


def test_a_package_copied_from_another_platform_is_refused(installed, altered):
    failure = installed.failure("import suite; suite.seven()", before=altered(platform="macos-aarch64"))
    assert re.search(r"suite was built for macos-aarch64, and this is linux-\w+", failure)


def test_a_library_of_another_plugin_interface_is_refused(installed, altered, tmp_path):
    source = "unsigned _polars_plugin_get_version(void) { return 1 << 16 | 2; }"
    subprocess.run(["cc", "-shared", "-xc", "-", "-o", tmp_path / "other.so"], input=source, text=True, check=True)
    failure = installed.failure("import suite; suite.seven()", before=altered(files={"Polars": "../other.so"}))
    assert "other.so was built for version 1.2 of Polars' plugin interface, not 0.1" in failure


def test_another_major_release_of_polars_is_refused(installed):
    failure = installed.failure("import polars, suite; polars.__version__ = '3.0.0'; suite.seven()")
    assert "suite was built for Polars 1.44 to 2.x, and this is 3.0.0" in failure


@pytest.mark.parametrize("page", ["polars.md", "python.md"])
def test_the_examples_in_the_docs_run(installed, page):
    examples = blocks(f"docs/hosts/{page}", "python")
    assert len(examples) > 1
    installed.output("\n".join(examples).replace("mine", "suite"))


def test_importing_it_imports_no_engine_and_spares_a_session_called_spark(installed):
    said = installed.output("""
        import sys
        spark = "a session"
        from suite import *
        import suite
        print(spark, suite.__version__, suite.eager.add([1], 2))
        print([name for name in ("polars", "pyspark", "pyarrow", "pandas", "numpy", "ibis") if name in sys.modules])
    """)
    assert said == "a session 0.1.0 [3]\n[]\n"


def test_the_list_of_functions(suite, dist):
    listed = {function.name: function for function in suite.functions()}
    assert len(listed) == len(json.loads((dist / "registry.json").read_text())["functions"])
    assert listed["add"][:4] == ("add", "scalar", "suite_add", ("suite.add(long, long) -> long",))
    assert all(callable(getattr(form, name)) for name in listed for form in (suite, suite.eager, suite.spark))
    assert inspect.getdoc(suite.eager.next_long).startswith(listed["next_long"].help)


def test_a_column_of_another_library_is_told_its_form(suite):
    for column in (pandas.Series([1]), pandas.Series(["a"]), numpy.array([1]), pyarrow.array([1])):
        with pytest.raises(TypeError, match=r"for that, call suite.eager.add\(..\)"):
            suite.add(column, 1)
    with pytest.raises(TypeError, match=r"of Ibis; for that, call suite.ibis.add"):
        suite.add(ibis.table({"a": int}).a, 1)
    with pytest.raises(TypeError, match=r"of DataFusion; for that, call suite.register"):
        suite.add(datafusion.col("a"), 1)
    # Where a list fits, these have always been one.
    assert pl.select(suite.bag_sum(pandas.Series([1, 2])), b=suite.bag_sum(numpy.array([1, 2]))).row(0) == (3, 3)


def test_register_with_datafusion(suite):
    context = datafusion.SessionContext()
    suite.register(context)
    context.from_pydict({"a": [1, 2, 3], "s": ["1", "x", None]}, "t")

    def row(sql):
        return tuple(context.sql(f"SELECT {sql} FROM t").to_pylist()[0].values())

    assert row("suite_mean(suite_add(a, 1)), suite_top(a, 2), sum(suite_try_parse_long(s))") == (3, [3, 2], 1)
    assert row("suite_first_characters('abc', 2), suite_next_date(DATE '2024-12-31')::text") == ("ab", "2025-01-01")
    with pytest.raises(Exception, match=r'more than one list of types; fix its types with suite.register.*"square"'):
        row("suite_square(a)")
    with pytest.raises(Exception, match="suite.max takes more than one list of types"):
        row("suite_max(a)")
    suite.register(context, types={"square": [pyarrow.int64()], "max": [pyarrow.int64()]})
    suite.register(context)
    assert row("suite_max(suite_square(a))") == (9,)
    with pytest.raises(Exception, match="argument 2 must be a constant"):
        row("suite_top(a, a)")
    with pytest.raises(ValueError, match="no function sqare"):
        suite.register(context, types={"sqare": []})


def test_register_with_ibis(suite):
    backend = ibis.duckdb.connect(allow_unsigned_extensions=True)
    suite.register(backend)
    backend.raw_sql("CREATE TABLE t AS FROM (VALUES (1, 'x'), (2, 'y')) AS v(a, s)")
    rows = backend.table("t")
    assert rows.select(u=suite.ibis.upper(ibis._.s)).u.to_pyarrow().to_pylist() == ["X", "Y"]
    assert suite.ibis.mean(suite.ibis.add(rows.a, 1)).execute() == 2.5
    with pytest.raises(TypeError, match="fits no overload"):
        suite.ibis.add(rows.s, 1)
    with pytest.raises(TypeError, match="and not polars"):
        suite.register(ibis.polars.connect())
