"""Holds a host's answers against the library's own. `check/samples.rs` writes the samples."""

# mypy: disable-error-code="import-untyped"

import contextlib
import json
import math
import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import pyarrow as pa

from .host import Host, QueryFailed
from .query import Call, Column, Grouped, Lateral, PerRow, Query

# A type, as the name of a function of pyarrow and its arguments.
Described = list[Any]
Json = dict[str, Any]


class Double(float):
    """SQL would read `0.5` as a decimal."""

    def __repr__(self) -> str:
        return text if "e" in (text := super().__repr__()) else text + "e0"


def finding(host: Host, sample: Json) -> Json:
    types = list(map(arrow_type, sample["types"]))
    if sample["types_matter"] and not all(map(host.keeps_type, types)):
        return {"verdict": "untried", "details": []}
    cases = sorted((case for case in sample["cases"] if is_held(host, sample, case)), key=lambda it: len(it["shown"]))
    answered, failing = ([case for case in cases if ("error" in case) == fails] for fails in (False, True))
    if not answered:
        return {"verdict": "untried", "details": []}
    try:
        answers = run(host, sample, answered)
    except QueryFailed as failure:
        return of_failure(host, sample, answered, failure)
    for case, answer in zip(answered, answers, strict=True):
        if not Closeness(sample, case).holds(
            expected(sample, case), answer, sample["answer"], is_rows=bool(sample["columns"])
        ):
            return difference(case, case["expected"], repr(answer))
    for case in suspects(host, sample, failing):
        try:
            return difference(case, f"an error: {case['error']}", repr(run(host, sample, [case])[0]))
        except QueryFailed:
            continue
    return {"verdict": "same", "details": []}


def suspects(host: Host, sample: Json, failing: list[Json]) -> list[Json]:
    """Those that need a query each. One call of a scalar's `try_` form shows which of the rest have a value."""
    namespace, dot, name = sample["function"].rpartition(".")
    if len(failing) > 2 and not (sample["is_aggregate"] or sample["columns"]):
        with contextlib.suppress(QueryFailed):
            answers = run(host, sample | {"function": f"{namespace}{dot}try_{name}"}, failing)
            return [case for case, answer in zip(failing, answers, strict=True) if answer is not None] + failing[:1]
    return failing


