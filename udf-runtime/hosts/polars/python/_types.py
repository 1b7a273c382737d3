"""The types in the functions' annotations. Only type checkers read this."""

import datetime
import decimal
import uuid
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import polars

Expr: TypeAlias = polars.Expr
# Text in the place of a row argument is a column's name.
Column: TypeAlias = polars.Expr | polars.Series | str | None
# No engine's class is named here, since none need be installed.
Engine: TypeAlias = object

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
