"""The limits of docs/hosts/postgres.md, just inside and past them, in a server whose processes are capped."""

import psycopg
import pytest
from test_limits import CAP, SECONDS
from test_postgres import shown
from udf_hosts.postgres_server import Server


class Capped(Server):
    def programs(self):
        usual = super().programs()
        (self.folder / "initdb").symlink_to(usual / "initdb")
        wrapper = self.folder / "postgres"
        wrapper.write_text(f'#!/bin/sh\nexec prlimit --as={CAP} --cpu={SECONDS} "{usual}/postgres" "$@"\n')
        wrapper.chmod(0o755)
        return self.folder


@pytest.fixture(scope="module")
def server(dist):
    server = Capped()
    assert (loaded := server.load(dist, "suite")).returncode == 0, loaded.stderr
    yield server
    server.stop()


def nested(depth):
    return f"(repeat('[', {depth}) || repeat(']', {depth}))::jsonb"


# For a size, an expression; then a size for which it is true, one that is refused, and what the refusal says.
LIMITS = {
    "bytes of a value": (lambda n: f"octet_length(suite.blanks({n})) = {n}", 200_000_000, 2**30, "1 GiB|2147483647"),
    "digits": (lambda n: f"suite.same_decimal(repeat('9', {n})::numeric) + 1 = 1e{n}", 38, 131_071, "38 digits"),
    "places": (lambda n: f"suite.same_decimal(1e-{n}) = 1e-{n}", 38, 16_383, "38 digits"),
    "places in an aggregate": (
        lambda n: f"suite.decimal_total(x) = 1 + 1e-{n} FROM (VALUES (1), (1e-{n})) AS t(x)",
        18,
        19,
        "does not fit",
    ),
    "levels of a Json argument": (lambda n: f"length(suite.json_text({nested(n)})) = 2 * {n}", 127, 5000, "127 deep"),
}


@pytest.mark.parametrize(("expression", "within", "past", "message"), LIMITS.values(), ids=LIMITS)
def test_it_gives_its_error_and_the_session_goes_on(server, expression, within, past, message):
    with server.connect() as session:
        with pytest.raises(psycopg.Error, match=message):
            session.execute(f"SELECT {expression(past)}")
        assert shown(session, f"SELECT {expression(within)}") == "t"
