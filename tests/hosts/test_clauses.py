"""The clause matrix in every host. `-k sqlite` runs one host, and `-k 'sqlite and pivot'` one place."""

import os

import pytest
from conformance import clauses_check
from conformance.clauses import TABLES
from conformance.host import HOSTS, adapter
from conformance.sql import SqlHost

PLACES = {name: clauses_check.places(adapter(name)) for name in HOSTS}


@pytest.fixture(scope="module")
def host(request, dist, udf, tmp_path_factory):
    host = adapter(request.param).start(dist, udf, tmp_path_factory.mktemp(request.param))
    if isinstance(host, SqlHost):
        for name, table in TABLES.items():
            host.load(name, table)
    yield host
    host.close()


@pytest.mark.parametrize(
    ("host", "place"),
    [pytest.param(host, place, id=f"{host}-{name}") for host in HOSTS for name, place in PLACES[host].items()],
    indirect=["host"],
    scope="module",
)
def test_place(host, place):
    if faults := clauses_check.faults(host, place):
        pytest.fail("\n".join(faults), pytrace=False)


@pytest.mark.parametrize("name", HOSTS)
def test_each_declaration_names_a_cell(name):
    cells = {f"{place.name}:{function}" for place in PLACES[name].values() for function in place.functions}
    declared = [cell for declaration in adapter(name).clauses for cell in declaration.cases]
    assert set(declared) <= cells | set(PLACES[name])
    # Another release may say something else of a cell.
    assert len(declared) == len(set(declared)) or "UDF_TEST_RELEASE" in os.environ
