"""Grouped and windowed queries over real data, with the answers that pandas gives."""

import pyarrow as pa
import pyarrow.parquet as pq
from udf_hosts.query import Call, Column, Grouped, Query, Windowed

from .answer import Gives

# Each asks of a host what the case of the same name does, so a host refuses both or neither.
NAMES = ("aggregate-grouped", "window-partition", "window-partitioned")


def queries(path):
    table = pq.read_table(path, columns=["id", "carrier", "origin", "dep_delay"]).replace_schema_metadata()
    table = table.set_column(3, "dep_delay", table["dep_delay"].cast(pa.int64()))
    frame, delay = table.to_pandas(), Column("dep_delay")

    def column(series, arrow):
        return pa.array(series.to_numpy(), from_pandas=True).cast(arrow)

    functions = {
        "count": pa.int64(),
        "sum": pa.int64(),
        "max": pa.int64(),
        "mean": pa.float64(),
        "median": pa.float64(),
    }
    carriers = frame.groupby("carrier").dep_delay.agg(list(functions))
    grouped = Query(table, tuple(Call(name, delay) for name in functions), Grouped("carrier"))
    by_carrier = Gives(*(column(carriers[name], arrow) for name, arrow in functions.items()), keys=list(carriers.index))

    # The first week alone, since the `udf` under test is not optimised.
    week = table.slice(0, 6_099)
    origins = frame.head(week.num_rows).groupby("origin").dep_delay
    whole = Query(week, (Call("mean", delay),), Windowed(None, None, "origin"))
    sliding = Query(week, (Call("sum", delay), Call("max", delay)), Windowed(-99, 0, "origin"))
    last_hundred = origins.rolling(100, min_periods=1).agg(["sum", "max"]).droplevel(0).sort_index()
    return {
        "aggregate-grouped": (grouped, by_carrier),
        "window-partition": (whole, Gives(column(origins.transform("mean"), pa.float64()))),
        "window-partitioned": (sliding, Gives(*(column(last_hundred[name], pa.int64()) for name in ("sum", "max")))),
    }
