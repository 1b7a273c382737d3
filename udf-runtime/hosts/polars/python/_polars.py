"""Calls of the library's functions, as Polars expressions."""

from __future__ import annotations

import ctypes
import functools
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from . import _constants, _forms, _library

if TYPE_CHECKING:
    import polars

# The plugin interface is undocumented, so other releases are refused and not guessed at.
OLDEST_POLARS, NEWEST_MAJOR = (1, 44), 2
INTERFACE = (0, 1)


@functools.cache
def _plugin() -> Path:
    try:
        import polars
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"the functions of {_library.NAME} make Polars expressions: `pip install polars`, "
            "or use `eager` to compute at once, or `register` for SQL"
        ) from error
    release = tuple(map(int, re.findall(r"\d+", polars.__version__)[:2]))
    if release < OLDEST_POLARS or release[0] > NEWEST_MAJOR:
        supported = f"{OLDEST_POLARS[0]}.{OLDEST_POLARS[1]} to {NEWEST_MAJOR}.x"
        raise RuntimeError(f"{_library.NAME} was built for Polars {supported}, and this is {polars.__version__}")
    path = _library.file("Polars")
    library = ctypes.CDLL(str(path))
    major, minor = divmod(library._polars_plugin_get_version(), 1 << 16)
    if (major, minor) != INTERFACE:
        raise RuntimeError(
            f"{path} was built for version {major}.{minor} of Polars' plugin interface, not {INTERFACE[0]}.{INTERFACE[1]}"
        )
    _share_allocator(library)
    return path


def _share_allocator(library: ctypes.CDLL) -> None:
    if capsule := getattr(sys.modules.get("polars._plr"), "_allocator", None):
        signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        pointer = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"polars.polars._allocator")
        library.udf_polars_use_allocator(ctypes.c_void_p(pointer))


def call(
    function: str,
    rows: Sequence[object],
    constants: Sequence[object] = (),
    *,
    aggregate: bool = False,
    volatile: bool = False,
    is_try: bool = False,
    running: bool = False,
) -> polars.Expr:
    """`rows` are the arguments for the row parameters. Python values go as keyword arguments, and the rest as series."""
    for position, argument in enumerate((*rows, *constants)):
        _forms.refuse_column(argument, function, position, "")
    path = _plugin()
    import polars
    from polars.plugins import register_plugin_function

    from . import _groups, _rows

    given, omitted = _forms.without_omitted([*map(_row, rows), *map(_constant, constants)])
    columns: list[polars.Expr] = []
    arguments: list[object] = []
    for position, argument in given:
        if isinstance(argument, polars.Expr | polars.Series):
            columns.append(argument if isinstance(argument, polars.Expr) else polars.lit(argument))
            # The number makes each a new tuple: the plugin's pickle reader cannot read a container that is shared.
            arguments.append(("column", position))
            continue
        with _forms.naming(function, position):
            arguments.append(_constants.encode(argument))

    request = {"function": function, "arguments": arguments, "omitted": omitted, "running": running}
    is_nameless = not columns
    # Row numbers do not line up with a column of another length, so a volatile call takes such a column whole.
    # Polars 1 cannot tell such a column, and fails on its length.
    is_elementwise = not aggregate and (not volatile or _rows.IS_POLARS_1 or all(map(_rows.keeps_rows, columns)))
    if aggregate or volatile:
        if is_elementwise or all(map(_rows.is_constant, columns)):
            columns.append(_rows.numbers())
    elif is_nameless or not (is_try or all(map(_rows.is_single, columns))):
        columns = _rows.guarded(columns, request)
    if is_nameless:
        # A join's condition may hold no `alias`.
        columns = [columns[0].name.replace("^.*$", function.partition(".")[2].replace("$", "$$"))]
    purity: dict[str, Any] = {} if _rows.IS_POLARS_1 else {"is_deterministic": not volatile}
    plugin = functools.partial(register_plugin_function, plugin_path=path, function_name="udf", **purity)
    is_reduced = aggregate and not running
    expression = plugin(args=columns, kwargs=request, is_elementwise=is_elementwise, returns_scalar=is_reduced)
    if volatile:
        return cast("polars.Expr", _rows.VolatileExpr(expression))
    if is_reduced and all(map(_groups.can_be_imploded, columns)):
        lists = [column.implode() for column in columns]
        for_all = plugin(args=lists, kwargs={**request, "imploded": True}, is_elementwise=True)
        return cast("polars.Expr", _groups.AggregateExpr(expression, for_all))
    return expression


def _literal(argument: object) -> polars.Series | None:
    """The one value of a `polars.lit`, which planning would not show to the plugin."""
    import polars

    if not isinstance(argument, polars.Expr) or not argument.meta.is_literal(allow_aliasing=True):
        return None
    series = polars.select(argument).to_series()
    return series if len(series) == 1 else None


def _row(argument: object) -> object:
    """Text names a column, and literal text is a constant. Other literals stay series, and so keep their types."""
    import polars

    from . import _rows

    if isinstance(argument, str):
        return polars.col(argument)
    literal = _literal(argument)
    if literal is None or literal.dtype != polars.String or literal.has_nulls():
        return argument
    # A series of one value is one row, whatever the frame has.
    return literal.item() if isinstance(argument, polars.Expr) and _rows.is_single(argument) else argument


def _constant(argument: object) -> object:
    literal = _literal(argument)
    if literal is None:
        return argument
    # Python's own types would drop nanoseconds, and make a map of a struct.
    if literal.dtype.is_nested() or literal.dtype.is_temporal():
        raise TypeError(f"pass a constant of the type {literal.dtype} as a Python value, without `lit`")
    return literal.item()
