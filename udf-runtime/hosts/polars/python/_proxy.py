"""An expression that still knows what it is after a method or an operator."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import polars

_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor")
_OTHER_OPERATORS = ("lt", "le", "gt", "ge", "eq", "ne", "neg", "pos", "abs", "invert", "getitem")
_OTHER_SPECIAL = ("bool", "repr", "str", "dir", "array_ufunc")


class Proxy:
    """Stands for an expression, or for one of its namespaces, in one or more forms. A method is called on each form.

    It only passes for an `Expr`. Python would turn `a > b` into `b < a` for a real subclass, and so rename the result.
    """

    def __init__(self, *forms: Any) -> None:
        self._forms = forms

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return type(self._forms[0])

    def __reduce_ex__(self, protocol: object) -> Any:
        return type(self), self._forms

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._forms[0], name)
        # `meta` only describes it, and the other two run the caller's own code.
        if name.startswith("_") or name in ("meta", "pipe", "inspect"):
            return found
        return (
            _method(name).__get__(self)
            if callable(found)
            else type(self)(*(getattr(form, name) for form in self._forms))
        )


def _method(name: str) -> Callable[..., Any]:
    def method(self: Proxy, *args: Any, **kwargs: Any) -> Any:
        def result(form: int) -> Any:
            given = (each._forms[form] if type(each) is type(self) else each for each in args)
            return getattr(self._forms[form], name)(*given, **kwargs)

        first = result(0)
        return type(self)(first, *map(result, range(1, len(self._forms)))) if type(first) is polars.Expr else first

    return method


for _name in (*_ARITHMETIC, *(f"r{name}" for name in _ARITHMETIC), *_OTHER_OPERATORS, *_OTHER_SPECIAL):
    setattr(Proxy, f"__{_name}__", _method(f"__{_name}__"))
