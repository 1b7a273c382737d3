"""`udf query`: the ways to write a call."""

import pytest

SCRIPT = """
from pig_util import outputSchema

def commaFormat(n: int) -> str:
    return f"{n:,}"

def Größe(n: int) -> int:
    return n

@outputSchema("t:(whole:long,Parts:{(n:long)},inner:(half:double))")
def split(n):
    return n, [(1,), (n - 1,)], (n / 2,)

@outputSchema("b:{(n:long,square:long)}")
def squares(count):
    return [(n, n * n) for n in range(1, count + 1)]
"""


def values(run, script, *expressions):
    run.write("myFuncs.py", script)
    items = ", ".join(f"{expression} as r{position}" for position, expression in enumerate(expressions))
    [row] = run.rows(f"select {items} from (select 4 as x)", "--script", "myFuncs.py")
    return list(row)


def test_a_name_in_any_letter_case(run):
    names = ["myfuncs.commaFormat", "MYFUNCS.COMMAFORMAT", '"myFuncs"."commaFormat"', '"commaFormat"', "commaFormat"]
    assert values(run, SCRIPT, *(f"{name}(12345)" for name in names)) == ["12,345"] * len(names)
    assert values(run, SCRIPT, "GRÖßE(1)", "myFuncs.GRÖßE(2)") == [1, 2]


def test_a_heading_is_the_call_as_it_was_written(run):
    run.write("myFuncs.py", SCRIPT)
    printed = run.ok("query", "--script", "myFuncs.py", "--format", "csv", "select myFuncs.commaFormat(1)")
    assert printed.stdout == "myFuncs.commaFormat(1)\n1\n"


def test_a_part_of_a_result(run):
    parts = {
        "myFuncs.split(x)['whole']": 4,
        "(myFuncs.split(x)).whole": 4,
        "myFuncs.split(x).whole": 4,
        "split(x).whole": 4,
        "myFuncs.split(x).Parts[2]": 3,
        "myFuncs.split(x).inner.half": 2,
        "myFuncs.split(x)['inner'].\"half\"": 2,
        "myFuncs.squares(x)[3].square": 9,
        "myFuncs.split(myFuncs.split(x).Parts[2]).whole": 3,
    }
    assert values(run, SCRIPT, *parts) == list(parts.values())


def test_a_name_that_is_a_keyword(run):
    bare = ["top", "sort", "view", "cluster", "exclude", "minus", "offset", "limit", "end", "group", "user"]
    dotted = [*bare, "trim", "substring", "floor", "interval", "exists", "values", "null", "where"]
    script = "".join(f"def {name}(a: int, b: int) -> int:\n    return a - b\n" for name in dotted)
    calls = [f"{name}(x, 1)" for name in bare] + [f"myFuncs.{name}(x, 1)" for name in dotted]
    assert values(run, script, *calls) == [3] * len(calls)


def test_keywords_keep_their_meaning(run):
    sql = "select distinct * exclude (b) from (values (1, 2), (2, 3)) as t(a, b) order by (a) limit (1) offset (1)"
    assert run.rows(sql) == [(2,)]


@pytest.mark.parametrize("sources", [("range(2)", "range(3)"), ("'a.csv'", "'b.csv'"), ("'a.parquet'", "'b.parquet'")])
def test_subqueries_that_differ_only_in_what_they_scan(run, sources):
    for name, rows in {"a": 2, "b": 3}.items():
        for extension in ("csv", "parquet"):
            run.ok("query", "-o", f"{name}.{extension}", f"select * from range({rows})")
    items = (f"(select count(*) from {source} as t) as r{position}" for position, source in enumerate(sources))
    assert run.rows(f"select {', '.join(items)}") == [(2, 3)]
