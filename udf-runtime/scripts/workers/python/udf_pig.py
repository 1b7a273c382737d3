"""What Pig gives a Jython script, where CPython runs it."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import udf_schema
from udf_options import OPTIONS, flag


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


def install(parse: Callable[[str], list[Any]]) -> None:
    pig_util = ModuleType("pig_util")
    # `import *` must not hide a script's own `batch` or `check`.
    vars(pig_util).update(DECORATORS, **OPTIONS, __all__=list(DECORATORS))
    provide("pig_util", pig_util)
    udf_schema.Utils.parse = parse
    for path, member in udf_schema.CLASSES:
        provide(path, member)
