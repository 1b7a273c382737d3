"""Calls a function that takes many rows at once, or is `async`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any


class BatchFailure(Exception):
    """A whole call failed, which is no row's fault."""


def outcomes(target: Any, listing: dict[str, Any], count: int, columns: list[Any], is_try: bool) -> list[Any]:
    """A result or an exception for each row. Without `try_`, it may stop after the first exception."""
    size = listing["batch"] or 1
    chunks = [range(start, min(start + size, count)) for start in range(0, count, size)]
    if listing["concurrency"]:
        return list(event_loop().run_until_complete(concurrently(target, listing, chunks, columns, is_try)))
    results: list[Any] = []
    for rows in chunks:
        try:
            results += counted(target(*sliced(columns, rows)), rows)
        except Exception as error:
            raise BatchFailure from error
        if not is_try and has_failure(results[rows.start :]):
            break
    return results


def sliced(columns: list[Any], rows: range) -> list[list[Any]]:
    return [list(column[rows.start : rows.stop]) for column in columns]


def counted(returned: Any, rows: range) -> list[Any]:
    if isinstance(returned, (str, bytes, dict, set)):
        raise TypeError(f"a batch function returns a list, not {type(returned).__name__}")
    results = list(returned)
    if len(results) != len(rows):
        raise ValueError(f"it gave {len(results)} results for a batch of {len(rows)} rows")
    return results


def has_failure(results: Sequence[Any]) -> bool:
    return any(isinstance(result, Exception) for result in results)


@cache
def event_loop() -> Any:
    """One for the worker's life, since a client's connections belong to the loop that opened them."""
    import asyncio

    return asyncio.new_event_loop()


async def concurrently(
    target: Any, listing: dict[str, Any], chunks: list[range], columns: list[Any], is_try: bool
) -> list[Any]:
    import asyncio

    results: list[Any] = [None] * sum(map(len, chunks))
    waiting = iter(chunks)

    async def call(rows: range) -> list[Any]:
        try:
            if listing["batch"]:
                return counted(await target(*sliced(columns, rows)), rows)
            return [await target(*(column[rows.start] for column in columns))]
        except Exception as error:
            if listing["batch"]:
                raise BatchFailure from error
            return [error]

    async def lane() -> bool:
        for rows in waiting:
            results[rows.start : rows.stop] = done = await call(rows)
            if not is_try and has_failure(done):
                return False
        return True

    lanes = [asyncio.ensure_future(lane()) for _ in range(min(listing["concurrency"], len(chunks)))]
    try:
        for ended in asyncio.as_completed(lanes):
            if not await ended:
                break
    finally:
        for task in lanes:
            task.cancel()
        await asyncio.gather(*lanes, return_exceptions=True)
    return results
