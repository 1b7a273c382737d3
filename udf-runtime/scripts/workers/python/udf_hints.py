"""Type hints as types."""

from __future__ import annotations

import collections.abc
import sys
import types
import typing
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import EnumMeta
from typing import Annotated, Any, TypeVar, Union, cast, get_args, get_origin

import udf_schema
from udf_wire import field_names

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


def unaliased(hint: Any) -> Any:
    """What a `type` statement or a `NewType` stands for."""
    alias = get_origin(hint) or hint
    if type(alias).__name__ != "TypeAliasType":
        return unaliased(hint.__supertype__) if hasattr(hint, "__supertype__") else hint
    try:
        # This reads the names in quotes too.
        value = typing.get_type_hints(
            types.SimpleNamespace(__annotations__={"value": alias.__value__}),
            vars(sys.modules[alias.__module__]),
            include_extras=True,
        )["value"]
    except RecursionError:
        raise
    except Exception as error:
        raise Unsupported(f"the alias {alias} cannot be read: {error}") from error
    given = dict(zip(alias.__type_params__, get_args(hint)))
    variables = getattr(value, "__parameters__", ()) if given and get_origin(value) else ()
    if variables:
        value = value[tuple(given.get(variable, Any) for variable in variables)]
    return unaliased(given.get(value, value) if isinstance(value, TypeVar) else value)


def choices(hint: Any) -> tuple[list[Any], bool]:
    """The members of a union, and whether None is among them."""
    hint = unaliased(hint)
    if get_origin(hint) not in UNIONS:
        return ([], True) if hint is NONE else ([hint], False)
    members: list[Any] = []
    inner = [choices(member) for member in get_args(hint)]
    for options, _ in inner:
        members += [option for option in options if option not in members]
    return members, any(takes_none for _, takes_none in inner)


def names_of(hint: Any) -> list[str] | None:
    """The fields of a `NamedTuple`, a dataclass or a `TypedDict`."""
    if get_origin(hint) or not isinstance(hint, type):
        return None
    return list(hints_of(hint)) if hasattr(hint, "__total__") else field_names(hint)


def is_tuple(hint: Any) -> bool:
    return names_of(hint) is not None or (get_origin(hint) or hint) is tuple


def is_uuid(hint: Any) -> bool:
    """Without importing its module, which is slow to start."""
    return "uuid" in sys.modules and hint is sys.modules["uuid"].UUID


def only(hint: Any) -> Any:
    """The hint without its `Optional`."""
    members, _ = choices(hint)
    if len(members) != 1:
        raise Unsupported(f"the hint {hint} must name one type here")
    return members[0]


def fields_of(hint: Any) -> list[tuple[str, Any]]:
    if (names := names_of(hint)) is not None:
        hints = hints_of(hint)
        return [(name, hints.get(name, Any)) for name in names]
    if ... in get_args(hint):
        raise Unsupported(f"{hint} has no fixed length; use a list")
    return [("", field) for field in get_args(hint)]


def spelling(annotated: Any) -> str | None:
    return next((note for note in get_args(annotated)[1:] if isinstance(note, str)), None)


def type_of(hint: Any, variables: dict[Any, Any], depth: int = 0) -> str:
    """`variables` gives each constrained `TypeVar` its type in this overload."""
    if depth > MAX_NESTING:
        raise Unsupported(f"types nest at most {MAX_NESTING} deep")
    hint = only(hint)
    origin, inside = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated:
        return spelling(hint) or type_of(inside[0], variables, depth)
    if isinstance(hint, TypeVar):
        return type_of(variables.get(hint, Any), variables, depth)
    if is_tuple(hint):
        fields = [(name and f"{name}:") + type_of(field, variables, depth + 1) for name, field in fields_of(hint)]
        return f"({','.join(fields)})"
    if origin in BAGS:
        element = type_of(inside[0], variables, depth + 1) if inside else "any"
        return "{}" if element == "any" else f"{{{element}}}" if element[0] == "(" else f"{{({element})}}"
    if origin in MAPS:
        key, value = [type_of(part, variables, depth + 1) for part in inside] or ["chararray", "any"]
        return f"[{key}#{value}]" if key != "chararray" else "[]" if value == "any" else f"[{value}]"
    if is_uuid(hint):
        return "uuid"
    if isinstance(hint, EnumMeta):
        labels: list[Any] = [member.value for member in cast(Any, hint)]
        if not labels or not all(isinstance(label, str) for label in labels):
            raise Unsupported(f"the values of the enum {hint.__name__} must be text")
        return "enum('" + "','".join(label.replace("'", "''") for label in labels) + "')"
    if isinstance(origin, collections.abc.Hashable) and origin in PLAIN:
        return PLAIN[origin]
    raise Unsupported(f"the hint {hint.__name__ if isinstance(hint, type) else hint} stands for no type")


