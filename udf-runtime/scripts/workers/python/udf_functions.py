"""Runs a script and finds the functions that it exposes."""

from __future__ import annotations

import os
import sys
import typing
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice, product, repeat
from types import CodeType, FunctionType, ModuleType
from typing import Any

import udf_hints as hints
import udf_options as options
import udf_pig as pig

# Pickled states name their class by this, so it is the same in every worker.
MODULE = "udf_script"
# What Pig calls a Jython file, which tests it to learn whether the decorators exist.
JYTHON_MODULE = "__lib__"
VARIADIC, GENERATOR, COROUTINE, ASYNC_GENERATOR = 0x04, 0x20, 0x80, 0x200
MAX_OVERLOADS = 256
UNSTATED_CONCURRENCY = 8


class Function:
    """One signature of a function, a generator or an aggregate class."""

    def __init__(self, target: Any, listing: dict[str, Any]) -> None:
        self.target = target
        self.listing = listing
        self.adapters: list[hints.Adapter | None] = []
        self.schema_function: Any = None

    def adapted(self, columns: list[Sequence[Any]]) -> list[Any]:
        if not any(self.adapters):
            return columns
        adapters = chain(self.adapters, repeat(self.adapters[-1]))
        return [list(map(adapter, column)) if adapter else column for adapter, column in zip(adapters, columns)]


def unwrapped(target: Any) -> Any:
    for _ in range(100):
        if not callable(target) or not hasattr(target, "__wrapped__"):
            break
        target = target.__wrapped__
    return target


def is_aggregate(candidate: type) -> bool:
    takes_rows = hasattr(candidate, "update") and hasattr(candidate, "finish")
    return takes_rows and (hasattr(candidate, "merge") or hasattr(candidate, "udf_ordered"))


def search_beside(path: str) -> None:
    """After the standard library, so that a script called `random.py` can import `random`."""
    packages = (at for at, folder in enumerate(sys.path) if folder.endswith("-packages"))
    sys.path.insert(next(packages, len(sys.path)), os.path.dirname(path))


class Script:
    """One run of a script's top level, with the globals that it left."""

    def __init__(self, engine: str, file: str, source: bytes) -> None:
        self.again = partial(Script, engine, file, source)
        self.stubs: dict[str, list[Any]] = {}
        self.source, self.name = source, JYTHON_MODULE if engine == "jython" else MODULE
        self.module = sys.modules[self.name] = ModuleType(self.name)
        self.names = vars(self.module)
        self.names.update(
            pig.DECORATORS, **options.OPTIONS, __file__=file, **(pig.PYTHON_2_NAMES if engine == "jython" else {})
        )
        code = compile(source, file, "exec", dont_inherit=True)
        self.lines = {part.co_name: part.co_firstlineno for part in code.co_consts if isinstance(part, CodeType)}
        self.run(code)
        self.functions = list(self.exposed())

    def entered(self) -> list[Function]:
        """Its functions, with this run as the module in which `pickle` looks for classes."""
        sys.modules[self.name] = self.module
        return self.functions

    def run(self, code: CodeType) -> None:
        """Keeps the stubs of `@overload`, which `typing` forgets before Python 3.11."""
        overload: Any = typing.overload

        def remember(stub: Any) -> Any:
            if getattr(stub, "__module__", None) == self.name:
                self.stubs.setdefault(stub.__qualname__, []).append(stub)
            return overload(stub)

        vars(typing)["overload"] = remember
        try:
            exec(code, self.names)
        finally:
            vars(typing)["overload"] = overload

    def exposed(self) -> Iterator[Function]:
        members = {name: member for name, member in self.names.items() if self.defines(name, member)}
        schema_functions = {getattr(member, "udf_schema_function", None): member for member in members.values()}
        computed_by = {getattr(member, "udf_computed_by", None) for member in members.values()}
        for name, member in members.items():
            is_schema_function = hasattr(member, "udf_schema_function") or name in computed_by - set(schema_functions)
            is_other_class = isinstance(member, type) and not is_aggregate(member)
            if not (name.startswith("_") or is_schema_function or is_other_class):
                yield from self.overloads(name, member, {**self.names, **schema_functions})

    def defines(self, name: str, member: Any) -> bool:
        if isinstance(member, type):
            return member.__module__ == self.name
        inner = unwrapped(member)
        return isinstance(inner, FunctionType) and (inner.__globals__ is self.names or name in self.lines)

    def overloads(self, name: str, target: Any, schema_functions: dict[Any, Any]) -> list[Function]:
        is_class = isinstance(target, type)
        taker, giver = map(unwrapped, (target.update, target.finish) if is_class else (target, target))

        def mark(attribute: str) -> Any:
            return getattr(target, attribute, getattr(giver, attribute, None))

        code = getattr(taker, "__code__", None)
        computed_by = mark("udf_computed_by")
        listing = {
            "name": name,
            "kind": "aggregate" if is_class else "table" if code and code.co_flags & GENERATOR else "scalar",
            "line": self.lines.get(name, code and code.co_firstlineno),
            "docs": "\n".join(line.strip() for line in (target.__doc__ or "").splitlines()),
            "output": mark("udf_output"),
            "computed": computed_by is not None,
            "deprecated": mark("__deprecated__"),
            "lacks_merge": is_class and not hasattr(target, "merge"),
            **{key: mark(f"udf_{key}") for key in options.KEYS},
        }
        try:
            check_form(listing, code)
            if computed_by is not None and not callable(schema_functions.get(computed_by)):
                raise hints.Unsupported(f"the script has no schema function `{computed_by}`")
            forms = self.stubs.get(taker.__qualname__, [taker])
            found = (signatures(target, listing, form, giver if is_class else form) for form in forms)
            functions = list(islice(chain.from_iterable(found), MAX_OVERLOADS + 1))
            if len(functions) > MAX_OVERLOADS:
                raise hints.Unsupported(f"its hints give more than {MAX_OVERLOADS} overloads")
        except (hints.Unsupported, RecursionError) as problem:
            anything = {"parameters": [["", "any", False]], "variadic": True, "ordered": listing["lacks_merge"]}
            why = "one of its hints contains itself" if isinstance(problem, RecursionError) else str(problem)
            return [Function(target, {**listing, **anything, "problem": why})]
        for function in functions:
            function.schema_function = schema_functions.get(computed_by)
        return functions


