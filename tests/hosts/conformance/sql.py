"""A query as standard SQL. An adapter overrides what its dialect spells differently."""

import itertools
from dataclasses import dataclass
from typing import ClassVar

from .clauses_sql import Spelling
from .host import Host
from .query import Call, Column, Grouped, Lateral, PerRow, Standalone, Windowed

statement_names = (f"statement{number}" for number in itertools.count())


@dataclass(frozen=True)
class Dialect:
    """Cases for which the adapter writes other SQL, since the host cannot take the common text."""

    cases: tuple[str, ...]
    why: str  # a sentence for docs/support.md


class SqlHost(Host):
    dialects: tuple[Dialect, ...] = ()
    # For the clause matrix, by the names in clauses.py: this host's spelling of a twin, and of one of our functions.
    twins: ClassVar[dict[str, Spelling]] = {}
    ours: ClassVar[dict[str, Spelling]] = {}

    def load(self, name, table):
        """Makes an Arrow table of longs and text a table of this name."""
        raise NotImplementedError

    def execute(self, sql):
        """The rows of one statement, as a list of tuples. Raises QueryFailed."""
        raise NotImplementedError

    def execute_prepared(self, sql, values):
        """For each value, the rows of a statement that is prepared once and has that value for `$1`."""
        name = next(statement_names)
        self.execute(f"PREPARE {name} AS {sql}")
        return [self.execute(f"EXECUTE {name}({value})") for value in values]

    def respelled(self, place, sql):
        """A place of the clause matrix in this host's dialect."""
        return sql

    def name(self, function):
        return f"suite_{function}"

    def list_literal(self, numbers):
        return repr(numbers)

    def expression(self, argument):
        match argument:
            case Column(name):
                return f"t.{name}"
            case Call():
                return self.call(argument)
            case None:
                return "NULL"
            case list():
                return self.list_literal(argument)
            case str():
                return "'" + argument.replace("'", "''") + "'"
        return repr(argument)

    def call(self, call, prefix=""):
        named = (f"{name} => {self.expression(argument)}" for name, argument in call.named.items())
        return f"{self.name(call.function)}({prefix}{', '.join([*map(self.expression, call.arguments), *named])})"

    def in_order(self, call, keys):
        return f"{call.removesuffix(')')} ORDER BY {keys})"

    def lateral(self, call, columns, table):
        return f"SELECT t.id, {', '.join(f'f.{name}' for name in columns)} FROM {table} AS t, {self.call(call)} AS f"

    def standalone(self, call, columns):
        return f"SELECT {', '.join(columns)} FROM {self.call(call)}"

    def sql(self, query, table):
        """`table` is what to write after FROM."""

        def select(expressions):
            results = [f"{expression} AS r{position}" for position, expression in enumerate(expressions)]
            return f"SELECT {', '.join(([f't.{query.key}'] if query.key else []) + results)} FROM {table} AS t"

        match query.shape:
            case PerRow():
                return select(map(self.call, query.calls))
            case Grouped(by, distinct, condition, order):
                only = f" FILTER (WHERE t.{condition})" if condition else ""
                calls = [self.call(call, "DISTINCT " if distinct else "") for call in query.calls]
                if order:
                    calls = [self.in_order(call, ", ".join(f"t.{key}" for key in order)) for call in calls]
                return select(call + only for call in calls) + (f" GROUP BY t.{by}" if by else "")
            case Windowed() as window:
                return select(f"{self.call(call)} OVER ({over(window)})" for call in query.calls)
            case Lateral(columns):
                return self.lateral(query.calls[0], columns, table)
            case Standalone(columns, limit):
                return self.standalone(query.calls[0], columns) + (f" LIMIT {limit}" if limit else "")


def over(window):
    partition = f"PARTITION BY t.{window.partition} " if window.partition else ""
    if window.start is None and window.end is None:
        return partition
    start, end = bound(window.start, "PRECEDING"), bound(window.end, "FOLLOWING")
    return f"{partition}ORDER BY t.{window.order} {window.unit} BETWEEN {start} AND {end}"


def bound(offset, side):
    if offset is None:
        return f"UNBOUNDED {side}"
    return f"{abs(offset)} {'PRECEDING' if offset < 0 else 'FOLLOWING'}" if offset else "CURRENT ROW"
