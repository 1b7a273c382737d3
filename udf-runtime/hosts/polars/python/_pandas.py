"""pandas' Series as arguments and results. Whatever pandas counts as missing is null."""

# mypy: disable-error-code="import-untyped"

from __future__ import annotations

import functools
import importlib.util
import sys
from collections.abc import Sequence
from typing import Any

from . import _constants, _native, _numpy
from ._native import Chunks


def is_column(argument: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(
        argument, pandas.Series | pandas.Index | pandas.api.extensions.ExtensionArray
    )


def is_series(argument: object) -> bool:
    return isinstance(argument, sys.modules["pandas"].Series)


def aligned(arguments: Sequence[Any]) -> tuple[list[Any], bool]:
    """The arguments with each Series on the union of their indexes, as in `a + b`; and whether any moved."""
    import pandas

    indexes = [argument.index for argument in arguments if isinstance(argument, pandas.Series)]
    if all(index.equals(indexes[0]) and (index.nlevels == 1 or index.names == indexes[0].names) for index in indexes):
        return list(arguments), False
    advice = "align them first, with `a.align(b)`"
    if any(index.has_duplicates for index in indexes):
        raise ValueError(f"these Series have different indexes with repeated labels; {advice}")
    if len({tuple(index.names) if index.nlevels > 1 else None for index in indexes}) > 1:
        raise ValueError(f"the indexes of these Series have different levels; {advice}")
    union = functools.reduce(lambda a, b: a.union(b), indexes)
    return [_on(union, each) if isinstance(each, pandas.Series) else each for each in arguments], True


def untyped(argument: Any) -> Any:
    """A Series with no value at all, as one of no type. pandas gives an empty column of a file the type of floats."""
    import pandas

    is_void = isinstance(argument, pandas.Series) and argument.dtype != object and argument.isna().all()
    return pandas.Series([None] * len(argument), argument.index, object, argument.name) if is_void else argument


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

    if isinstance(argument, pandas.DataFrame):
        raise TypeError("a DataFrame is not one column; pass its columns, or `to_numpy()` for a vector in each row")
    if not is_column(argument):
        return NotImplemented
    values, dtype = getattr(argument, "array", argument), argument.dtype
    if isinstance(dtype, numpy.dtype) and dtype.kind != "O":
        return _numpy.source(numpy.asarray(argument), kept, nan_is_null=True)
    if isinstance(dtype, pandas.DatetimeTZDtype):
        instants = values.tz_convert(None).to_numpy()
        return _numpy.source(instants, kept, zone=_constants.zone_name(dtype.tz))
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