def check_form(listing: dict[str, Any], code: CodeType | None) -> None:
    """Refuses options that do not suit the function, and settles an `async` one's concurrency."""
    is_async, is_scalar = bool(code and code.co_flags & COROUTINE), listing["kind"] == "scalar"
    if not code or code.co_flags & ASYNC_GENERATOR or (is_async and not is_scalar):
        raise hints.Unsupported("it must be written with a plain `def`")
    if listing["ordered"] and listing["kind"] != "aggregate":
        raise hints.Unsupported("only an aggregate can be `@ordered`")
    if listing["batch"] and not (is_scalar and code.co_argcount):
        raise hints.Unsupported("only a scalar function with a parameter can take a `@batch`")
    if listing["concurrency"] and not is_async:
        raise hints.Unsupported("`@concurrency` limits the calls of an `async def`")
    if is_async:
        listing["concurrency"] = listing["concurrency"] or UNSTATED_CONCURRENCY


def is_literal(value: Any) -> bool:
    return type(value) in (type(None), bool, float, str, bytes) or (type(value) is int and abs(value) < 1 << 63)


def signatures(target: Any, listing: dict[str, Any], taker: Any, giver: Any) -> Iterator[Function]:
    """One for each member of a union, and each type of a constrained `TypeVar`."""
    code, defaults = taker.__code__, taker.__defaults__ or ()
    if code.co_kwonlyargcount > len(taker.__kwdefaults__ or ()):
        raise hints.Unsupported("a keyword-only parameter needs a default, since calls pass arguments by position")
    names = list(code.co_varnames[listing["kind"] == "aggregate" : code.co_argcount])
    if listing["batch"] and defaults:
        raise hints.Unsupported("a batch function is given a list for each parameter, so none can have a default")
    last_first = zip(reversed(range(len(names))), reversed(defaults))
    shape = {
        "required": max(len(names) - len(defaults), 0),
        "variadic": bool(code.co_flags & VARIADIC),
        "defaults": [[position, default] for position, default in last_first if is_literal(default)],
    }
    none_by_default = {name for name, default in zip(reversed(names), reversed(defaults)) if default is None}
    if shape["variadic"]:
        names.append(code.co_varnames[code.co_argcount + code.co_kwonlyargcount])

    given = hints.hints_of(taker)
    if listing["batch"]:
        given = {name: hints.item_of(hint) for name, hint in given.items()}
    members = [hints.choices(given.get(name, Any)) for name in names]
    strict = [
        not (takes_none or name in none_by_default or choices in ([Any], [object]))
        for name, (choices, takes_none) in zip(names, members)
    ]
    result = None if listing["output"] is not None or listing["computed"] else hints.hints_of(giver).get("return")
    if result is not None and listing["kind"] == "table":
        result = hints.row_of(result)
    if result is not None and listing["batch"]:
        result = given["return"]
    variables = list(dict.fromkeys(variable for name in names for variable in hints.variables_in(given.get(name))))

    for types in product(*(variable.__constraints__ for variable in variables)):
        bound = dict(zip(variables, types))
        returns = None if result in (None, hints.NONE) else hints.type_of(result, bound)
        hints.check_result(result)
        if returns and listing["kind"] == "table" and returns[0] == "{":
            returns = f"{{({returns})}}"
        for chosen in product(*(choices or [Any] for choices, _ in members)):
            parameters = [
                [name, hints.type_of(hint, bound), is_strict] for name, hint, is_strict in zip(names, chosen, strict)
            ]
            function = Function(target, {**listing, **shape, "parameters": parameters, "returns": returns})
            function.adapters = [hints.adapter(hint) for hint in chosen]
            yield function
