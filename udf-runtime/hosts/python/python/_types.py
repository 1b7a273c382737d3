"""The types in the functions' annotations. Only type checkers read this."""

import datetime
import decimal
import uuid
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import polars
import pyspark.sql

Expr: TypeAlias = polars.Expr
# Text in the place of a row argument is a column's name.
Column: TypeAlias = polars.Expr | polars.Series | str | None
# No engine's class is named here, since none need be installed.
Engine: TypeAlias = object
Signatures: TypeAlias = Mapping[str, Sequence[object]]

SparkExpr: TypeAlias = pyspark.sql.Column
SparkColumn: TypeAlias = pyspark.sql.Column | str | None


class _Array(Protocol):
    def __array__(self) -> Any: ...


class _ArrowArray(Protocol):
    def __arrow_c_array__(self) -> Any: ...


class _ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> Any: ...


# What `eager` takes for a column.
Data: TypeAlias = _Array | _ArrowArray | _ArrowStream | list[Any] | None

Boolean: TypeAlias = bool
Integer: TypeAlias = int
Number: TypeAlias = int | float | decimal.Decimal
Text: TypeAlias = str
Bytes: TypeAlias = bytes
Date: TypeAlias = datetime.date | str
Time: TypeAlias = datetime.time | str
Duration: TypeAlias = datetime.timedelta | str
Tuple: TypeAlias = tuple[object, ...]
Bag: TypeAlias = Sequence[object]
Map: TypeAlias = Mapping[str, object]
KeyedMap: TypeAlias = Mapping[Any, object]
Uuid: TypeAlias = uuid.UUID | str
Anything: TypeAlias = Any
