"""`udf query` reads and prints datetimes by the runtime's time zones, which are newer than DataFusion's."""

import pytest

# In DataFusion's rules Berlin has no summer time after 2099, and Vancouver goes back an hour in November 2026.
MIDNIGHTS = {
    "Europe/Berlin": ("2100-07-01T10:00:00Z", "2100-07-01T00:00:00+02:00"),
    "America/Vancouver": ("2026-12-26T07:30:00Z", "2026-12-26T00:00:00-07:00"),
}


@pytest.mark.parametrize("zone", MIDNIGHTS)
@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_midnight_is_printed_as_midnight(run, dist, zone, form):
    instant, midnight = MIDNIGHTS[zone]
    days = f"""select start_of_day(arrow_cast(at, 'Timestamp(us, "{zone}")')) as day
               from (values ('{instant}'), (null)) as t(at)"""
    sql = f"select day, [day] as listed, {{day: day}} as field from ({days})"
    assert run.ok("query", "--lib", dist / "libsuite.so", "--format", form, sql).stdout.count(midnight) == 3


def test_a_zone_in_a_csv_cell(run):
    cells = ["2100-07-01 12:00:00 Europe/Berlin", "2026-12-26 00:30:00 America/Vancouver", "2025-01-01T00:00:00Z"]
    run.write("a.csv", "\n".join(["at", *cells]))
    instants = [instant for instant, _ in MIDNIGHTS.values()]
    assert run.rows("select * from 'a.csv'") == [(at,) for at in [*instants, cells[2]]]


def test_the_built_ins_of_datafusion_keep_their_own_rules(run):
    sql = """select at, date_part('hour', at) as hour
             from (select timestamp '2100-07-01 12:00:00' at time zone 'Europe/Berlin' as at)"""
    assert run.rows(sql) == [("2100-07-01T13:00:00+02:00", 12)]
