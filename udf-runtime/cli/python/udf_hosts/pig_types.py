"""Arrow's types and values as Pig's, in the JSON of `PigDriver.java`."""

# mypy: disable-error-code="import-untyped"

import json
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

import pyarrow as pa

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# Pig's wide numbers have no precision or scale of their own.
WIDE = pa.decimal256(76, 38)
ARROW = {
    "boolean": pa.bool_(),
    "int": pa.int32(),
    "long": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
    "biginteger": WIDE,
    "bigdecimal": WIDE,
    "chararray": pa.string(),
    "bytearray": pa.binary(),
    "datetime": pa.timestamp("ms", "UTC"),
}
# A field's name, its type's name, and the fields inside it.
Field = list[Any]


def field(arrow: pa.DataType, name: str = "") -> Field:
    """What holds a column of this type in Pig."""
    types = pa.types
    if types.is_dictionary(arrow):
        return field(arrow.value_type, name)
    if types.is_struct(arrow):
        return [name, "tuple", [field(part.type, part.name) for part in arrow]]
    if types.is_map(arrow) and scalar(arrow.key_type) == "chararray":
        return [name, "map", [field(arrow.item_type)]]
    if types.is_map(arrow):
        return [name, "bag", [["", "tuple", [field(arrow.key_type, "key"), field(arrow.item_type, "value")]]]]
    if types.is_nested(arrow):
        element = field(arrow.value_type)
        return [name, "bag", [element if element[1] == "tuple" and len(element[2]) > 1 else ["", "tuple", [element]]]]
    return [name, scalar(arrow), []]


def scalar(arrow: pa.DataType) -> str:
    types = pa.types
    if types.is_integer(arrow):
        bits = arrow.bit_width + types.is_unsigned_integer(arrow)
        return "int" if bits <= 32 else "long" if bits <= 64 else "biginteger"
    if types.is_decimal(arrow):
        return "biginteger" if (arrow.precision, arrow.scale) == (38, 0) else "bigdecimal"
    if types.is_timestamp(arrow):
        return "datetime"
    if "binary" in str(arrow) or types.is_null(arrow):
        return "bytearray"
    return next((name for name, same in ARROW.items() if same == arrow), "chararray")


def schema_text(described: Field) -> str:
    name, kind, inside = described
    parts = ",".join(map(schema_text, inside))
    text = {"tuple": f"({parts})", "bag": f"{{{parts}}}", "map": f"[{parts}]"}.get(kind, kind)
    return f"{name}:{text}" if name else str(text)


def to_json(value: Any, described: Field) -> Any:
    _, kind, inside = described
    match kind, value:
        case _, None:
            return None
        case "tuple", _:
            parts = value.values() if isinstance(value, dict) else value
            return [to_json(part, its) for part, its in zip(parts, inside, strict=True)]
        case "bag", _:
            width = len(inside[0][2])
            return [to_json([item] if width == 1 else item or [None] * width, inside[0]) for item in value]
        case "map", _:
            return {key: to_json(item, inside[0]) for key, item in value}
        case "float" | "double", _:
            return json.dumps(value)
        case "bytearray", _:
            return value.hex()
        case "datetime", _:
            at = value if value.tzinfo else value.replace(tzinfo=UTC)
            return [(at - EPOCH) // timedelta(milliseconds=1), str(at.tzinfo).removeprefix("UTC") or "UTC"]
        case "chararray", timedelta():
            return f"{Decimal(value // timedelta(microseconds=1)).scaleb(-6).normalize():f} seconds"
        case "chararray" | "biginteger" | "bigdecimal", _:
            return str(value)
    return value


def arrow_type(described: Field) -> pa.DataType:
    _, kind, inside = described
    match kind:
        case "tuple":
            return pa.struct([(part[0] or f"c{at}", arrow_type(part)) for at, part in enumerate(inside)])
        case "bag":
            fields = inside[0][2]
            return pa.list_(arrow_type(fields[0] if len(fields) == 1 else inside[0]))
        case "map":
            return pa.map_(pa.string(), arrow_type(inside[0]))
    return ARROW[kind]


def from_json(value: Any, described: Field) -> Any:
    _, kind, inside = described
    match kind, value:
        case _, None:
            return None
        case "tuple", _:
            return tuple(from_json(part, its) for part, its in zip(value, inside, strict=True))
        case "bag", _:
            return [row[0] if len(row) == 1 else row for row in (from_json(item, inside[0]) for item in value)]
        case "map", _:
            return [(key, from_json(item, inside[0])) for key, item in value.items()]
        case "datetime", [milliseconds, _]:
            return milliseconds
    readers: dict[str, Any] = {"float": float, "double": float, "bytearray": bytes.fromhex}
    return Decimal(value) if ARROW[kind] == WIDE else readers[kind](value) if kind in readers else value


def column(values: list[Any], described: Field) -> pa.Array:
    return pa.array([from_json(value, described) for value in values], arrow_type(described))
