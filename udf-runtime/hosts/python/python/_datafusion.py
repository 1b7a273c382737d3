"""Registers the functions in datafusion-python, whose plain UDFs each have one fixed list of types.

Its other interface, of capsules, would tie a library to one major release of DataFusion.
"""

# mypy: disable-error-code="import-untyped"

from __future__ import annotations

import functools
import pickle
from collections.abc import Mapping, Sequence
from typing import Any

import datafusion
import pyarrow

from . import _catalog, _eager, _library
from ._native import call_library


def register(context: Any, types: Mapping[str, Sequence[object]]) -> None:
    entries = _catalog.entries()
    if unknown := set(types) - {entry["python"] for entry in entries.values()}:
        raise ValueError(f"{_library.NAME} has no function {', '.join(sorted(unknown))}")
    # So that a later call without `types` keeps what an earlier one fixed.
    is_fixed: set[str] = vars(context).setdefault("_udf_fixed", set())
    for function, entry in entries.items():
        name = entry["python"]
        fixed = types.get(name, types.get(name.removeprefix("try_")) if entry["is_try"] else None)
        if fixed is not None:
            if not isinstance(fixed, list | tuple) or any(isinstance(item, type) for item in fixed):
                raise TypeError(f"`types` needs a list of pyarrow's types for {name}, such as [pyarrow.int64()]")
            _Call(function, fixed).register(context)
            is_fixed.add(entry["sql"])
        elif not types and entry["sql"] not in is_fixed:
            try:
                _Call(function, _only_types(function)).register(context)
            except TypeError as refusal:
                _register_refusal(context, entry, str(refusal))


def _only_types(function: str) -> list[Any]:
    if (parameters := call_library(("parameters", function, [], [], None))) is None:
        raise TypeError(f"{function} takes more than one list of types")
    return [pyarrow.array(empty).type for empty in parameters]


def _register_refusal(context: Any, entry: dict[str, Any], why: str) -> None:
    """A call of it then says what to do. DataFusion casts any argument to text."""
    example = f'types={{"{entry["python"]}": [its pyarrow types]}}'
    advice = "" if entry["ordered"] else f"; fix its types with {_library.__package__}.register(context, {example})"

    def refuse(*_: object) -> Any:
        raise TypeError(why + advice)

    texts = [pyarrow.string()] * entry["arity"]
    if entry["kind"] != "aggregate":
        context.register_udf(datafusion.udf(refuse, texts, pyarrow.string(), "volatile", entry["sql"]))
        return
    # A scalar of this name would hide the aggregate that a later call registers.
    refusing = type(
        "Refusing", (datafusion.Accumulator,), dict.fromkeys(("update", "merge", "state", "evaluate"), refuse)
    )
    context.register_udaf(datafusion.udaf(refusing, texts, pyarrow.string(), texts[:1], "volatile", entry["sql"]))


