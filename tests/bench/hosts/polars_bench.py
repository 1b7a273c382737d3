"""Rust functions against Polars' own expressions: `polars_bench.py DIST [WORD]`. WORD picks races by name."""

import statistics
import sys
import time
from pathlib import Path
from types import ModuleType

import numpy as np
import polars as pl
from engines import wheel
from polars.testing import assert_frame_equal

NUMBER_ROWS, TEXT_ROWS, ROUNDS = 10_000_000, 2_000_000, 11

Race = tuple[str, pl.LazyFrame, pl.LazyFrame]


def scalars(ours: ModuleType) -> list[Race]:
    random = np.random.default_rng(0)
    a, b, x, gappy, s, t = map(pl.col, ("a", "b", "x", "gappy", "s", "t"))
    whole = {name: random.integers(0, 1 << 30, NUMBER_ROWS) for name in "ab"}
    numbers = pl.DataFrame({**whole, "x": random.random(NUMBER_ROWS)}).with_columns(gappy=pl.when(b % 10 > 0).then(a))
    # From 1 to 30 bytes, so that some lie in their views and some do not.
    word = pl.format("{} is a number of some size", a).str.head(b % 30 + 1)
    texts = numbers.head(TEXT_ROWS).select(s=word, t=word.str.reverse())
    races = [
        ("long + long", numbers, a + b, ours.wrapping_add(a, b)),
        ("long + long, 10% nulls", numbers, gappy + b, ours.wrapping_add(gappy, b)),
        ("double * constant", numbers, x * 2.5, ours.multiply(x, 2.5)),
        ("square root", numbers, x.sqrt(), ours.root(x)),
        ("count bytes", texts, s.str.len_bytes(), ours.bytes_u32(s)),
        ("count characters", texts, s.str.len_chars(), ours.characters_u32(s)),
        ("starts with", texts, s.str.starts_with("10"), ours.starts_with(s, pl.lit("10"))),
        ("trim", texts, s.str.strip_chars(), ours.trim(s)),
        ("upper case", texts, s.str.to_uppercase(), ours.upper(s)),
        ("concatenate", texts, s + t, ours.concat(s, t)),
    ]
    return [(name, rows.lazy().select(builtin), rows.lazy().select(udf)) for name, rows, builtin, udf in races]


def aggregates(ours: ModuleType) -> list[Race]:
    random = np.random.default_rng(0)
    races = []
    for groups in (100, 100_000):
        rows = pl.DataFrame({"g": random.integers(0, groups, TEXT_ROWS), "x": random.random(TEXT_ROWS)})
        builtin, udf = (rows.lazy().group_by("g").agg(mean) for mean in (pl.mean("x"), ours.mean("x")))
        races.append((f"mean of {groups:,} groups", builtin, udf))
    return races


def milliseconds(query: pl.LazyFrame, is_streaming: bool) -> float:
    start = time.perf_counter()
    result = query.collect(engine="streaming" if is_streaming else "in-memory")
    elapsed = time.perf_counter() - start
    del result
    return elapsed * 1000


def report(race: Race, is_scalar: bool) -> None:
    name, builtin, udf = race
    if "".join(sys.argv[2:]) not in name:
        return
    assert_frame_equal(builtin.collect(), udf.collect(), check_row_order=is_scalar)
    for is_streaming in (False, True):
        rounds = [(milliseconds(builtin, is_streaming), milliseconds(udf, is_streaming)) for _ in range(ROUNDS)]
        theirs, ours = (statistics.median(side) for side in zip(*rounds, strict=True))
        engine = "streaming" if is_streaming else "in-memory"
        print(f"{name:<26}{engine:<11}{theirs:>12.1f}{ours:>9.1f}{ours / theirs:>7.2f}", flush=True)


def main() -> None:
    with wheel(Path(sys.argv[1])) as ours:
        print(f"Polars {pl.__version__}, {pl.thread_pool_size()} threads; the median of {ROUNDS} alternating runs")
        print(f"{'':<26}{'engine':<11}{'built-in ms':>12}{'udf ms':>9}{'ratio':>7}")
        for race in scalars(ours):
            report(race, is_scalar=True)
        for race in aggregates(ours):
            report(race, is_scalar=False)


if __name__ == "__main__":
    main()
