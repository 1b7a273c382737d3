"""The conformance suite in DataFusion, through `udf query`."""

import functools
import json
import os
import pty
import subprocess
import tty
from dataclasses import replace
from typing import ClassVar

from conformance.cases import CASES
from conformance.clauses import PLACES
from conformance.host import Delegation, Difference, Lack, QueryFailed, Refusal
from conformance.sql import Dialect, SqlHost
from udf_hosts.in_datafusion import DataFusion
from udf_hosts.query import Lateral


class Prompt:
    """One `udf query` for many statements. Only at a terminal does it carry on after an error."""

    END = '{"end":"of the answer"}\n'

    def __init__(self, command):
        keyboard, terminal = pty.openpty()
        tty.setraw(terminal)
        pipes = {"stdin": terminal, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self.process = subprocess.Popen(
            [*command, "--format", "jsonl"], **pipes, text=True, env={**os.environ, "TERM": "dumb"}
        )
        os.close(terminal)
        self.keyboard = os.fdopen(keyboard, "w")

    def execute(self, sql):
        print(f"{sql};\nSELECT 'of the answer' AS \"end\";", file=self.keyboard, flush=True)
        lines = []
        while not (line := self.process.stdout.readline().replace("udf> ", "")).endswith(self.END):
            assert line, f"the command ended: {lines}"
            lines.append(line)
        if "error:" in (answer := "".join(lines)):
            raise QueryFailed(answer[answer.index("error:") :])
        return [tuple(json.loads(line).values()) for line in lines if line.startswith("{")]

    def close(self):
        self.process.terminate()
        self.process.communicate()
        self.keyboard.close()


def streaming(place, call):
    """The functions of a place, over more rows than could ever be read."""
    sql = f"SELECT [[{call}]] FROM generate_series(1, 1000000000000000) LIMIT 3"
    return replace(PLACES[place], name=f"streaming-{place}", title="streaming", sql=sql)


class Adapter(DataFusion, SqlHost):
    title = "DataFusion, `udf query`"
    dialects = (
        Dialect(
            tuple(name for name, case in CASES.items() if isinstance(case.query.shape, Lateral)),
            "A table function in `FROM` takes only constants. Write `SELECT unnest(f(column))`.",
        ),
    )

    refusals = (
        Refusal(
            ("named-past-a-default",),
            "Outside `FROM`, DataFusion places the names itself, and a call can leave out only its last arguments.",
            "Missing required parameter 'times'",
        ),
    )
    delegations = (
        Delegation(
            ("distinct",), "When all the `DISTINCT` calls take one and the same value, DataFusion drops repeats."
        ),
        Delegation(("filter-is-not-null",), "Without `GROUP BY`, DataFusion drops the rows."),
    )
    own_places = (
        streaming("select", "{f(value)}"),
        streaming("running", "{f(value) OVER (ORDER BY value ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)}"),
    )
    # DataFusion names an aggregate without its casts, and refuses two of one name.
    twins: ClassVar = {"guarded-sum:try_parse_long": "(TRY_CAST($ AS BIGINT) + 0)"}
    clauses = (
        Lack(("index", "generated", "pivot", "within-group", "ignore-nulls", "exclude-row", "exclude-ties")),
        Lack(("window-call-order", "table-lateral", "table-correlated", "table-prepared")),
        # The command's dialect has no lambdas. tests/tests/sql runs one in a dialect that has.
        Lack(("lambda", "volatile-lambda")),
        # DataFusion joins the two filters, and runs both on every row.
        Lack(("filters:parse_long",)),
        Refusal(("call-order",), "An aggregate that is not `ordered` refuses an order.", "takes its rows in any order"),
        Refusal(
            ("window-ignore-nulls:count_nulls", "window-ignore-nulls-inside:count_nulls"),
            "An aggregate that is given nulls refuses it. Write `FILTER (WHERE x IS NOT NULL)`.",
            "cannot have IGNORE NULLS",
        ),
        Difference(
            ("case-constant:parse_long",),
            "A call on a bad constant fails only if a row reaches it. `CAST` fails as the query is planned.",
            [(id, 0) for id in range(1, 9)],
        ),
        Difference(
            ("window-distinct:mean",),
            "It works for every aggregate of ours, though DataFusion's `avg` refuses a sliding frame.",
            list(enumerate((2, 2, 3.5, 3.5, 11 / 3, 4.5, 3.5, 3.5), 1)),
        ),
    )

    @functools.cached_property
    def prompt(self):
        return Prompt(self.command)

    def load(self, name, table):
        self.execute(f"CREATE TABLE {name} AS SELECT * FROM {self.file(table)}")

    def execute(self, sql):
        return self.prompt.execute(sql)

    def close(self):
        if "prompt" in vars(self):
            self.prompt.close()
