"""The Pig library gives DataFusion's own answers over the flights."""

import json
import subprocess

import pytest

SCALARS = """
select count(*) as flights,
       count(*) filter (where pig_concat(origin, '-', tailnum) is distinct from origin || '-' || tailnum) as concat,
       count(*) filter (where pig_size(tailnum) is distinct from length(tailnum)) as size,
       count(*) filter (where pig_abs(dep_delay) is distinct from abs(dep_delay)) as abs,
       count(*) filter (where pig_round(air_time / 8.0) is distinct from floor(air_time / 8.0 + 0.5)) as round,
       count(*) filter (where pig_substring(tailnum, 1, 4) is distinct from substr(tailnum, 2, 3)) as substring
from flights
"""

GROUPED = """
select tailnum, @count(dep_delay) as n, @sum(distance) filter (where month < 7) as miles, @avg(arr_delay) as late,
       @min(dest) as first, @max(dep_delay) as worst, @count(distinct dest) as places
from flights group by tailnum order by tailnum
"""

WINDOWED = """
select carrier, sum(worst * (id % 7)) as worst, sum(miles * (id % 7)) as miles, sum(n * (id % 7)) as n
from (select id, carrier, @max(dep_delay) over recent as worst, @sum(distance) over recent as miles,
             @count(arr_delay) over (partition by carrier order by id) as n
      from flights where month = 2 and day <= 4
      window recent as (partition by carrier order by id rows 20 preceding))
group by carrier order by carrier
"""


@pytest.fixture
def answer(udf, flights):
    def run(sql, partitions=2):
        script = f"set datafusion.execution.target_partitions = {partitions};"
        script += sql.replace("from flights", f"from '{flights}'")
        command = [udf, "query", "--lib", udf.with_name("libpig.so"), "--format", "json", script]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    return run


def test_scalars_differ_in_no_row(answer):
    assert answer(SCALARS) == [{"flights": 336_776, "concat": 0, "size": 0, "abs": 0, "round": 0, "substring": 0}]


@pytest.mark.parametrize("sql, rows", [(GROUPED, 4044), (WINDOWED, 15)], ids=["grouped", "windowed"])
def test_aggregates_agree_at_any_number_of_partitions(answer, sql, rows):
    builtin = answer(sql.replace("@", ""))
    assert len(builtin) == rows
    for partitions in [1, 2, 16]:
        assert answer(sql.replace("@", "pig_"), partitions) == builtin
