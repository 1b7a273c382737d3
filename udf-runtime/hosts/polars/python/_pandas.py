"""pandas' Series as arguments and results. Whatever pandas counts as missing is null."""

# mypy: disable-error-code="import-untyped"

from __future__ import annotations

import functools
import importlib.util
import sys
from collections.abc import Sequence
from typing import Any

from . import _native, _numpy
from ._native import Chunks


def is_column(argument: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(
        argument, pandas.Series | pandas.Index | pandas.api.extensions.ExtensionArray
    )


def aligned(arguments: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    """The arguments with each Series on the union of their indexes, as in `a + b`; and pandas' own among them."""
    import pandas

    first, *others = [argument.index for argument in arguments if isinstance(argument, pandas.Series)] or [None]
    if first is not None and not all(first.equals(other) for other in others):
        if any(index.has_duplicates for index in (first, *others)):
            raise ValueError("these Series have different indexes with repeated labels; give them the same index")
        index = functools.reduce(lambda a, b: a.union(b), others, first)
        arguments = [_on(index, each) if isinstance(each, pandas.Series) else each for each in arguments]
    return list(arguments), list(filter(is_column, arguments))


def _on(index: Any, series: Any) -> Any:
    import numpy
    import pandas

    # Or the gaps would turn integers into floats.
    if isinstance(series.dtype, numpy.dtype) and series.dtype.kind in "biu":
        series = pandas.Series(pandas.array(series.to_numpy()), series.index, name=series.name)
    return series.reindex(index)


def source(argument: Any, kept: list[object]) -> object:
    """`NotImplemented` for what needs nothing of pandas."""
    import numpy
    import pandas

    if argument is pandas.NA or argument is pandas.NaT:
        return None
    if isinstance(argument, pandas.DataFrame):
        raise TypeError("a DataFrame is not one column; pass its columns, or `to_numpy()` for a vector in each row")
    if not is_column(argument):
        return NotImplemented
    values, dtype = getattr(argument, "array", argument), argument.dtype
    if isinstance(dtype, numpy.dtype) and dtype.kind != "O":
        return _numpy.source(numpy.asarray(argument), kept, nan_is_null=True)
    if isinstance(dtype, pandas.DatetimeTZDtype):
        instants = values.tz_convert(None).to_numpy()
        return _numpy.source(instants, kept, zone=_zone_name(dtype.tz))
    if isinstance(values, pandas.arrays.ArrowExtensionArray):
        return _native.arrow_source(values.__arrow_array__(), kept)
    if isinstance(values, pandas.arrays.IntegerArray | pandas.arrays.FloatingArray | pandas.arrays.BooleanArray):
        return _numpy.source(values.to_numpy(dtype.numpy_dtype, na_value=0), kept, mask=values.isna())
    if isinstance(dtype, pandas.CategoricalDtype):
        if _has_pyarrow() and dtype.categories.dtype != object:
            import pyarrow

            return _native.arrow_source(pyarrow.array(values), kept)
        return source(_on(values.codes, pandas.Series(dtype.categories)), kept)
    return _numpy.source(numpy.asarray(values, dtype=object), kept, mask=values.isna())


def _zone_name(zone: Any) -> str:
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return str(name)
    if (offset := zone.utcoffset(None)) is None:
        raise TypeError(f"the zone {zone} has no name; give the Series one with `dt.tz_convert`")
    minutes = int(offset.total_seconds()) // 60
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}" if minutes else "UTC"


@functools.cache
def _has_pyarrow() -> bool:
    return importlib.util.find_spec("pyarrow") is not None


def like(given: Sequence[Any], chunks: Chunks) -> Any:
    import pandas

    series = [each for each in given if isinstance(each, pandas.Series)]
    values = column(chunks, given)
    if not series:
        return pandas.Index(values, name=given[0].name) if isinstance(given[0], pandas.Index) else pandas.array(values)
    name = series[0].name if all(each.name == series[0].name for each in series) else None
    return pandas.Series(values, series[0].index, getattr(values, "dtype", None), name=name, copy=False)


def column(chunks: Chunks, given: Sequence[Any]) -> Any:
    """Of Arrow's or the nullable types if an argument is. Otherwise NumPy's, but for integers and booleans with nulls."""
    import numpy
    import pandas

    is_arrow = any(isinstance(each.dtype, pandas.ArrowDtype) for each in given)
    found = None if is_arrow or _numpy.numbers(chunks[0]) is None else _numpy.numbers(chunks.joined())
    if found is None or found.values.ndim > 1 or found.values.dtype == "M8[D]":
        return _of_arrow(chunks, is_arrow)
    values, kind = found.values, found.values.dtype.kind
    if kind in "mM":
        if found.mask is not None:
            values[found.mask] = "NaT"
        times = pandas.array(values, copy=False)
        return times.tz_localize("UTC").tz_convert(_native.zone(found.zone)) if found.zone else times
    is_nullable = any(getattr(each.dtype, "na_value", None) is pandas.NA for each in given)
    if not is_nullable and (found.mask is None or kind == "f"):
        if found.mask is not None:
            values[found.mask] = numpy.nan
        return values
    masked = {"b": pandas.arrays.BooleanArray, "f": pandas.arrays.FloatingArray}.get(kind, pandas.arrays.IntegerArray)
    return masked(values, numpy.zeros(len(values), bool) if found.mask is None else found.mask)


def _of_arrow(chunks: Chunks, keeps_arrow: bool) -> Any:
    """Text has pandas' usual type for it, and anything else is Python's objects."""
    import pandas

    text = pandas.Series([""]).dtype
    if _has_pyarrow():
        import pyarrow

        whole = pyarrow.chunked_array(map(pyarrow.array, chunks))
        if keeps_arrow:
            return pandas.arrays.ArrowExtensionArray(whole)
        if whole.type == pyarrow.string() and hasattr(text, "__from_arrow__"):
            return text.__from_arrow__(whole)
    objects = _numpy.objects(chunks)
    return pandas.array(objects, text) if pandas.api.types.infer_dtype(objects) == "string" else objects
