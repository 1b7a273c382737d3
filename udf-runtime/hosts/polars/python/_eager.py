"""Calls that compute at once, and give back the kind of thing that they were given."""

# mypy: disable-error-code="import-untyped"

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Sequence
from typing import Any

from . import _catalog, _constants, _forms, _numpy, _pandas
from ._native import PLAIN, Chunks, arrow_source, call_library


def call(function: str, arguments: Sequence[object], step: str = "result") -> Any:
    for argument in arguments:
        if type(argument) not in PLAIN:
            return _call_on_anything(function, arguments, step)
    return call_library((step, function, [], [*arguments], None))


def arrow(function: str, arguments: Sequence[object], step: str = "array", partials: object = None) -> Any:
    """The reply's first array, for the engines that call through pyarrow. Only their arrays are columns."""
    import pyarrow

    return pyarrow.array(reply(function, arguments, step, partials, _is_arrow)[0])


def _call_on_anything(function: str, arguments: Sequence[object], step: str) -> Any:
    libraries = [_forms.library_of(argument) for argument in arguments]
    is_moved = False
    if has_pandas := any(map(_pandas.is_column, arguments)):
        arguments, is_moved = _pandas.aligned(arguments)
    # A list or an array has no index, so beside Series that have moved it can only be one value.
    may_be_column = _pandas.is_series if is_moved else None
    try:
        result = reply(function, arguments, step, None, may_be_column)
    except TypeError:
        others = list(map(_pandas.untyped, arguments)) if has_pandas else arguments
        if all(map(operator.is_, others, arguments)):
            raise
        result = reply(function, others, step, None, may_be_column)
    series = list(filter(_pandas.is_column, arguments))
    if type(result) is not Chunks:
        return result
    is_reduced = step == "result" and _catalog.entry(function)["kind"] == "aggregate"
    if is_reduced and not (series or "numpy" in libraries):
        return result[0].to_pylist()[0]
    if is_reduced:
        # Only these libraries' own values hold nanoseconds.
        is_time = (found := _numpy.numbers(result[0])) is not None and found.values.dtype.kind in "mM"
        if not is_time or found is None or found.mask is not None or found.values.dtype == "M8[D]":
            return result[0].to_pylist()[0]
        return _pandas.column(result, [])[0] if series else found.values[0]
    if series:
        return _pandas.like(series, result)
    arrays = [argument for argument in arguments if _is_arrow(argument)]
    return _arrow_like(arrays, result) if arrays else _numpy.array(result)


def reply(
    function: str,
    arguments: Sequence[object],
    step: str,
    partials: object = None,
    may_be_column: Callable[[object], bool] | None = None,
) -> Any:
    given, omitted = _forms.without_omitted(arguments)
    # What the request has the addresses of.
    kept: list[object] = []
    sources = []
    for position, argument in given:
        _forms.refuse_expression(argument, function, "eager")
        with _forms.naming(function, position):
            is_value = may_be_column and not may_be_column(argument)
            sources.append(
                ("value", _constants.encode(argument, is_data=True)) if is_value else _source(argument, kept)
            )
    return call_library((step, function, omitted, sources, None if partials is None else _source(partials, kept)))


def _is_arrow(argument: object) -> bool:
    return hasattr(argument, "__arrow_c_array__") or hasattr(argument, "__arrow_c_stream__")


def _source(argument: Any, kept: list[object]) -> object:
    library = _forms.library_of(argument)
    if library == "pandas" and (source := _pandas.source(argument, kept)) is not NotImplemented:
        return source
    if library == "numpy" and getattr(argument, "ndim", 0) > 0:
        return _numpy.source(argument, kept)
    return arrow_source(argument, kept) if _is_arrow(argument) else _constants.encode(argument, is_data=True)


def _arrow_like(given: Sequence[Any], chunks: Chunks) -> Any:
    first, library = given[0], _forms.library_of(given[0])
    if library == "pyarrow":
        pyarrow = sys.modules["pyarrow"]
        arrays = [pyarrow.array(chunk) for chunk in chunks]
        if all(isinstance(column, pyarrow.Array) for column in given):
            return arrays[0] if len(arrays) == 1 else pyarrow.concat_arrays(arrays)
        return pyarrow.chunked_array(arrays)
    if library == "polars":
        polars = sys.modules["polars"]
        return polars.concat([polars.Series(chunk) for chunk in chunks], rechunk=False).alias(
            getattr(first, "name", "")
        )
    # The interface has no way to make another library's array. Two have a usual one.
    if library == "arro3":
        return type(first).from_arrow(chunks.joined())
    return sys.modules["nanoarrow"].Array(chunks.joined()) if library == "nanoarrow" else chunks.joined()
