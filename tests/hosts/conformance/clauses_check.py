"""Holds each cell of the clause matrix against its twin, or against what the host's adapter declares of it."""

import re
from collections import Counter
from decimal import Decimal

from .clauses import PLACES
from .host import Difference, Lack, QueryFailed, Refusal
from .sql import SqlHost


def places(host):
    """The places that a host, or its adapter's class, is tried in."""
    is_sql = issubclass(host if isinstance(host, type) else type(host), SqlHost)
    return (PLACES if is_sql else {}) | {place.name: place for place in host.own_places}


def faults(host, place):
    """What is wrong in this place, as a sentence for each cell."""
    plain = [function for function in place.functions if host.declared(place.name, function) is None]
    # One query serves all the cells that should be right. They run singly only to show which is not.
    together = fault(host, place, plain, None) if plain else None
    singly = [function for function in place.functions if together or function not in plain]
    found = {function: fault(host, place, [function], host.declared(place.name, function)) for function in singly}
    wrong = [f"{place.name}:{function}: {text}" for function, text in found.items() if text]
    return wrong or ([f"{place.name}, with all its functions at once: {together}"] if together else [])


def fault(host, place, functions, declared):
    twin, ours = (outcome(host, place, functions, is_twin) for is_twin in (True, False))
    twin_failed, we_failed = isinstance(twin, QueryFailed), isinstance(ours, QueryFailed)
    match declared:
        case None:
            expected, holds = "the twin's rows, and at least one", not twin_failed and twin and ours == twin
        case Lack():
            expected, holds = "no rows from either", (twin_failed or not twin) and (we_failed or not ours)
        case Refusal(message=message):
            expected = f"a refusal with {message!r}, and rows from the twin"
            holds = we_failed and not twin_failed and re.search(message, str(ours))
        case Difference(rows=rows):
            expected = f"{'rows' if rows is None else rows} from ours, and something else from the twin"
            holds = not we_failed and ours != twin and (rows is None or ours == comparable(rows))
    return None if holds else f"expected {expected}\n  twin: {shown(twin)}\n  ours: {shown(ours)}"


def outcome(host, place, functions, is_twin):
    try:
        return comparable(place.rows(host, functions, is_twin))
    except QueryFailed as failure:
        return failure


def comparable(rows):
    """Rows in no order, and numbers of no type: a twin may give a double or a decimal where we give a long."""

    def value(held):
        match held:
            case list() | tuple():
                return tuple(map(value, held))
            case float() | Decimal():
                return round(float(held), 9)
        return held

    return Counter(map(value, rows))


def shown(outcome):
    return f"failed: {str(outcome)[:600]}" if isinstance(outcome, QueryFailed) else sorted(outcome.elements(), key=repr)
