"""The wheel that `udf build` makes of the conformance library."""

import conformance  # noqa: F401  It puts `udf_hosts` on the path of a script that runs without pytest.
from udf_hosts.host import imported


def wheel(dist):
    [path] = dist.glob("suite-*.whl")
    return path


def module(dist):
    """The wheel's package, imported into this process. test_wheel.py installs it with pip."""
    return imported(wheel(dist))


def flights_sql(prefix, source):
    """The query that every engine answers through the wheel. `prefix` leads each function's name."""
    return f"""
        SELECT {prefix}first_characters(carrier, 1), {prefix}count(tailnum), {prefix}sum({prefix}square(distance)),
            {prefix}mean(dep_delay), {prefix}median(arr_delay), {prefix}alphabet({prefix}upper(origin))
        FROM {source} GROUP BY 1 ORDER BY 1
    """


def flights_by_polars(suite, flights):
    """The rows of the same query. Every sum is of whole numbers, so no engine's order of adding can change it."""
    import polars as pl

    calls = (suite.count("tailnum"), suite.sum(suite.square("distance")), suite.mean("dep_delay"))
    calls += (suite.median("arr_delay"), suite.alphabet(suite.upper("origin")))
    groups = pl.scan_parquet(flights).group_by(suite.first_characters("carrier", 1))
    return groups.agg(calls).sort("carrier").collect().rows()
