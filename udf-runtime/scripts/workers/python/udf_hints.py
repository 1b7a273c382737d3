"""Type hints as types."""

from __future__ import annotations

import collections.abc
import types
import typing
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

PLAIN: dict[Any, str] = {
    bool: "boolean",
    int: "long",
    float: "double",
    str: "chararray",
    bytes: "bytearray",
    bytearray: "bytearray",
    Decimal: "bigdecimal",
    date: "date",
    time: "time",
    datetime: "datetime",
    timedelta: "duration",
    Any: "any",
    object: "any",
}
BAGS = (list, set, frozenset, collections.abc.Sequence, collections.abc.Iterable, collections.abc.Collection)
ROWS = (collections.abc.Iterator, collections.abc.Iterable, collections.abc.Generator)
MAPS = (dict, collections.abc.Mapping)
UNIONS = (Union, getattr(types, "UnionType", Union))
NONE = type(None)
MAX_NESTING = 64

Adapter = Callable[[Any], Any]


class Unsupported(Exception):
    """A hint that stands for no type."""


def hints_of(owner: Any) -> dict[str, Any]:
    try:
        return typing.get_type_hints(owner, include_extras=True)
    except Exception as error:
        raise Unsupported(f"its type hints cannot be read: {error}") from error


def choices(hint: Any) -> tuple[list[Any], bool]:
    """The members of a union, and whether None is among them."""
    members = get_args(hint) if get_origin(hint) in UNIONS else (hint,)
    return [member for member in members if member is not NONE], NONE in members


def is_named_tuple(hint: Any) -> bool:
    return isinstance(hint, type) and hasattr(hint, "_fields")


def is_tuple(hint: Any) -> bool:
    return is_named_tuple(hint) or (get_origin(hint) or hint) is tuple


def only(hint: Any) -> Any:
    """The hint without its `Optional`."""
    members, _ = choices(hint)
    if len(members) != 1:
        raise Unsupported(f"the hint {hint} must name one type here")
    return members[0]


def fields_of(hint: Any) -> list[tuple[str, Any]]:
    if is_named_tuple(hint):
        hints = hints_of(hint)
        return [(name, hints.get(name, Any)) for name in hint._fields]
    if ... in get_args(hint):
        raise Unsupported(f"{hint} has no fixed length; use a list")
    return [("", field) for field in get_args(hint)]


def type_of(hint: Any, variables: dict[Any, Any], depth: int = 0) -> str:
    """`variables` gives each constrained `TypeVar` its type in this overload."""
    if depth > MAX_NESTING:
        raise Unsupported(f"types nest at most {MAX_NESTING} deep")
    hint = only(hint)
    origin, inside = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated:
        spelled = [note for note in inside[1:] if isinstance(note, str)]
        return spelled[0] if spelled else type_of(inside[0], variables, depth)
    if isinstance(hint, TypeVar):
        return type_of(variables.get(hint, Any), variables, depth)
    if is_tuple(hint):
        fields = [(name and f"{name}:") + type_of(field, variables, depth + 1) for name, field in fields_of(hint)]
        return f"({','.join(fields)})"
    if origin in BAGS:
        element = type_of(inside[0], variables, depth + 1) if inside else "any"
        return "{}" if element == "any" else f"{{{element}}}" if element[0] == "(" else f"{{({element})}}"
    if origin in MAPS and (not inside or inside[0] is str):
        value = type_of(inside[1], variables, depth + 1) if inside else "any"
        return "[]" if value == "any" else f"[{value}]"
    if isinstance(origin, collections.abc.Hashable) and origin in PLAIN:
        return PLAIN[origin]
    raise Unsupported(f"the hint {hint.__name__ if isinstance(hint, type) else hint} stands for no type")


def row_of(hint: Any) -> Any:
    """What a generator yields."""
    if get_origin(hint) not in ROWS or not get_args(hint):
        raise Unsupported("a generator's hint must say what it yields, as in `Iterator[str]`")
    return get_args(hint)[0]


def variables_in(hint: Any) -> list[Any]:
    if isinstance(hint, TypeVar):
        return [hint] if hint.__constraints__ else []
    return [variable for inside in get_args(hint) for variable in variables_in(inside)]


def adapter(hint: Any) -> Adapter | None:
    """Makes an argument what its hint says, where that is not Pig's form: `list[int]` holds no tuples."""
    change = present_adapter(only(hint))
    return change and (lambda value: None if value is None else change(value))


def present_adapter(hint: Any) -> Adapter | None:
    origin, inside = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated:
        return adapter(inside[0])
    if is_tuple(hint):
        changes = [adapter(field) for _, field in fields_of(hint)]
        make = hint._make if is_named_tuple(hint) else tuple
        if not any(changes):
            return None if make is tuple else make
        return lambda row: make(change(field) if change else field for change, field in zip(changes, row))
    if origin in BAGS and inside:
        collect = origin if origin in (set, frozenset) else list
        change = adapter(inside[0])
        if is_tuple(only(inside[0])):
            return lambda bag: collect(map(change, bag) if change else bag)
        if change:
            return lambda bag: collect(change(row[0]) for row in bag)
        return lambda bag: collect([row[0] if row and len(row) == 1 else row for row in bag])
    if origin in MAPS and inside and (change_value := adapter(inside[1])):
        return lambda entries: {key: change_value(value) for key, value in entries.items()}
    return None
