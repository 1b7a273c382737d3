"""The C ABI with C on either side: numbers.c in our host, and examples/tour in host.c."""

import functools
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from manual import blocks

HERE = Path(__file__).parent
CURRENT = HERE.parent.parent / "udf-runtime" / "include"
# Never edited: libraries and hosts that were built with it must keep working.
FROZEN = HERE / "frozen" / "v1"
NUMBERS = (HERE / "numbers.c").read_text()
VALGRIND = ["valgrind", "-q", "--error-exitcode=9", "--leak-check=full"]
VALGRIND += ["--errors-for-leak-kinds=definite,indirect", "--show-leak-kinds=definite,indirect"]


def built():
    return Path(os.environ["CARGO_TARGET_DIR"]) / "debug" / "deps"


def run(*command):
    return subprocess.run(command, check=False, capture_output=True, text=True, timeout=300)


def compile_c(source, include, output, *flags):
    command = ["cc", "-std=c11", "-g", "-Wall", "-Wextra", "-Werror", "-I", include, "-o", output, "-xc", "-", *flags]
    subprocess.run(command, input=source, text=True, check=True)
    return output


def library(folder, source=NUMBERS, include=CURRENT):
    return compile_c(source, include, folder / "a library.so", "-shared", "-fPIC", "-fvisibility=hidden")


def altered(folder, old, new):
    assert NUMBERS.count(old) == 1
    return library(folder, NUMBERS.replace(old, new))


@pytest.fixture(scope="module")
def numbers(tmp_path_factory):
    return library(tmp_path_factory.mktemp("numbers"))


@pytest.fixture(scope="module")
def examples():
    """The shared libraries of examples/tour and examples/pig, which cargo made for the Rust tests."""
    return built() / "libtour.so", built() / "libpig.so"


@pytest.fixture(params=["current", "frozen", "grown"])
def include(request, tmp_path):
    """A folder with today's header, the first one, or one from a future in which every struct has more fields."""
    if request.param != "grown":
        return CURRENT if request.param == "current" else FROZEN
    text, structs = re.subn(r"^} Udf", "  void *later[3];\n} Udf", (CURRENT / "udf.h").read_text(), flags=re.MULTILINE)
    assert structs >= 13
    (tmp_path / "udf.h").write_text(text)
    return tmp_path


def rows(udf, lib, sql):
    done = run(udf, "query", "--lib", lib, "--format", "csv", "--threads", "2", sql)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()[1:]


def failure(*command):
    done = run(*command)
    assert done.returncode in (1, 2), done.stderr
    assert "panicked" not in done.stderr
    return done.stderr


EVERY_KIND = """
    select scale(cast(x as int), 2), scale(x, 3), scale(cast(x as float), 4) / 8, scale(x * 0.5e0, 5),
           try_scale(x, 4000000000000000000), tally(x) over (order by id rows 1 preceding), numbers_repeat(x)
    from (values (1, 1), (2, null), (3, 3)) t(id, x) order by id
"""
EVERY_RESULT = ["2,3,0.5,2.5,4000000000000000000,1,[1]", ",,,,,1,", '6,9,1.5,7.5,,1,"[3,3,3]"']


def test_a_c_library_built_with_any_header(udf, include, tmp_path):
    assert rows(udf, library(tmp_path, include=include), EVERY_KIND) == EVERY_RESULT


def test_a_c_library_is_clean_under_valgrind(numbers, tmp_path):
    compiled = rustc(tmp_path, (HERE / "loader.rs").read_text(), crate_type="bin")
    assert compiled.returncode == 0, compiled.stderr
    done = run(*VALGRIND, tmp_path / "mine", numbers)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == [
        *["{2, NULL, 6}"] * 2,
        *["{2.0, NULL, 6.0}"] * 2,
        "numbers.scale(smallint, 2): it takes an int, long, float or double, not smallint",
        f"numbers.scale(3, {2**62}) failed: the product does not fit",
        f"{{{2**62}, NULL, NULL}}",
        "{{1}, NULL, {3, 3, 3}}",
        "Some([0, 2])",
        "{2, 0} in 16 bytes",
        "numbers.tally failed: there is no group 2 among 2",
        *["1", "8", "8"],
        f"numbers.scale({2**63 - 1}, 2) failed: this row's product is too large",
    ]


def test_the_factory_picks_the_output_type(udf, numbers):
    casts = ", ".join(
        f"arrow_typeof(scale(cast(1 as {ty}), 2)) as a_{ty}" for ty in ["int", "bigint", "real", "double"]
    )
    assert rows(udf, numbers, f"select {casts}") == ["Int32,Int64,Float32,Float64"]