def check_result(hint: Any) -> None:
    """Text is taken for a whole document, so a result that may be text or other things would be misread."""
    hint = unaliased(hint)
    if get_origin(hint) is Annotated and (spelling(hint) or "").strip().lower() == "json":
        members, _ = choices(get_args(hint)[0])
        if members != [str] and any(member in (str, object, Any) for member in members):
            raise Unsupported("a `json` result must be hinted as a dict or a list, or as `str` for the document's text")
    for inside in get_args(hint):
        if not isinstance(inside, str):
            check_result(inside)


def row_of(hint: Any) -> Any:
    """What a generator yields."""
    hint = unaliased(hint)
    if get_origin(hint) not in ROWS or not get_args(hint):
        raise Unsupported("a generator's hint must say what it yields, as in `Iterator[str]`")
    return get_args(hint)[0]


def variables_in(hint: Any) -> list[Any]:
    hint = unaliased(hint)
    if isinstance(hint, TypeVar):
        return [hint] if hint.__constraints__ else []
    return [variable for inside in get_args(hint) for variable in variables_in(inside)]


def adapter(hint: Any, field: Any = None) -> Adapter | None:
    """Makes an argument what its hint says, where that is not Pig's form: `list[int]` holds no tuples.

    `field` is the argument's type, if `Annotated` spells it.
    """
    change = present_adapter(only(hint), field)
    return change and (lambda value: None if value is None else change(value))


def fields_in(field: Any) -> list[Any]:
    return list(field.schema or ()) if field else []


def spelled_field(annotated: Any) -> Any:
    try:
        return udf_schema.Utils.getSchemaFromString(spelling(annotated) or "").getField(0)
    except ValueError:
        # The host reports it, as the parameter's type.
        return None


def tuple_adapter(hint: Any, spelled: list[Any]) -> Adapter | None:
    fields = fields_of(hint)
    names = [name for name, _ in fields]
    given = [(field.alias or "").lower() for field in spelled]
    wanted = [name.lower() for name in names]
    order = [given.index(name) if name and name in given else at for at, name in enumerate(wanted)]
    if len(set(order)) < len(order):
        raise Unsupported(f"the fields of {hint.__name__} do not pair with those of the type that is spelled for it")
    changes = [adapter(field, spelled[at] if at < len(spelled) else None) for (_, field), at in zip(fields, order)]

    def by_keyword(values: Any) -> Any:
        return hint(**dict(zip(names, values)))

    make = tuple if names_of(hint) is None else hint._make if issubclass(hint, tuple) else by_keyword
    if not any(changes) and order == sorted(order):
        return None if make is tuple else make
    return lambda row: make(change(row[at]) if change else row[at] for change, at in zip(changes, order))


def present_adapter(hint: Any, field: Any) -> Adapter | None:
    origin, inside = get_origin(hint) or hint, get_args(hint)
    if is_uuid(hint) or isinstance(hint, EnumMeta):
        return cast(Adapter, hint)
    if origin is Annotated and (spelling(hint) or "").strip().lower() == "json":
        import json

        return None if only(inside[0]) is str else json.loads
    if origin is Annotated:
        return adapter(inside[0], field or spelled_field(hint))
    if is_tuple(hint):
        return tuple_adapter(hint, fields_in(field))
    element = next(iter(fields_in(field)), None)
    if origin in BAGS and inside:
        collect = origin if origin in (set, frozenset) else list
        if is_tuple(only(inside[0])):
            change_row = adapter(inside[0], element)
            return lambda bag: collect(map(change_row, bag) if change_row else bag)
        if change := adapter(inside[0], next(iter(fields_in(element)), None)):
            return lambda bag: collect(change(row[0]) for row in bag)
        return lambda bag: collect([row[0] if row and len(row) == 1 else row for row in bag])
    if origin in MAPS and inside:
        change_key, change_value = adapter(inside[0]), adapter(inside[1], element)
        if change_key or change_value:
            return lambda entries: {
                change_key(key) if change_key else key: change_value(value) if change_value else value
                for key, value in entries.items()
            }
    return None


def item_of(hint: Any) -> Any:
    """One row's part of a batch function's list, without the exceptions that may stand for a result."""
    hint = unaliased(hint)
    if (get_origin(hint) or hint) not in BAGS:
        raise Unsupported(f"a batch function takes and returns lists, such as list[str], not {hint}")
    members, takes_none = choices(next(iter(get_args(hint)), Any))
    values = [member for member in members if not (isinstance(member, type) and issubclass(member, Exception))]
    union: Any = Union
    return union[(*(values or [Any]), *[NONE] * takes_none)]
