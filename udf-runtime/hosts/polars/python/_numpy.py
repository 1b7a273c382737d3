"""NumPy's arrays as arguments and results. NumPy is imported only once one has been seen."""

from __future__ import annotations

from typing import Any, NamedTuple

from . import _constants
from ._native import Array, Chunks


def source(array: Any, kept: list[object], *, mask: Any = None, nan_is_null: bool = False, zone: str = "") -> object:
    import numpy

    if numpy.ma.isMaskedArray(array):
        array, mask = array.data, numpy.ma.getmaskarray(array)
    if array.ndim > 2:
        raise TypeError(f"an array may have one or two dimensions, not {array.ndim}")
    kind = array.dtype.kind
    if kind not in "biufmM":
        values = array if mask is None else numpy.ma.masked_array(array.astype(object), mask)
        return ("column", _constants.encode(values.tolist(), is_data=True))
    dtype = array.dtype.newbyteorder("=")
    unit = numpy.datetime_data(dtype)[0] if kind in "mM" else None
    if kind == "M" and unit in ("Y", "M", "W", "D"):
        days = array.astype("M8[D]")
        mask = numpy.isnat(days) | (False if mask is None else mask)
        array, dtype, name = days.view("i8").clip(-(2**31), 2**31 - 1), numpy.dtype("i4"), "D"
    else:
        if unit in ("W", "D", "h", "m") or dtype == "f2":
            dtype = numpy.dtype(f"{kind}8[s]" if unit else "f4")
        name = f"{dtype.str[1:]} {zone}".strip()
    array = numpy.require(array, dtype, ("C", "A"))
    kept += (array, mask := None if mask is None else numpy.require(mask, bool, "C"))
    width = array.shape[1] if array.ndim == 2 else -1
    return ("numpy", name, array.ctypes.data, len(array), width, nan_is_null, 0 if mask is None else mask.ctypes.data)


class Numbers(NamedTuple):
    values: Any
    # True for a null.
    mask: Any
    zone: str


class _Memory:
    """What a NumPy array keeps alive."""

    def __init__(self, owner: Array, address: int, dtype: str, shape: tuple[int, ...]) -> None:
        self.owner = owner
        self.__array_interface__ = {"version": 3, "data": (address, False), "typestr": dtype, "shape": shape}


def numbers(result: Array) -> Numbers | None:
    """With no copy, if NumPy has its type."""
    import numpy

    if (found := result.numbers()) is None:
        return None
    dtype, zone, is_shared, rows, width, *places = found
    shape = (rows,) if width < 0 else (rows, width)
    stored = numpy.dtype("i4" if dtype == "D" else dtype).str
    values, *mask = [
        numpy.asarray(_Memory(Array(array), address, kind, shape))
        for array, address, kind in zip(places[::2], places[1::2], (stored, "|b1"), strict=False)
    ]
    values = values.astype("M8[D]") if dtype == "D" else values.copy() if is_shared else values
    return Numbers(values, mask[0] if mask else None, zone)


def objects(chunks: Chunks) -> Any:
    import numpy

    values = [value for chunk in chunks for value in chunk.to_pylist()]
    # `numpy.array` would make more dimensions of lists.
    return numpy.fromiter(values, object, len(values))


def array(chunks: Chunks) -> Any:
    """Nulls are NaT in times, masked in other numbers, and None in anything else."""
    import numpy

    if numbers(chunks[0]) is None or (found := numbers(chunks.joined())) is None:
        return objects(chunks)
    if found.mask is None:
        return found.values
    if found.values.dtype.kind in "mM":
        found.values[found.mask] = "NaT"
        return found.values
    return numpy.ma.masked_array(found.values, found.mask)