class _Call:
    """A function on arguments of these types. Anything else among them is the value of a constant."""

    def __init__(self, function: str, fixed: Sequence[Any]) -> None:
        self.function, self.entry = function, _catalog.entry(function)
        if self.entry["ordered"]:
            raise TypeError(
                f"{function} is ordered, and cannot see an order here; call {self.entry['sql']}_by(key, ..)"
            )
        self.samples = [pyarrow.array([], it) if isinstance(it, pyarrow.DataType) else it for it in fixed]
        self.types = [it if isinstance(it, pyarrow.DataType) else pyarrow.scalar(it).type for it in fixed]
        self.result = _eager.arrow(function, self.samples, "type").type
        self.rows: int = _eager.reply(function, self.samples, "rows", None, lambda it: isinstance(it, pyarrow.Array))
        is_scalar = self.entry["kind"] != "aggregate"
        self.is_constant = [
            at >= self.rows or (is_scalar and not isinstance(it, pyarrow.DataType)) for at, it in enumerate(fixed)
        ]
        if self.entry["volatile"] and all(self.is_constant):
            raise TypeError(
                f"{function} is volatile and takes no column, so DataFusion would not say for how many rows"
            )

    def register(self, context: Any) -> None:
        # DataFusion's integer literals are longs, and it never narrows one.
        small = [pyarrow.types.is_integer(it) and it != pyarrow.uint64() for it in self.types]
        declared = [pyarrow.int64() if is_small else it for it, is_small in zip(self.types, small, strict=True)]
        volatility, name = "volatile" if self.entry["volatile"] else "immutable", self.entry["sql"]
        if self.entry["kind"] == "aggregate":
            make = functools.partial(_Accumulator, self)
            context.register_udaf(datafusion.udaf(make, declared, self.result, [pyarrow.binary()], volatility, name))
        else:
            context.register_udf(datafusion.udf(self.evaluate, declared, self.result, volatility, name))

    def arguments(self, given: Sequence[Any]) -> list[Any]:
        """Columns, and the values of the constants, which DataFusion repeats for each row."""

        def argument(position: int, array: Any) -> Any:
            if not self.is_constant[position]:
                return array.cast(self.types[position])
            if not array[1:].equals(array[:-1]) and len({repr(value) for value in array.to_pylist()}) > 1:
                raise TypeError(f"{self.function}: argument {position + 1} must be a constant")
            return array[0].as_py(maps_as_pydicts="strict")

        return [argument(*each) for each in enumerate(given[: len(self.types)])]

    def as_planned(self, results: Any) -> Any:
        if results.type != self.result:
            raise TypeError(
                f"{self.function} gives {results.type} for these constants, but was registered as {self.result}"
            )
        return results

    def evaluate(self, *given: Any) -> Any:
        if given and not len(given[0]):
            return pyarrow.array([], self.result)
        results = self.as_planned(_eager.arrow(self.function, self.arguments(given)))
        return pyarrow.repeat(results[0], len(given[0])) if given and all(self.is_constant) else results


class _Accumulator(datafusion.Accumulator):
    """The constants travel with the partial state, since the step that merges is given no arguments."""

    def __init__(self, call: _Call) -> None:
        self.call = call
        self.constants: list[Any] | None = None
        self.partials: Any = None

    def _fold(self, columns: Sequence[Any], constants: list[Any], more: Sequence[Any] = ()) -> None:
        if self.constants is not None and repr(self.constants) != repr(constants):
            raise TypeError(f"{self.call.function}: its constants must not vary within a group")
        partials = [partial for partial in (self.partials, *more) if partial is not None]
        earlier = pyarrow.chunked_array(partials) if partials else None
        self.partials = _eager.arrow(self.call.function, [*columns, *constants], "partial", earlier)
        self.constants = constants

    def _no_rows(self) -> list[Any]:
        return [pyarrow.array([], wanted) for wanted in self.call.types[: self.call.rows]]

    def update(self, *values: Any) -> None:
        if len(values[0]):
            arguments = self.call.arguments(values)
            self._fold(arguments[: self.call.rows], arguments[self.call.rows :])

    def state(self) -> list[Any]:
        return [
            pyarrow.scalar(
                None if self.partials is None else pickle.dumps((self.constants, self.partials)), pyarrow.binary()
            )
        ]

    def merge(self, states: list[Any]) -> None:
        for state in filter(None, states[0].to_pylist()):
            constants, partials = pickle.loads(state)
            self._fold(self._no_rows(), constants, [partials])

    def evaluate(self) -> Any:
        constants = self.call.samples[self.call.rows :] if self.constants is None else self.constants
        if any(isinstance(constant, pyarrow.Array) for constant in constants):
            raise ValueError(
                f"{self.call.function} has no result for no rows, since its constants come only with a row"
            )
        results = _eager.arrow(self.call.function, [*self._no_rows(), *constants], "array", self.partials)
        return self.call.as_planned(results)[0]