def of_failure(host: Host, sample: Json, cases: list[Json], failure: QueryFailed) -> Json:
    """A host that fails with no rows refuses the call. Otherwise, halving finds a row that it fails on."""
    try:
        run(host, sample, [])
    except QueryFailed as refusal:
        return {"verdict": "refused", "details": [summary(refusal)]}
    while len(cases) > 1:
        for half in (cases[: len(cases) // 2], cases[len(cases) // 2 :]):
            try:
                run(host, sample, half)
            except QueryFailed as smaller:
                cases, failure = half, smaller
                break
        else:
            together = {"shown": " and ".join(case["shown"] for case in cases)}
            return difference(together, "a result for each", f"an error: {summary(failure)}")
    return difference(cases[0], cases[0]["expected"], f"an error: {summary(failure)}")


def summary(failure: QueryFailed) -> str:
    """Spark's starts with the story of its job."""
    lines = [line for line in str(failure).splitlines() if line.strip()]
    return next((line.rpartition("Exception: ")[2] for line in lines if "Exception: " in line), lines[0])[:300]


def difference(case: Json, wanted: str, given: str) -> Json:
    details = [f"rows:     {case['shown']}", f"expected: {wanted}", f"got:      {given}"]
    return {"verdict": "differs", "details": [line[:400] for line in details]}


def is_held(host: Host, sample: Json, case: Json) -> bool:
    given = [
        column(values, ty).to_pylist()
        for values, ty in zip(zip(*case["rows"], strict=True), sample["types"], strict=True)
    ]
    answers = [] if "error" in case else expected(sample, case) if sample["columns"] else [expected(sample, case)]
    return all(host.can_hold(value) for values in (*given, answers) for value in values)


def expected(sample: Json, case: Json) -> Any:
    return column([case["answer"]], sample["answer"]).to_pylist()[0]


def run(host: Host, sample: Json, cases: Sequence[Json]) -> list[Any]:
    """The host's answer for each case, from one query."""
    rows = [(number, *row) for number, case in enumerate(cases) for row in case["rows"]]
    columns = {"id": pa.array(range(len(rows)), pa.int64()), "g": pa.array([row[0] for row in rows], pa.int64())}
    given = {f"a{at}": column([row[at + 1] for row in rows], ty) for at, ty in enumerate(sample["types"])}
    call = Call(sample["function"], *map(Column, given), *map(constant, sample["constants"]))
    shape: PerRow | Grouped | Lateral = Lateral(tuple(sample["columns"])) if sample["columns"] else PerRow()
    if sample["is_aggregate"]:
        shape = Grouped("g", order=("id",) if sample["is_ordered"] else ())
    result = host.run(Query(pa.table(columns | given), (call,), shape))
    found: list[list[Any]] = [[] for _ in cases]
    for key, *values in zip(*map(host.values, result.columns), strict=True):
        found[key].append(values[0] if len(values) == 1 else tuple(values))
    return found if sample["columns"] else [each[0] if len(each) == 1 else f"{len(each)} rows" for each in found]


def constant(value: object) -> object:
    return (
        list(map(constant, value)) if isinstance(value, list) else Double(value) if isinstance(value, float) else value
    )


def arrow_type(ty: Described) -> pa.DataType:
    match ty:
        case ["json" | "interval"]:
            return pa.string()
        case ["struct", fields]:
            return pa.struct([(name, arrow_type(field)) for name, field in fields])
        case ["list_" | "map_" as name, *inside]:
            return getattr(pa, name)(*map(arrow_type, inside))
    return getattr(pa, ty[0])(*ty[1:])


def column(values: Sequence[Any], ty: Described) -> pa.Array:
    def read(value: Any, ty: Described) -> Any:
        match ty:
            case _ if value is None:
                return None
            case ["struct", fields]:
                return tuple(read(part, field) for part, (_, field) in zip(value, fields, strict=True))
            case ["list_", item]:
                return [read(part, item) for part in value]
            case ["map_", key, item]:
                return [(read(a, key), read(b, item)) for a, b in value]
        kind = re.sub(r"\d+", "", ty[0])
        readers: dict[str, Any] = {"int": int, "uint": int, "float": float, "decimal": Decimal, "binary": bytes}
        return readers[kind](value) if kind in readers else value

    return pa.array([read(value, ty) for value in values], arrow_type(ty))


class Closeness:
    """When a host's value is the expected one, in whatever form the host has for its type."""

    def __init__(self, sample: Json, case: Json) -> None:
        # An engine may add up an aggregate's rows in another order, and so also collect them.
        self.is_aggregate = sample["is_aggregate"]
        self.ignores_order = self.is_aggregate and not sample["is_ordered"]
        self.tolerance = sample["tolerance"]
        floats = [at for at, ty in enumerate(sample["types"]) if ty[0].startswith("float")]
        sizes = [abs(float(row[at])) for row in case["rows"] for at in floats if row[at] is not None]
        # Cancellation leaves an error of the size of the inputs' last digits.
        self.scale = max(filter(math.isfinite, sizes), default=0.0) if len(case["rows"]) > 2 else 0.0
        self.is_inside_json = False

    def holds(self, wanted: Any, given: Any, ty: Described, is_rows: bool = False) -> bool:
        if wanted is None or given is None:
            return wanted is given
        try:
            return self.holds_for_values(wanted, given, ty, is_rows)
        except (ValueError, TypeError, ArithmeticError):
            return False

    def holds_for_values(self, wanted: Any, given: Any, ty: Described, is_rows: bool) -> bool:
        if isinstance(given, str) and ty[0] in ("struct", "list_", "map_"):
            given, self.is_inside_json = json.loads(given, parse_float=Decimal), True
        match ty:
            case ["struct", fields]:
                pairs = zip(wanted.values(), given.values() if isinstance(given, dict) else given, fields, strict=True)
                return all(self.holds(a, b, field) for a, b, (_, field) in pairs)
            case ["map_", key, item]:
                entries = [
                    tuple(it.values()) if isinstance(it, dict) else it
                    for it in (given.items() if isinstance(given, dict) else given)
                ]
                return self.pair_off(
                    [{"k": a, "v": b} for a, b in wanted], entries, ["struct", [("k", key), ("v", item)]]
                )
            case ["list_", item] if is_rows or self.ignores_order:
                return self.pair_off(wanted, list(given), item)
            case ["list_", item]:
                return all(self.holds(a, b, item) for a, b in zip(wanted, given, strict=True))
            case ["json"]:
                document = given if self.is_inside_json else json.loads(given, parse_float=Decimal)
                return bool(typed(json.loads(wanted, parse_float=Decimal)) == typed(document))
            case ["interval"]:
                return interval(wanted) == interval(given)
            case ["float32" | "float64" as name]:
                return self.is_near(wanted, float(given), 1e-6 if name == "float32" else 1e-12)
        if isinstance(given, str) and not isinstance(wanted, str):
            given = parsed(given, wanted)
        if self.tolerance and isinstance(wanted, int | Decimal):
            return self.is_near(float(wanted), float(given), 0)
        return bool(
            wanted == given or (isinstance(wanted, str) and wanted == str(given) and not isinstance(given, int))
        )

    def pair_off(self, wanted: list[Any], given: list[Any], ty: Described) -> bool:
        for value in wanted:
            place = next((at for at, other in enumerate(given) if self.holds(value, other, ty)), None)
            if place is None:
                return False
            del given[place]
        return not given

    def is_near(self, a: float, b: float, rounding: float) -> bool:
        if not (math.isfinite(a) and math.isfinite(b)):
            # With huge inputs, which of infinity and NaN comes out depends on the order of the rows.
            return repr(a) == repr(b) or (self.scale > 1e30 and not math.isfinite(a) and not math.isfinite(b))
        error = rounding * (10 if self.is_aggregate else 1)
        return math.isclose(a, b, rel_tol=max(error, self.tolerance or 0), abs_tol=error * self.scale)


def typed(document: Any) -> Any:
    """Python counts `True` as 1, and an engine may keep a number as a double."""
    if isinstance(document, dict):
        return {key: typed(value) for key, value in document.items()}
    if isinstance(document, list):
        return list(map(typed, document))
    return (
        ("boolean", document)
        if isinstance(document, bool)
        else float(document)
        if isinstance(document, Decimal)
        else document
    )


def interval(span: Any) -> tuple[int, Decimal]:
    """Its months, and the rest in seconds."""
    if isinstance(span, timedelta):
        return 0, Decimal(span // timedelta(microseconds=1)).scaleb(-6)
    if not isinstance(span, str):
        return span.months, span.days * 86_400 + Decimal(span.nanoseconds).scaleb(-9)
    parts = {unit: Decimal(count) for count, unit in re.findall(r"(\S+) (month|day|second)", span)}
    return int(parts.get("month", 0)), parts.get("day", 0) * 86_400 + parts.get("second", Decimal(0))


def parsed(text: str, like: object) -> object:
    """The text that a host has in place of a value of this kind."""
    if isinstance(like, timedelta):
        return timedelta(microseconds=int(interval(text)[1].scaleb(6)))
    if isinstance(like, date | time):
        # Python 3.10 wants six digits in a fraction, and no `Z`.
        plain = re.sub(r"\.\d+", lambda digits: digits[0].ljust(7, "0"), text.replace("Z", "+00:00"))
        return (datetime if isinstance(like, datetime) else type(like)).fromisoformat(plain)
    return {"true": True, "false": False}[text] if text in ("true", "false") else Decimal(text)
