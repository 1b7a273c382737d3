"""The conformance suite through the wheel's `eager`."""

from adapter_polars import cases_of
from conformance.host import Delegation, Host, Leniency, Refusal
from udf_hosts.in_eager import Eager


class Adapter(Eager, Host):
    title = "`eager`"
    refusals = (
        Refusal(("overload-count",), "Python itself refuses a wrong number of arguments.", "missing 1 required"),
        Refusal(
            ("table-limit",),
            "A table function gives all its rows as one list, so nothing stops it early.",
            "boom in next",
        ),
    )
    leniencies = (
        Leniency(("panic-merge",), "Each call aggregates its rows whole, so `merge` never runs."),
        Leniency(("unordered", "unordered-window"), "An array always has an order, and the aggregate takes that."),
    )
    delegations = (
        Delegation(
            cases_of(
                "`DISTINCT`",
                "`FILTER`",
                "ordered aggregates, with an order in the call",
                "windows over a whole partition",
                "running and sliding windows",
                "ordered aggregates over a window",
            ),
            "You pick and sort the rows, or pandas does. `cum_name` gives a running result.",
        ),
    )
