"""What Pig gives a Jython script: the decorators and the schema classes."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from udf_options import OPTIONS, flag

PIG_TYPES = [
    "boolean",
    "int",
    "long",
    "float",
    "double",
    "biginteger",
    "bigdecimal",
    "chararray",
    "bytearray",
    "datetime",
    "tuple",
    "bag",
    "map",
]


class DataType:
    """A field's `type` is the name of its type, less any precision, unit or zone."""

    NULL = "null"
    BOOLEAN = "boolean"
    BYTE = "tinyint"
    INTEGER = "int"
    LONG = "long"
    FLOAT = "float"
    DOUBLE = "double"
    BIGINTEGER = "biginteger"
    BIGDECIMAL = "bigdecimal"
    DATETIME = "datetime"
    BYTEARRAY = "bytearray"
    CHARARRAY = "chararray"
    TUPLE = "tuple"
    BAG = "bag"
    MAP = "map"

    @staticmethod
    def findTypeName(kind: str) -> str:
        return kind


class FieldSchema:
    """Takes Pig's `(alias, type)`, `(alias, schema)`, `(alias, schema, type)` or another field."""

    def __init__(self, alias: Any, inside: Any = None, kind: str | None = None) -> None:
        if isinstance(alias, FieldSchema):
            alias, inside, kind = alias.alias, alias.schema, alias.full_type()
        elif isinstance(inside, str):
            inside, kind = None, inside
        self.alias: str | None = alias
        self.schema: Schema | None = inside
        self._spelled = kind or DataType.TUPLE
        self.type = self._spelled.partition("(")[0]

    def full_type(self) -> str:
        return self._spelled if self._spelled.partition("(")[0] == self.type else self.type

    def __str__(self) -> str:
        fields = self.schema.fields if self.schema is not None else []
        inside = ",".join(map(str, fields))
        if self.type == DataType.TUPLE:
            spelled = f"({inside})"
        elif self.type == DataType.BAG:
            is_row = len(fields) == 1 and fields[0].type == DataType.TUPLE
            spelled = f"{{({(fields[0].schema or '') if is_row else inside})}}"
        else:
            spelled = f"[{inside.removeprefix(':')}]" if self.type == DataType.MAP else self.full_type()
        if self.alias:
            return f"`{self.alias.replace('`', '``')}`:{spelled}"
        # Any other bare word would be read as a name.
        return spelled if self.type in PIG_TYPES else f":{spelled}"

    __repr__ = __str__


class Schema:
    """Takes nothing, a field, a list of fields or another schema. A bag's schema is one tuple, as in Pig."""

    FieldSchema = FieldSchema

    def __init__(self, fields: Any = ()) -> None:
        self.fields: list[Any] = [fields] if isinstance(fields, FieldSchema) else list(fields)

    @staticmethod
    def received(fields: list[Any]) -> Schema:
        return Schema(
            FieldSchema(name, None if inside is None else Schema.received(inside), kind)
            for name, kind, inside in fields
        )

    def getField(self, key: int | str) -> Any:
        if isinstance(key, str):
            return next((field for field in self.fields if field.alias == key), None)
        return self.fields[key]

    def getFields(self) -> list[Any]:
        return self.fields

    def add(self, field: Any) -> None:
        self.fields.append(field)

    def size(self) -> int:
        return len(self.fields)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.fields)

    def __str__(self) -> str:
        return ",".join(map(str, self.fields))

    __getitem__ = getField
    __len__ = size
    __repr__ = __str__


def marker(attribute: str, usage: str) -> Callable[[Any], Callable[[Any], Any]]:
    def decorator(text: Any) -> Callable[[Any], Any]:
        if not isinstance(text, str):
            raise TypeError(f"this decorator takes text, as in {usage}")

        def mark(function: Any) -> Any:
            setattr(function, attribute, text)
            return function

        return mark

    return decorator


DECORATORS: dict[str, Any] = {
    "outputSchema": marker("udf_output", '@outputSchema("word:chararray")'),
    "outputSchemaFunction": marker("udf_computed_by", '@outputSchemaFunction("name")'),
    "outputFunctionSchema": marker("udf_computed_by", '@outputFunctionSchema("name")'),
    "schemaFunction": marker("udf_schema_function", '@schemaFunction("name")'),
    "volatile": flag("volatile"),
}

PYTHON_2_NAMES: dict[str, Any] = {"long": int, "unicode": str, "basestring": str, "xrange": range}


def provide(path: str, member: Any) -> None:
    """Makes `from a.b import c` and `import a.b.c` give `member`."""
    package, _, name = path.rpartition(".")
    if package and package not in sys.modules:
        module = ModuleType(package)
        module.__path__ = []
        provide(package, module)
    sys.modules[path] = member
    if package:
        setattr(sys.modules[package], name, member)


class Utils:
    parse: Callable[[str], list[Any]]

    @staticmethod
    def getSchemaFromString(text: str) -> Schema:
        return Schema.received(Utils.parse(text))


def install(parse: Callable[[str], list[Any]]) -> None:
    Utils.parse = parse
    pig_util = ModuleType("pig_util")
    # `import *` must not hide a script's own `batch` or `check`.
    vars(pig_util).update(DECORATORS, **OPTIONS, __all__=list(DECORATORS))
    provide("pig_util", pig_util)
    for package in "org.apache.pig", "org.apache.pig.data":
        provide(package + ".DataType", DataType)
    for package in "org.apache.pig", "org.apache.pig.impl.logicalLayer.schema":
        provide(package + ".Schema", Schema)
        provide(package + ".Schema.FieldSchema", FieldSchema)
    provide("org.apache.pig.impl.util.Utils", Utils)
