"""`CREATE EXTENSION`, upgrades and dumps, in a private copy of PostgreSQL's installation."""

import os
import shutil
import subprocess

import psycopg
import pytest
from udf_hosts.postgres_server import Server, pg_config

FIRST = r"""
use udf_runtime::prelude::*;

udf_runtime::export!();
udf_postgres::export!(shop);

/// '; DROP TABLE t; $$ $udf$ \ :x @extschema@ MODULE_PATHNAME
/// \echo "
#[udf(name = "MODULE_PATHNAME")]
fn odd() -> i64 { VERSION }

/// The conformance library has one of this name too.
#[udf]
fn seven() -> i64 { -7 }

#[udf]
fn price(cents: i64) -> i64 { cents * 2 }

#[udf(name = "kind")]
fn kind_of_double(_x: f64) -> i64 { 1 }

#[udf(name = "grows")]
fn grows_long(x: i64) -> i64 { x + 1 }

#[derive(Record)]
struct Parts { whole: i64, #[record(rename = "c'$$\"s")] cents: Cents }

#[udf]
fn parts(cents: i64) -> Parts { Parts { whole: cents / 100, cents: (cents % 100) as Cents } }

struct Total;

#[udf(aggregate)]
impl Total {
    fn update(sum: &mut i64, x: i64) { *sum += x }
    fn merge(sum: &mut i64, other: &i64) { *sum += other }
    fn finish(sum: &i64) -> i64 { *sum * VERSION }
}
"""
SOURCES = {
    "0.1.0": FIRST
    + """const VERSION: i64 = 1; type Cents = i32;
    #[udf] fn gone(x: i64) -> i64 { x }
    #[udf] fn padded(x: i64, #[udf(default = 1)] by: i64) -> i64 { x + by }""",
    "0.2.0": FIRST
    + """const VERSION: i64 = 2; type Cents = i64;
    #[udf] fn padded(x: i64, #[udf(default = 2)] by: i64) -> i64 { x + by }
    #[udf] fn added() -> bool { true }
    #[udf(name = "kind")] fn kind_of_long(_x: i64) -> i64 { 2 }
    #[udf(name = "grows")] fn grows_date(x: NaiveDate) -> NaiveDate { x }""",
}
ODD = "shop.module_pathname()"


class Private(Server):
    """PostgreSQL finds its folders from where its program lies, so a copy of that has folders of its own."""

    def programs(self):
        # conda-forge's builds cannot be moved, and are the tests' own anyway.
        if "UDF_TEST_RELEASE" in os.environ:
            self.root = ""
            return super().programs()
        self.root = self.folder / "root"
        for option in ("--pkglibdir", "--sharedir", "--bindir"):
            copy = self.root / pg_config(option).relative_to("/")
            shutil.copytree(
                pg_config(option), copy, ignore=shutil.ignore_patterns("bitcode", "*.a"), dirs_exist_ok=True
            )
        return copy

    def install(self, dist, *arguments):
        command = ["sh", dist / "postgres/install.sh", *arguments]
        return subprocess.run(
            command, env=os.environ | {"DESTDIR": self.root}, capture_output=True, text=True, check=False
        )


