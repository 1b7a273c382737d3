"""Runs calls whose results are past the limit in one host, and prints its messages. test_limits.py caps its memory."""

import json
import sys
from pathlib import Path

from udf_hosts.query import Call, PerRow, Query

from .cases import CASES, a, longs, table
from .host import QueryFailed, adapter

CALLS = [
    ("blanks", 2**31),
    ("try_blanks", 2**40),
    ("zeros", 2**31),
    ("zeros", 2**62),
    ("empty_bags", 2**62),
    ("count_to", 9 * 10**18),
]


def message(host, function, size):
    try:
        host.run(Query(table(a=longs(size)), (Call(function, a),), PerRow()))
    except QueryFailed as error:
        return str(error)
    return "it gave a result"


if __name__ == "__main__":
    host = adapter(sys.argv[1]).start(*map(Path, sys.argv[2:]))
    messages = {}
    # SQLite and PostgreSQL only ever stream a table function.
    for function, size in CALLS[: -1 if sys.argv[1] in ("sqlite", "postgres") else None]:
        messages[f"{function}({size})"] = message(host, function, size)
        CASES["long"].answer.check(host, CASES["long"].query)
    host.close()
    print(json.dumps(messages))
