"""The conformance suite in Apache Pig's local mode, in one JVM."""

from pathlib import Path

from conformance.cases import CASES
from conformance.host import Delegation, Host, Leniency, Refusal
from udf_hosts.in_pig import Pig
from udf_hosts.query import Grouped, Windowed

PIG_HOME = Path(__file__).resolve().parents[2] / "target" / "pig"


def cases_where(holds):
    return tuple(name for name, case in CASES.items() if holds(case.query))


class Adapter(Pig, Host):
    title = "Pig"
    refusals = (
        Refusal(cases_where(lambda query: isinstance(query.shape, Windowed)), "Pig Latin has no windows.", "'OVER'"),
        Refusal(
            cases_where(lambda query: any(call.named for call in query.calls)),
            "Pig Latin has no named arguments.",
            "mismatched input|Syntax error",
        ),
        Refusal(
            ("table-limit",),
            "A table function gives all its rows as one bag, so nothing stops it early.",
            "boom in next",
        ),
        Refusal(
            ("constant-chooses",),
            "Pig does not show a function its literals. Text chooses between a date and a datetime only from a `DEFINE`.",
            "does not fit the type date",
        ),
        Refusal(
            ("ordered-falling", "ordered-two-keys"),
            "Pig does not say whether a bag is sorted. Call the `_by` form, which sorts by one rising key.",
            "gives no order",
        ),
        Refusal(("float-literals",), "Pig's `0.1` is a `double`. Write `0.1f` in a bag of floats.", "fits no overload"),
    )
    delegations = (
        Delegation(
            cases_where(lambda query: isinstance(it := query.shape, Grouped) and (it.distinct or it.filter)),
            "`DISTINCT` and `FILTER` in a nested `FOREACH` pick the bag's rows.",
        ),
    )
    leniencies = (
        Leniency(("batch-size",), "Pig calls with one row at a time."),
        Leniency(
            ("constant-from-column",),
            "A function takes a column or a literal for a constant, and runs `new` for each different value.",
        ),
    )

    def home(self):
        return PIG_HOME
