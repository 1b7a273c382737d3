"""What the clause matrix needs of a host with SQL."""

import itertools
from dataclasses import dataclass
from typing import ClassVar

import udf_hosts.sql

from .clauses_sql import Spelling
from .host import Host

statement_names = (f"statement{number}" for number in itertools.count())


@dataclass(frozen=True)
class Dialect:
    """Cases for which the adapter writes other SQL, since the host cannot take the common text."""

    cases: tuple[str, ...]
    why: str  # a sentence for docs/hosts/support.md


class SqlHost(udf_hosts.sql.SqlHost, Host):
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
