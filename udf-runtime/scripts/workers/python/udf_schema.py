"""Stand-ins for Pig's schema classes. Jython runs this file too, so it is also Python 2."""

MYPY = False
if MYPY:
    from collections.abc import Iterator
    from typing import Any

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


class DataType(object):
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
    def findTypeName(kind):
        # type: (str) -> str
        return kind


class FieldSchema(object):
    """Takes Pig's `(alias, type)`, `(alias, schema)`, `(alias, schema, type)` or another field."""

    def __init__(self, alias, inside=None, kind=None):
        # type: (Any, Any, str | None) -> None
        if isinstance(alias, FieldSchema):
            alias, inside, kind = alias.alias, alias.schema, alias.full_type()
        elif isinstance(inside, (str, type(u""))):  # fmt: skip
            inside, kind = None, inside
        self.alias = alias  # type: str | None
        self.schema = inside  # type: Schema | None
        self._spelled = kind or DataType.TUPLE
        self.type = self._spelled.partition("(")[0]

    def full_type(self):
        # type: () -> str
        return self._spelled if self._spelled.partition("(")[0] == self.type else self.type

    def text(self):
        # type: () -> str
        fields = self.schema.fields if self.schema is not None else []
        is_row = self.type == DataType.BAG and len(fields) == 1 and fields[0].type == DataType.TUPLE
        inside = Schema((fields[0].schema or ()) if is_row else fields).text()
        forms = {
            DataType.TUPLE: "(%s)" % inside,
            DataType.BAG: "{(%s)}" % inside,
            DataType.MAP: "[%s]" % inside.lstrip(":"),
        }
        spelled = forms.get(self.type, self.full_type())
        if self.alias:
            return "`%s`:%s" % (self.alias.replace("`", "``"), spelled)
        # Any other bare word would be read as a name.
        return spelled if self.type in PIG_TYPES else ":" + spelled

    __str__ = __repr__ = toString = text


class Schema(object):
    """Takes nothing, a field, a list of fields or another schema. A bag's schema is one tuple, as in Pig."""

    FieldSchema = FieldSchema

    def __init__(self, fields=()):
        # type: (Any) -> None
        self.fields = [fields] if isinstance(fields, FieldSchema) else list(fields)  # type: list[Any]

    @staticmethod
    def received(fields):
        # type: (list[Any]) -> Schema
        return Schema(
            FieldSchema(name, None if inside is None else Schema.received(inside), kind)
            for name, kind, inside in fields
        )

    def getField(self, key):
        # type: (int | str) -> Any
        if hasattr(key, "__index__"):
            return self.fields[key]
        return next((field for field in self.fields if field.alias == key), None)

    def getFields(self):
        # type: () -> list[Any]
        return self.fields

    def add(self, field):
        # type: (Any) -> None
        self.fields.append(field)

    def size(self):
        # type: () -> int
        return len(self.fields)

    def __iter__(self):
        # type: () -> Iterator[Any]
        return iter(self.fields)

    def text(self):
        # type: () -> str
        return ",".join("%s" % (field.text() if isinstance(field, FieldSchema) else field,) for field in self.fields)

    __getitem__ = getField
    __len__ = size
    __str__ = __repr__ = toString = text


class Utils(object):
    parse = None  # type: Any

    @staticmethod
    def getSchemaFromString(text):
        # type: (str) -> Schema
        return Schema.received(Utils.parse(text))


# Each under the names by which scripts import it, an outer class first.
CLASSES = [
    ("org.apache.pig.DataType", DataType),
    ("org.apache.pig.data.DataType", DataType),
    ("org.apache.pig.Schema", Schema),
    ("org.apache.pig.Schema.FieldSchema", FieldSchema),
    ("org.apache.pig.impl.logicalLayer.schema.Schema", Schema),
    ("org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema", FieldSchema),
    ("org.apache.pig.impl.util.Utils", Utils),
]  # type: list[tuple[str, Any]]
