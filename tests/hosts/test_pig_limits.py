"""The limits of docs/hosts/pig.md, just inside and past them, in a capped JVM with a heap of 512 MB."""

import resource
from decimal import Decimal

import pytest
from pig_session import Pig
from test_limits import CAP, SECONDS
from udf_hosts.host import QueryFailed

TOO_LARGE = "an eighth of the JVM's heap"


@pytest.fixture(scope="module")
def pig(dist, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MALLOC_ARENA_MAX", "2")
        patch.setenv("MIMALLOC_ARENA_RESERVE", "0")
        pig = Pig(tmp_path_factory.mktemp("pig"), f"IMPORT '{dist}/suite.pig';")
    resource.prlimit(pig.process.pid, resource.RLIMIT_AS, (CAP, CAP))
    resource.prlimit(pig.process.pid, resource.RLIMIT_CPU, (SECONDS, SECONDS))
    yield pig
    pig.close()


def test_one_result(pig):
    with pytest.raises(QueryFailed, match=TOO_LARGE):
        pig.values("SIZE(suite_try_blanks(x))", x=[100_000_000])
    assert pig.values("SIZE(suite_blanks(x))", x=[50_000_000]) == [50_000_000]


def test_one_calls_arguments(pig):
    def count(copies):
        script = "t = LIMIT t 1; t = FOREACH t GENERATE suite_blanks(x) AS s;"
        return pig.values(f"suite_count_arguments({', '.join('s' * copies)})", script, x=[10_000_000])

    with pytest.raises(QueryFailed, match=TOO_LARGE):
        count(30)
    assert count(5) == [5]


def test_one_state(pig):
    def size(rows):
        texts = "t = FOREACH t GENERATE suite_blanks(x) AS s;"
        script = f"{texts} result = FOREACH (GROUP t ALL) GENERATE suite_longest_text(t.s);"
        return pig.rows(script, x=[100_000] * rows)

    with pytest.raises(QueryFailed, match=TOO_LARGE):
        size(1000)
    assert size(100) == [(100_000,)]


@pytest.mark.parametrize(
    ("call", "within", "past"),
    [
        ("suite_try_next_biginteger((biginteger)x) - 1", "9" * 37 + "8", ["1" + "0" * 38, "9" * 10_000]),
        ("suite_try_same_decimal((bigdecimal)x)", "9" * 37 + ".9", ["9" * 38 + ".9", "1E-999999999"]),
        ("suite_try_same_decimal((bigdecimal)x)", "9" * 37, ["9" * 38, "1E+999999999"]),
    ],
    ids=["biginteger", "bigdecimal", "bigdecimal with no places"],
)
def test_digits(pig, call, within, past):
    assert pig.values(call, x=[*past, within]) == [None, None, Decimal(within)]


def test_the_digits_of_a_groups_decimals(pig):
    def total(text):
        script = "t = FOREACH t GENERATE (bigdecimal)x; result = FOREACH (GROUP t ALL) GENERATE {};"
        return pig.rows(script.format("(chararray)suite_decimal_total(t.x)"), x=[text])

    for past in ("1E-19", "1E+20"):
        with pytest.raises(QueryFailed, match="of which 18 are places"):
            total(past)
    assert total(most := f"{'9' * 20}.{'9' * 18}") == [(most,)]
