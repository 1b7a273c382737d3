"""What the forms of a function share: Polars', `eager`, `spark` and `ibis`."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ParamSpec, TypeVar

from . import _catalog, _library

_P = ParamSpec("_P")
_R = TypeVar("_R")


class _Omitted:
    def __repr__(self) -> str:
        return "..."

    def __reduce__(self) -> str:
        return "OMITTED"


# The default of an argument that a call may leave out.
OMITTED: Any = _Omitted()


def without_omitted(arguments: Sequence[object]) -> tuple[list[tuple[int, Any]], list[int]]:
    """Each argument with its position, and the positions before the last of them that are left out."""
    given = [(position, argument) for position, argument in enumerate(arguments) if argument is not OMITTED]
    return given, [position for position in range(given[-1][0] if given else 0) if arguments[position] is OMITTED]


@contextlib.contextmanager
def naming(function: str, position: int) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{function}: argument {position + 1}: {error}") from None


def library_of(value: object) -> str:
    """The package that its class comes from, past any subclass of the user's."""
    packages = [base.__module__.partition(".")[0] for base in type(value).__mro__]
    return next((package for package in packages if package in _LIBRARIES), packages[0])


_LIBRARIES = {
    "pyspark": "PySpark",
    "polars": "Polars",
    "ibis": "Ibis",
    "datafusion": "DataFusion",
    "duckdb": "DuckDB",
    "_duckdb": "DuckDB",
    "pandas": "pandas",
    "numpy": "NumPy",
    "pyarrow": "pyarrow",
}


def _form_of(value: Any) -> str | None:
    """The form that takes this column or expression. Polars' is the empty text, and SQL's is `register`."""
    library = library_of(value)
    if library == "polars" and type(value).__name__ != "Series" and hasattr(value, "meta"):
        return ""
    if library == "pyspark":
        return "spark" if hasattr(value, "alias") else None
    if library in ("ibis", "datafusion", "duckdb", "_duckdb"):
        return "ibis" if library == "ibis" else "register"
    is_arrow = hasattr(value, "__arrow_c_array__") or hasattr(value, "__arrow_c_stream__")
    return "eager" if is_arrow or (library in ("numpy", "pandas") and getattr(value, "ndim", 0) > 0) else None


def refuse_expression(value: object, function: str, own: str) -> None:
    """Refuses what belongs to a form other than `own`, and names that form."""
    if (form := _form_of(value)) in (None, own):
        return
    what = f"the {type(value).__name__} of {_LIBRARIES.get(library_of(value), library_of(value))}"
    module, name = _library.__package__, _catalog.entry(function)["python"]
    advice = f"call {module}.register(..), and then the function in SQL"
    if form != "register":
        advice = f"call {'.'.join(filter(None, (module, _library.RECORD['forms'].get(form), name)))}(..)"
    raise TypeError(f"{function} was given {what}; for that, {advice}")


def refuse_column(value: object, function: str, position: int, own: str) -> None:
    """The same for a form that makes an expression, where an array may be one constant list."""
    library = library_of(value)
    if library in ("numpy", "pandas"):
        takes_list = _catalog.entry(function)["takes_list"]
        if takes_list and takes_list[min(position, len(takes_list) - 1)]:
            return
    if library != "builtins" and not (library == "polars" and own == ""):
        refuse_expression(value, function, own)


def with_defaults(function: str, arguments: Sequence[object]) -> list[Any]:
    """For an engine whose Python API cannot leave out an argument that others follow."""
    given, omitted = without_omitted(arguments)
    defaults = _catalog.entry(function)["defaults"]
    if unknown := [position for position in omitted if str(position) not in defaults]:
        raise TypeError(f"{function}: argument {unknown[0] + 1} cannot be left out here")
    placed = dict(given) | {position: defaults[str(position)] for position in omitted}
    return [placed[position] for position in range(len(placed))]


def first_fit(
    function: str,
    overloads: Sequence[str],
    args: Sequence[object],
    kwargs: Mapping[str, object],
    *forms: Callable[..., _R],
) -> _R:
    """Calls the first form whose parameters take the arguments. Their types choose the overload later."""
    parameters = []
    for form in forms:
        signature = inspect.signature(form)
        try:
            signature.bind(*args, **kwargs)
        except TypeError:
            parameters.append(f"({', '.join(signature.parameters)})")
        else:
            return form(*args, **kwargs)
    given = ", ".join([*("_" for _ in args), *(f"{keyword}=_" for keyword in kwargs)])
    candidates = "".join(f"\n  {function}({overload})" for overload in overloads)
    raise TypeError(
        f"{function}({given}) fits no overload; the candidates are:{candidates}\n"
        f"its parameters are {' or '.join(parameters)}"
    )


def only_form(function: str, overloads: Sequence[str]) -> Callable[[Callable[_P, _R]], Callable[_P, _R]]:
    """Makes a call with the wrong number of arguments list the overloads, as one with the wrong types does."""

    def decorate(form: Callable[_P, _R]) -> Callable[_P, _R]:
        @functools.wraps(form)
        def checked(*args: _P.args, **kwargs: _P.kwargs) -> _R:
            return first_fit(function, overloads, args, kwargs, form)

        return checked

    return decorate
