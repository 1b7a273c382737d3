"""The kinds of right answer, and how a result is held against each."""

import math

import pyarrow as pa
import pytest

from .host import QueryFailed


class Gives:
    """These columns, after the key. `keys` is the key column, where that is not every `id` in turn."""

    def __init__(self, *columns, keys=None, lenient=None):
        self.columns, self.keys, self.lenient = columns, keys, lenient

    def check(self, host, query):
        result = host.run(query)
        wanted = [host.holds(column) for column in self.columns]
        if query.key:
            wanted.insert(0, query.table["id"] if self.keys is None else pa.array(self.keys))
        rows, wanted_rows = sorted_rows(result.columns), sorted_rows(wanted)
        for row, wanted_row in zip(rows, wanted_rows, strict=False):
            assert row == wanted_row or is_close(row, wanted_row), f"{row} is not {wanted_row}"
        assert len(rows) == len(wanted_rows)
        if rows:
            types, wanted_types = ([logical(column.type) for column in side] for side in (result.columns, wanted))
            assert types == wanted_types, f"{types} is not {wanted_types}"


class Fails:
    """An error with each of these texts in it. A host that declares a Leniency gives `lenient` instead."""

    def __init__(self, *texts, lenient=None, without=None):
        self.texts, self.lenient, self.without = texts, lenient, without

    def check(self, host, query):
        with pytest.raises(QueryFailed) as failure:
            host.run(query)
        for text in self.texts:
            assert text in str(failure.value), f"{text!r} is not in: {failure.value}"
        assert self.without is None or self.without not in str(failure.value)


class Varies:
    """A result for each row, with this many different values among them."""

    def __init__(self, least, most):
        self.least, self.most = least, most

    def check(self, host, query):
        result = host.run(query)
        assert result.num_rows == query.table.num_rows
        values = {value for column in result.columns[1:] for value in column.to_pylist()}
        assert None not in values
        assert self.least <= len(values) <= self.most, f"{len(values)} different values"


def sorted_rows(columns):
    rows = zip(*(column.to_pylist() for column in columns), strict=True)
    try:
        return sorted(rows := list(rows))
    except TypeError:  # a null among the keys
        return sorted(rows, key=lambda row: repr(row[0]))


def is_close(row, wanted):
    """The last digits of a sum of floats depend on the order of its rows."""
    return all(
        a == b or (isinstance(a, float) and isinstance(b, float) and math.isclose(a, b, rel_tol=1e-12))
        for a, b in zip(row, wanted, strict=True)
    )


def logical(arrow):
    """A type without its encoding, its unit or the name of its zone."""
    types = pa.types
    if types.is_dictionary(arrow):
        return logical(arrow.value_type)
    if types.is_map(arrow):
        return f"map[{logical(arrow.item_type)}]"
    if types.is_struct(arrow):
        return f"({', '.join(f'{field.name}: {logical(field.type)}' for field in arrow)})"
    if types.is_nested(arrow):
        return f"{{{logical(arrow.value_type)}}}"
    if types.is_decimal(arrow):
        return f"decimal({arrow.precision}, {arrow.scale})"
    if types.is_timestamp(arrow):
        return "instant" if arrow.tz else "timestamp"
    return next((kind for kind in ("string", "binary", "date", "time", "duration") if kind in str(arrow)), str(arrow))
