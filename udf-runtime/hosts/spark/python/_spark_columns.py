"""Calls as PySpark columns.

The jar calls a function for each row. One that is a script or takes batches runs in an Arrow UDF instead, through `eager`.
"""

# mypy: disable-error-code="import-untyped"

from __future__ import annotations

import datetime
import enum
import functools
import hashlib
import importlib
import shutil
import uuid
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _catalog, _constants, _forms, _library, _spark

if TYPE_CHECKING:
    from pyspark.sql import Column


def call(function: str, rows: Sequence[object], constants: Sequence[object]) -> Column:
    from pyspark.sql import SparkSession, functions

    for position, argument in enumerate((*rows, *constants)):
        _forms.refuse_column(argument, function, position, "spark")
    entry, session = _catalog.entry(function), SparkSession.active()
    arguments = [*(functions.col(it) if isinstance(it, str) else it for it in rows), *constants]
    is_column = [_forms.library_of(argument) == "pyspark" for argument in arguments]
    if entry["spark_batch"] and hasattr(functions, "arrow_udf") and any(is_column) and not any(is_column[len(rows) :]):
        return _batched(session, function, arguments, is_column)
    if _is_first(session, "functions") and not session.catalog.functionExists(entry["sql"]):
        _spark.register(session)
    name = "`" + entry["sql"].replace("`", "``") + "`"
    return functions.call_function(name, *map(_literal, _forms.with_defaults(function, arguments)))


def _is_first(session: Any, step: str) -> bool:
    done: set[tuple[str, str]] = vars(session).setdefault("_udf_steps", set())
    is_first = (_library.NAME, step) not in done
    done.add((_library.NAME, step))
    return is_first


def _literal(value: Any) -> Any:
    from pyspark.sql import functions

    if _forms.library_of(value) == "pyspark" and not isinstance(value, tuple):
        return value
    value = _constants.unwrapped(value)
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        return functions.lit(str(value)).cast("decimal(38,0)")
    if isinstance(value, datetime.datetime) and value.utcoffset() is None:
        # `lit` would read it in this computer's zone.
        return functions.lit(value.isoformat()).cast("timestamp_ntz")
    if isinstance(value, Mapping):
        return functions.create_map(*(_literal(part) for pair in value.items() for part in pair))
    if isinstance(value, list | tuple):
        return (functions.array if isinstance(value, list) else functions.struct)(*map(_literal, value))
    if isinstance(value, enum.Enum) or hasattr(value, "tolist"):
        return _literal(value.value if isinstance(value, enum.Enum) else value.tolist())
    return functions.lit(str(value) if isinstance(value, uuid.UUID) else value)


def _batched(session: Any, function: str, arguments: Sequence[Any], is_column: Sequence[bool]) -> Column:
    functions: Any = importlib.import_module("pyspark.sql.functions")
    archive, entry = _archive(), _catalog.entry(function)
    if _is_first(session, "archive"):
        if _spark.is_connect(session):
            session.addArtifact(str(archive), archive=True)
        else:
            session.sparkContext.addArchive(str(archive))
    # The executors need not have this package, so nothing of it may be in what they unpickle.
    kept = [(at, it) for at, it in enumerate(arguments) if not is_column[at] and it is not _forms.OMITTED]
    places = [at for at in range(len(arguments)) if is_column[at]]
    evaluate = _evaluator(
        archive.name, (function, len(arguments), kept, places, session.conf.get("spark.sql.session.timeZone"))
    )
    evaluate.__name__ = entry["sql"]
    udf: Any = functions.arrow_udf(evaluate, entry["spark_batch"])
    column: Column = (udf.asNondeterministic() if entry["volatile"] else udf)(*(arguments[at] for at in places))
    return column


def _evaluator(archive: str, request: tuple[Any, ...]) -> Callable[..., Any]:
    package, platform = str(__package__), _library.RECORD["platform"]

    def evaluate(*columns: Any) -> Any:
        import sys
        from platform import machine

        from pyspark import SparkFiles

        # An executor of another kind must have its own wheel installed.
        if package not in sys.modules and platform == f"{sys.platform}-{machine()}".replace("darwin", "macos").replace(
            "arm64", "aarch64"
        ):
            sys.path.insert(0, SparkFiles.get(archive))
        try:
            module = importlib.import_module(f"{package}._spark_columns")
        except ModuleNotFoundError:
            raise RuntimeError(
                f"the driver's {package} is for {platform}; install its wheel on the executors"
            ) from None
        return module.evaluate(*request, columns)

    # Spark tells the kind of UDF by these.
    array = importlib.import_module("pyarrow").Array
    evaluate.__annotations__ = {"columns": array, "return": array}
    return evaluate


def evaluate(function: str, count: int, constants: Any, places: list[int], zone: str, columns: Sequence[Any]) -> Any:
    """One batch, in an executor's Python."""
    from . import _eager

    given = dict(constants) | {at: it.cast(_in_zone(it.type, zone)) for at, it in zip(places, columns, strict=True)}
    return _eager.arrow(function, [given.get(position, _forms.OMITTED) for position in range(count)])


def _in_zone(arrow: Any, zone: str) -> Any:
    """Spark hands over a TIMESTAMP in UTC, and the jar in the session's zone."""
    import pyarrow

    if pyarrow.types.is_timestamp(arrow) and arrow.tz:
        return pyarrow.timestamp(arrow.unit, zone)
    if pyarrow.types.is_map(arrow):
        return pyarrow.map_(_in_zone(arrow.key_type, zone), _in_zone(arrow.item_type, zone))
    if pyarrow.types.is_list(arrow):
        return pyarrow.list_(_in_zone(arrow.value_type, zone))
    if not pyarrow.types.is_struct(arrow):
        return arrow
    if any(b"variant" in (field.metadata or {}) for field in arrow):
        raise TypeError("a script or batch function takes a VARIANT here only as text; pass `to_json` of it")
    return pyarrow.struct([field.with_type(_in_zone(field.type, zone)) for field in arrow])


@functools.cache
def _archive() -> Path:
    """This package, under a name of its own build's, since an executor may hold an earlier one."""
    digest = hashlib.sha256((_library.FOLDER / _library.RECORD["library"]).read_bytes()).hexdigest()[:16]
    stem = _library.temporary(f"{_library.NAME}-{digest}")
    return Path(shutil.make_archive(str(stem), "tar", _library.FOLDER.parent, _library.FOLDER.name))
