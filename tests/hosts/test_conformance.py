"""Every case of the conformance suite, in every host. `-k sqlite` runs one host."""

import pytest
from conformance import flights as real_data
from conformance import support
from conformance.answer import Fails
from conformance.cases import CASES
from conformance.host import HOSTS, QueryFailed, adapter
from conformance.sql import SqlHost


@pytest.fixture(scope="module", params=HOSTS)
def host(request, dist, udf, tmp_path_factory):
    host = adapter(request.param).start(dist, udf, tmp_path_factory.mktemp(request.param))
    yield host
    host.close()


@pytest.fixture(scope="module")
def flight_queries(flights):
    return real_data.queries(flights)


def check(host, name, query, answer):
    if refusal := host.refusal(name):
        with pytest.raises(QueryFailed, match=refusal.message):
            host.run(query)
    elif host.leniency(name):
        answer.lenient.check(host, query)
    else:
        answer.check(host, query)


@pytest.mark.parametrize("name", CASES)
def test_case(host, name):
    case = CASES[name]
    check(host, name, case.query, case.answer)
    if isinstance(case.answer, Fails) or host.refusal(name):
        next_query = CASES["long"]
        next_query.answer.check(host, next_query.query)


@pytest.mark.parametrize("name", real_data.NAMES)
def test_flights_agree_with_pandas(host, flight_queries, name):
    check(host, name, *flight_queries[name])


def test_sql_hosts_are_sent_the_same_text(host, monkeypatch):
    if not isinstance(host, SqlHost):
        assert not getattr(host, "dialects", ())
        return
    common = SqlHost(host.packages, host.folder)
    # Quoting is the engine's own affair.
    common.quote, common.text_literal = host.quote, host.text_literal
    respelled = [name for name, case in CASES.items() if host.sql(case.query, "t") != common.sql(case.query, "t")]
    assert set(respelled) == {name for dialect in host.dialects for name in dialect.cases}

    monkeypatch.setattr(host, "sql", common.sql)
    for name in respelled:
        with pytest.raises((QueryFailed, AssertionError)):
            check(host, name, CASES[name].query, CASES[name].answer)


def test_the_support_page_says_what_the_cases_show():
    assert support.PAGE.read_text() == support.page(), "run `python -m conformance.support` in tests/hosts"
