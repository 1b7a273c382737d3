"""Turns a place of the clause matrix into statements, once with our functions and once with their twins.

| in a place | stands for |
|---|---|
| `{f(x)}` | The function on `x`, with any clauses: `{f(DISTINCT x ORDER BY id) FILTER (..) OVER (..)}`. |
| `[[..]]` | A copy for each function, with commas between. Without it, the copies are whole queries under `UNION ALL`. |
| `#` | The copy's number. |
| `@` | A table function's column. |
| `fresh` | A name that nothing has yet. |
| `$1` | A parameter. The statement is prepared once and runs for each of PARAMETERS. |
| `; ` | The end of a statement. The last one gives the rows. |

In a function's spelling, `$` is the argument. Braces mark the call that takes the clauses, if that is not the whole.
A table function's spelling is a pair: what follows FROM, and the name of its column.
"""

import itertools
import re
from dataclasses import dataclass

PARAMETERS = (2, 3)
CALL = re.compile(r"\{f\((DISTINCT )?((?:[^()]|\([^()]*\))*?)( ORDER BY [^()]*| IGNORE NULLS)?\)([^{}]*)\}")
fresh_names = (f"made{number}" for number in itertools.count())

Spelling = str | tuple[str, str]


@dataclass(frozen=True)
class Function:
    ours: Spelling
    twin: Spelling


@dataclass(frozen=True)
class SqlPlace:
    name: str
    kind: str  # the table of docs/hosts/support.md
    title: str  # its row, which places may share
    functions: dict[str, Function]
    sql: str

    def rows(self, host, functions, is_twin):
        def spelling(name):
            respelled = (
                host.twins.get(f"{self.name}:{name}") or host.twins.get(name) if is_twin else host.ours.get(name)
            )
            return respelled or (self.functions[name].twin if is_twin else self.functions[name].ours)

        sql = host.respelled(self.name, self.sql).replace("fresh", next(fresh_names))
        *first, last = expanded(sql, list(map(spelling, functions))).split("; ")
        for statement in first:
            host.execute(statement)
        if "$1" not in last:
            return host.execute(last)
        runs = zip(PARAMETERS, host.execute_prepared(last, PARAMETERS), strict=True)
        return [(value, *row) for value, rows in runs for row in rows]


def expanded(sql, spellings):
    def copies(text):
        return [filled(text.replace("#", str(number)), spelling) for number, spelling in enumerate(spellings)]

    if "[[" in sql:
        return re.sub(r"\[\[(.*?)\]\](?!\])", lambda repeated: ", ".join(copies(repeated[1])), sql)
    return " UNION ALL ".join(copies(sql))


def filled(text, spelling):
    spelling, column = spelling if isinstance(spelling, tuple) else (spelling, "")

    def call(site):
        distinct, argument, inside, after = site.groups("")
        before, marked, rest = re.fullmatch(r"(?:(.*)\{)?(.*?)(?:\}(.*))?", spelling).groups("")
        marked = marked.replace("(", f"({distinct}", 1)[:-1] + f"{inside}){after}"
        is_plain = re.fullmatch(r"[\w.$']*|\w+\(.*\)", argument)
        return (before + marked + rest).replace("$", argument if is_plain else f"({argument})")

    return CALL.sub(call, text).replace("@", column)
