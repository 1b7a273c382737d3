"""The conformance suite's queries as Polars expressions, made by the wheel's module."""

from conformance import clauses_polars
from conformance.cases import CASES
from conformance.host import Delegation, Difference, Host, Lack, Leniency, Refusal, Release
from udf_hosts.in_polars import Polars


def cases_of(*features):
    return tuple(name for name, case in CASES.items() if case.feature in features)


class Adapter(Polars, Host):
    title = "Polars"
    releases = (
        Release(
            "Polars 1.44",
            ("polars==1.44.2", "polars-runtime-32==1.44.2"),
            refusals=(
                Refusal(
                    ("map-in", "keyed-map", "nested-everyday"),
                    "This Polars has no `Map`. No column fits a map parameter, and a map result is a list of `key` and `value`.",
                    "fits no overload",
                ),
            ),
            clauses=(
                Difference(
                    ("case-twice",),
                    "Ours gives the right rows, where this Polars fails on a row that `when` leaves out.",
                ),
                Lack(("list-hidden:parse_long",)),
            ),
        ),
    )
    refusals = (
        Refusal(
            cases=("table-limit",),
            why="A table function gives all its rows as one list, so a limit does not stop it early.",
            message="boom in next",
        ),
    )
    leniencies = (
        Leniency(cases=("panic-merge",), why="Each group and each frame is aggregated whole, so `merge` never runs."),
        Leniency(("unordered", "unordered-window"), "A frame always has an order, and the aggregate takes that."),
    )
    delegations = (
        Delegation(
            cases_of("`DISTINCT`", "`FILTER`"),
            "Call `unique()` or `filter()` on the argument, and Polars picks the rows.",
        ),
        Delegation(
            cases_of("running and sliding windows", "ordered aggregates over a window"),
            "Write `cum_name` for a running frame. `rolling` hands over each frame whole, so nothing slides: "
            "the time grows with the frame's size.",
        ),
        Delegation(cases_of("ordered aggregates, with an order in the call"), "Sort the frame, or each argument."),
    )
    clauses = (Lack(("case-twice", "coalesce", "guarded-group", "volatile-join-key")),)
    own_places = tuple(clauses_polars.PLACES)