@pytest.fixture(scope="module")
def crate(udf, tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's a") / "shop"
    subprocess.run([udf, "new", folder], check=True)
    return folder


@pytest.fixture(scope="module")
def releases(udf, crate):
    manifest, built, options = (crate / "Cargo.toml").read_text(), {}, []
    for version, source in SOURCES.items():
        (crate / "Cargo.toml").write_text(manifest.replace('version = "0.1.0"', f'version = "{version}"', 1))
        (crate / "src/lib.rs").write_text(source)
        built[version] = crate / version
        subprocess.run([udf, "build", crate, "--out", built[version], *options], check=True)
        options = ["--upgrade-from", built[version] / "registry.json"]
    return built


@pytest.fixture(scope="module")
def server(releases):
    server = Private()
    for dist in releases.values():
        assert (done := server.install(dist)).returncode == 0, done.stderr
    yield server
    server.stop()


@pytest.fixture
def database(server, request):
    name = request.node.name[:63]
    with server.connect() as first:
        first.execute(f"CREATE DATABASE {name}")
    with server.connect(name) as connection:
        yield connection


def one(connection, sql):
    return connection.execute(sql).fetchone()


def restored(server, database):
    name, copy, file = database.info.dbname, database.info.dbname[:50] + "_copy", server.folder / "dump.sql"
    database.execute(f"CREATE DATABASE {copy}")
    assert server.client("pg_dump", "-f", file, database=name).returncode == 0
    done = server.client("psql", "-X", "-v", "ON_ERROR_STOP=1", "-f", file, database=copy)
    assert done.returncode == 0, done.stderr
    return server.connect(copy)


USERS = """
    CREATE TABLE t (x bigint, p bigint GENERATED ALWAYS AS (shop.price(x)) STORED);
    INSERT INTO t VALUES (1), (250);
    CREATE INDEX by_price ON t (shop_price(x));
    CREATE INDEX by_kind ON t (shop.kind(x));
    CREATE UNIQUE INDEX by_growth ON t (shop.grows(x));
    CREATE VIEW v WITH (security_barrier) AS SELECT shop.total(shop.grows(x)) FROM t;
    CREATE TABLE stored AS SELECT shop.parts(x) FROM t WHERE x > 1
"""


def test_an_upgrade_keeps_what_it_can_and_dumps_whole(server, database):
    database.execute(f"CREATE EXTENSION shop VERSION '0.1.0'; {USERS}")
    database.execute("CREATE ROLE reader; CREATE ROLE stranger; CREATE MATERIALIZED VIEW m AS SELECT shop.kind(1)")
    for routines in ('shop.price("any"), shop.price(text)', 'shop.grows("any"), shop.grows(text)'):
        database.execute(f"REVOKE ALL ON FUNCTION {routines} FROM PUBLIC; GRANT ALL ON FUNCTION {routines} TO reader")
    assert one(database, f"SELECT total, {ODD} FROM v") == (253, 1)
    warnings = []
    database.add_notice_handler(lambda notice: warnings.append(notice.message_primary))
    database.execute("ALTER EXTENSION shop UPDATE")
    assert any("another overload, in materialized view public.m" in warning for warning in warnings), warnings
    assert one(database, "SELECT count(*) FROM pg_proc WHERE probin LIKE '%shop-0.1.0%' OR proname = 'gone'") == (0,)
    with restored(server, database) as copy:
        for connection in (database, copy):
            connection.execute("SET enable_seqscan = off; INSERT INTO t VALUES (5)")
            connection.execute("INSERT INTO t VALUES (5) ON CONFLICT (shop.grows(x)) DO NOTHING")
            may_call = "SELECT DISTINCT has_function_privilege(%s, oid, 'execute') FROM pg_proc WHERE proname IN ('price', 'grows')"
            assert [connection.execute(may_call, [role]).fetchall() for role in ("reader", "stranger")] == [
                [(True,)],
                [(False,)],
            ]
            assert one(connection, "SELECT reloptions FROM pg_class WHERE relname = 'v'") == (
                ["security_barrier=true"],
            )
            assert one(connection, f"SELECT total, {ODD}, shop.added(), shop.padded(1) FROM v") == (518, 2, True, 3)
            assert one(connection, "SELECT count(*), sum(p) FROM t WHERE shop.kind(x) = 2") == (3, 512)
            assert one(connection, "SELECT (parts).whole, shop.parts(250)::text FROM stored") == (2, "(2,50)")


def test_an_upgrade_names_what_it_cannot_keep(database):
    database.execute("CREATE EXTENSION shop VERSION '0.1.0'; CREATE TABLE t (x bigint)")
    database.execute("CREATE INDEX by_padding ON t (shop.padded(x)); CREATE VIEW a AS SELECT shop_gone(1)")
    database.execute("CREATE VIEW b AS SELECT (shop.parts(1)).whole; CREATE TABLE c (x int CHECK (shop.grows(x) > 0))")
    with pytest.raises(psycopg.errors.DependentObjectsStillExist) as raised:
        database.execute("ALTER EXTENSION shop UPDATE")
    gone, grows, padded, parts = raised.value.diag.message_detail.splitlines()
    assert gone == 'view public.a uses public.shop_gone("any"): it is gone'
    assert grows == 'constraint c_x_check on table public.c uses shop.grows("any"), which is declared anew'
    assert padded.startswith("index public.by_padding uses") and "the default of `by` was 1 and is now 2" in padded
    assert parts.startswith("view public.b uses") and "its result was" in parts
    assert one(database, f"SELECT {ODD}") == (1,)
    database.execute("DROP VIEW a, b; DROP TABLE c; DROP INDEX by_padding; ALTER EXTENSION shop UPDATE")
    assert one(database, f"SELECT {ODD}") == (2,)


def test_an_upgraded_extension_is_a_new_one(database):
    def contents():
        members = "SELECT pg_describe_object(classid, objid, 0) FROM pg_depend WHERE deptype = 'e' AND refobjid > 16383"
        return set(database.execute(members))

    database.execute("CREATE EXTENSION shop VERSION '0.1.0'; ALTER EXTENSION shop UPDATE")
    upgraded = contents()
    database.execute("DROP EXTENSION shop; CREATE EXTENSION shop")
    assert upgraded == contents() and len(upgraded) > 50


def test_authors_text_stays_text_whatever_the_search_path(server, database, releases):
    database.execute(
        """CREATE SCHEMA trap; CREATE DOMAIN trap.text AS int; CREATE SCHEMA "a home";
        CREATE FUNCTION trap.format(pg_catalog.text, pg_catalog.text) RETURNS pg_catalog.text LANGUAGE sql AS 'SELECT (1 / 0)::pg_catalog.text';
        CREATE FUNCTION "a home".format(pg_catalog.text, pg_catalog.text) RETURNS pg_catalog.text LANGUAGE sql AS 'SELECT (1 / 0)::pg_catalog.text'"""
    )
    database.execute(f"ALTER DATABASE {database.info.dbname} SET search_path = trap, pg_catalog")
    database.execute("SET search_path = trap, pg_catalog; SET standard_conforming_strings = off")
    comment = f"SELECT {ODD}, obj_description(oid) FROM pg_proc WHERE proname = 'module_pathname'"
    wanted = (2, "'; DROP TABLE t; $$ $udf$ \\ :x @extschema@ MODULE_PATHNAME\n\\echo \"")
    database.execute("""CREATE EXTENSION shop SCHEMA "a home" VERSION '0.1.0'; ALTER EXTENSION shop UPDATE""")
    assert (one(database, comment), one(database, 'SELECT "a home".shop_price(1)')) == (wanted, (2,))
    assert one(database, "SHOW search_path") == ("trap, pg_catalog",)
    assert "has the extension shop" in server.load(releases["0.2.0"], "shop", database.info.dbname).stderr
    database.execute("DROP EXTENSION shop")
    assert server.load(releases["0.2.0"], "shop", database.info.dbname).stderr == ""
    assert one(database, comment) == wanted
    with pytest.raises(psycopg.errors.DuplicateObject, match="has the functions of shop.sql"):
        database.execute("CREATE EXTENSION shop SCHEMA public")


def test_the_plain_script_leaves_a_users_function_alone(server, database, releases):
    database.execute("CREATE FUNCTION shop_price(text) RETURNS bigint LANGUAGE sql AS 'SELECT 0'")
    assert "exists already, and is not from shop" in server.load(releases["0.1.0"], "shop", database.info.dbname).stderr


def test_two_libraries_call_their_own_code(server, database, dist):
    assert server.install(dist).returncode == 0
    database.execute("CREATE EXTENSION shop; CREATE EXTENSION suite")
    assert one(database, "SELECT shop.seven(), suite.seven(), shop.total(1), suite.sum(1)") == (-7, 7, 2, 1)


def test_another_major_version(server, database, releases, tmp_path):
    """The script's own check comes before PostgreSQL would look at the shim."""
    major = database.info.server_version // 10000
    shutil.copytree(releases["0.1.0"], other := tmp_path / "other")
    script, installer = other / "postgres/shop.sql", other / "postgres/install.sh"
    script.write_text(script.read_text().replace(f"<> {major}", "<> 12").replace(f"', {major}, major", "', 12, major"))
    installer.write_text(installer.read_text().replace(f'"PostgreSQL "{major}', '"PostgreSQL "12'))
    assert (
        f"built for PostgreSQL 12, and this server is {major}"
        in server.load(other, "shop", database.info.dbname).stderr
    )
    assert "Run udf build again, with --pg-config" in server.install(other).stderr


def test_bad_options(udf, crate, releases):
    def refusal(*options):
        done = subprocess.run([udf, "build", crate, *options], capture_output=True, text=True, check=False)
        assert done.returncode == 1 and not (crate / "dist").exists()
        return done.stderr

    assert "cannot run /no/pg_config; install" in refusal("--pg-config", "/no/pg_config")
    assert "is not PostgreSQL's pg_config" in refusal("--pg-config", "true")
    assert "raise the version in Cargo.toml" in refusal("--upgrade-from", releases["0.2.0"] / "registry.json")
    assert "write --upgrade-from VERSION=" in refusal("--upgrade-from", releases["0.1.0"] / "libshop.so")
    assert "is no version" in refusal("--upgrade-from", f"../x={releases['0.1.0'] / 'registry.json'}")


def test_without_pg_config_it_says_what_it_left_out(udf, crate, releases, tmp_path):
    (tmp_path / "pg_config").symlink_to(shutil.which("false"))
    shutil.copytree(releases["0.2.0"], out := tmp_path / "out")
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = subprocess.run(
        [udf, "build", crate, "--out", out], env=environment, capture_output=True, text=True, check=True
    )
    assert "PostgreSQL: left out: cannot run pg_config; install PostgreSQL's server headers" in done.stdout
    assert not list((out / "postgres").iterdir())