def test_c_aggregates_and_table_functions_over_many_batches(udf, numbers):
    sql = "select value % 2 as odd, tally(nullif(value, 7)) from range(50000) group by odd order by odd"
    assert rows(udf, numbers, sql) == ["0,25000", "1,24999"]
    assert rows(udf, numbers, "select count(*), min(x) from numbers_repeat(5000)") == ["5000,5000"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("scale('a', 2)", "numbers.scale(chararray, 2): it takes an int, long, float or double, not chararray"),
        ("scale(value + 2, 4000000000000000000)", "numbers.scale(3, 4000000000000000000) failed: the product does not"),
    ],
)
def test_c_errors_name_the_call_once(udf, numbers, call, message):
    said = failure(udf, "query", "--lib", numbers, f"select {call} from range(3)")
    assert message in said
    assert said.count("numbers.scale") == 1


def test_the_library_in_the_manual(udf, root, tmp_path):
    page = (root / "docs/reference/c-abi.md").read_text()
    (source,) = blocks("docs/reference/c-abi.md", "c")
    (sql,) = re.findall(r'udf query .* "(.*)"', page)
    assert rows(udf, library(tmp_path, source), sql) == ["0.0", "0.5", "1.0"]


def test_the_header_is_also_cpp():
    done = run("cc", "-fsyntax-only", "-Wall", "-Wextra", "-pedantic", "-Werror", "-xc++", CURRENT / "udf.h")
    assert done.returncode == 0, done.stderr


def test_a_c_host_built_with_any_header_is_clean_under_valgrind(include, examples, tmp_path):
    host = compile_c((HERE / "host.c").read_text(), include, tmp_path / "host", "-ldl")
    done = run(*VALGRIND, host, *examples)
    assert done.returncode == 0, done.stderr
    assert set(re.findall(r"library (\d) has (\w+)\.", done.stdout)) == {("1", "tour"), ("2", "pig")}
    lines = [line for line in done.stdout.splitlines() if not line.startswith("library")]
    if include != FROZEN:
        assert lines[-2:] == ["one row gives 49", "two rows give 1.5"]
        del lines[-2:]
    assert lines[:6] == [
        "square:int status 0",
        "9 16",
        "row 2: overflow: the result does not fit its type",
        "square:int status 2",
        "row -1: the overload (long) cannot take (int) as they are; the host must cast",
        "uncast status 1",
    ]
    assert lines[-6:] == [
        "error: unclosed group",
        "bad pattern status 1",
        "mean:double through sum:double,rows:long is 4",
        "a from row 0",
        "b from row 0",
        "c from row 2",
    ]


def test_three_libraries_in_one_query(udf, numbers, examples):
    libraries = [part for path in [numbers, *examples] for part in ["--lib", path]]
    done = run(udf, "query", *libraries, "--format", "csv", "select scale(tour_gcd(12, 18), 2) + pig_size('abc') as n")
    assert done.stdout.split() == ["n", "15"], done.stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("return UDF_ABI_VERSION;", "return 7;", "it has ABI version 7, but this program has version 1"),
        ("uint32_t udf_abi_version", "uint32_t misspelled", "it has no symbol `udf_abi_version`"),
        (".function_count = 3", ".function_count = 0", "it has no functions"),
        (".size = sizeof listing, ", "", "UdfLibrary.size is 0; set it to sizeof(UdfLibrary)"),
        (".functions = functions", ".functions = 0 ? functions : NULL", "UdfFunction is NULL"),
        (".kind = UDF_TABLE, ", "", "numbers.repeat: the C ABI was not followed: UdfFunction.kind is not set"),
        ('"any,long"', '"any,lnog"', "UdfOverload.signature: unknown type `lnog`"),
        ('.name = "tally"', '.name = "scale"', "numbers.scale is both a scalar function"),
        ('.name = "tally"', r'.name = "\xff"', "UdfFunction.name is not UTF-8"),
        ("*library = &listing;\n  return UDF_OK;", "*library = &listing;\n  return no_memory(error);", "out of memory"),
    ],
)
def test_a_bad_listing_is_refused(udf, tmp_path, old, new, message):
    said = failure(udf, "list", "--lib", altered(tmp_path, old, new))
    assert "a library.so" in said
    assert message in said


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("kernel->output = type;", "", "UdfKernel.output is NULL"),
        ("kernel->output = type;", 'kernel->output = "chararray";', "not a valid Utf8: it has 2 buffers, not 3"),
        (".length = rows,", ".length = rows - 1,", "it gave 2 values for 3 rows"),
        (".release = release_numbers", ".release = 0 ? release_numbers : NULL", "has no `release`"),
        ("error->report(error, row, message);", "(void)error, (void)row, (void)message;", "status 2 with no message"),
        ("UDF_BAD_ROW, row,", "UDF_BAD_ROW, 99,", "numbers.scale failed: the product does not fit"),
    ],
)
def test_a_bad_kernel_fails_the_query(udf, tmp_path, old, new, message):
    factor = 2**62 if "status" in message or "fit" in message else 2
    sql = f"select scale(value, {factor}) from range(3)"
    assert message in failure(udf, "query", "--lib", altered(tmp_path, old, new), sql)


