"""The conformance suite in datafusion-python."""

from conformance.cases import CASES
from conformance.host import Delegation, Host, Refusal
from udf_hosts.in_context import Context
from udf_hosts.query import Standalone, Windowed


def of_shape(kind, is_wanted=lambda shape: True):
    return tuple(
        name for name, case in CASES.items() if isinstance(case.query.shape, kind) and is_wanted(case.query.shape)
    )


ORDERED = tuple(name for name in CASES if name.startswith(("ordered", "unordered", "window-ordered")))
NAMED = ("named-in-any-order", "named-past-a-default", "named-aggregate", "named-table")


class Adapter(Context, Host):
    title = "datafusion-python"
    refusals = (
        Refusal(ORDERED, "A Python aggregate cannot see an order. Call `_by`.", "cannot see an order"),
        Refusal(NAMED, "A Python function takes no named arguments.", "named arguments|Unsupported function argument"),
        Refusal(
            ("volatile", "volatile-constant"),
            "A function with no column is not told how many rows there are.",
            "takes no column",
        ),
        Refusal(
            ("distinct-two-arguments",), "DataFusion drops repeats only of one argument.", "DISTINCT is not supported"
        ),
        Refusal(
            (*of_shape(Windowed, lambda frame: frame.start is not None), "window-partitioned"),
            "A frame must start at its partition's first row.",
            "can not be used as a sliding accumulator",
        ),
        Refusal(
            tuple(name for name in of_shape(Standalone) if name != "table-no-overload"),
            "A table function cannot stand in `FROM`. Write `SELECT unnest(f(..))`.",
            "not found",
        ),
    )
    delegations = (
        Delegation(
            (
                "overload-by-type",
                "overload-generic",
                "aggregate-overloads",
                "any",
                "variadic-anything",
                "default",
                "state",
            ),
            "A function has one list of types in a context. You name it to `register`, and DataFusion casts each call to it.",
        ),
    )