def test_what_is_newer_than_the_host_is_passed_over(udf, tmp_path):
    listed = run(udf, "list", "--lib", altered(tmp_path, ".kind = UDF_TABLE", ".kind = 9")).stdout
    assert "tally" in listed
    assert "repeat" not in listed


def test_fields_past_a_structs_size_count_as_zero(udf, numbers, tmp_path):
    shorter = altered(tmp_path, ".size = sizeof(UdfOverload)", ".size = offsetof(UdfOverload, docs)")
    assert "times a constant" in run(udf, "list", "--format", "json", "--lib", numbers).stdout
    assert "times a constant" not in run(udf, "list", "--format", "json", "--lib", shorter).stdout
    assert rows(udf, shorter, "select scale(2, 3)") == ["6"]


def test_files_that_are_not_libraries(udf, numbers, tmp_path):
    (tmp_path / "text.so").write_text("select 1;\n" * 20)
    (tmp_path / "partial.so").write_bytes(numbers.read_bytes()[:5000])
    assert "not a shared library" in failure(udf, "list", "--lib", tmp_path / "text.so")
    assert "cut short: it has 5000 of" in failure(udf, "list", "--lib", tmp_path / "partial.so")
    assert "missing.so" in failure(udf, "list", "--lib", tmp_path / "missing.so")


@functools.cache
def runtime_rlib():
    """Cargo names the one that this checkout builds, which may lie beside others with other flags or features."""
    build = subprocess.run(
        ["cargo", "build", "--message-format=json"], cwd=HERE.parent.parent, capture_output=True, check=True
    )
    files = (file for line in build.stdout.splitlines() for file in json.loads(line).get("filenames", ()))
    return next(file for file in files if re.search(r"libudf_runtime(-\w+)?\.rlib$", file))


def rustc(folder, source, *flags, crate_type="cdylib"):
    """Builds a crate against the runtime."""
    (folder / "mine.rs").write_text(source)
    runtime = ["--extern", f"udf_runtime={runtime_rlib()}", "-L", f"dependency={built()}"]
    return run(
        "rustc",
        "--edition=2024",
        f"--crate-type={crate_type}",
        *runtime,
        *flags,
        "--out-dir",
        folder,
        folder / "mine.rs",
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("#[udf_runtime::udf] fn one() -> i64 { 1 }", "add `udf_runtime::export!();` to its crate"),
        ("udf_runtime::export!();", "no #[udf] function is linked in"),
    ],
)
def test_a_rust_library_that_offers_nothing(udf, tmp_path, source, message):
    done = rustc(tmp_path, source)
    assert done.returncode == 0, done.stderr
    assert message in failure(udf, "list", "--lib", tmp_path / "libmine.so")


def test_aborting_on_panic_does_not_compile(tmp_path):
    done = rustc(tmp_path, "udf_runtime::export!();", "-Cpanic=abort")
    assert done.returncode == 1
    assert 'this library cannot use `panic = "abort"`' in done.stderr


def test_a_c_library_gains_the_forms_that_it_declares(udf, tmp_path):
    ordered = NUMBERS.replace(".kind = UDF_AGGREGATE", ".kind = UDF_ORDERED_AGGREGATE")
    declared = library(tmp_path, ordered.replace(".bind = bind_tally", ".bind = bind_tally, .flags = UDF_STORABLE"))
    rows = "(VALUES (1, 5), (2, 7), (2, 9)) AS t(day, x)"
    states = f"(SELECT day, tally_state_by(x, x) AS state FROM {rows} GROUP BY day)"
    same = f"SELECT tally_merge_by(day, state, 'long') = (SELECT tally(x ORDER BY x) FROM {rows}) AS same FROM {states}"
    assert run(udf, "query", "--lib", declared, "--format", "csv", same).stdout == "same\ntrue\n"
