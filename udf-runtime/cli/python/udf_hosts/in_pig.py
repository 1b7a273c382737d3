"""Apache Pig in local mode, with the jar."""

# mypy: disable-error-code="import-untyped"

import functools
import json
import os
import shutil
import subprocess
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa

from . import pig_types
from .host import Host, Missing, Packages, QueryFailed, sql_name
from .query import Call, Column, Grouped, Lateral, Query, Standalone, Windowed
from .sql import over

# Tiny queries never repay the optimising compiler, a large buffer for sorting, or a long sleep.
JAVA_OPTIONS = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m", "-XX:CompressedClassSpaceSize=128m")
SETTINGS = {"pig.jobcontrol.sleep": "5", "mapreduce.task.io.sort.mb": "4"}


class Session:
    """One JVM that runs any number of scripts. It keeps its files in `folder`."""

    def __init__(self, home: Path, folder: Path, java_options: Iterable[str] = JAVA_OPTIONS) -> None:
        jars = [f"{each}/*" for each in (home, home / "lib", *home.glob("lib/hadoop*"))]
        java = shutil.which("java", path=os.pathsep.join([f"{os.environ.get('JAVA_HOME')}/bin", *os.get_exec_path()]))
        if not java:
            raise Missing("there is no `java`")
        options = [*java_options, "-Duser.timezone=UTC", f"-Djava.io.tmpdir={folder}"]
        driver = Path(__file__).with_name("PigDriver.java")
        self.settings = SETTINGS | {"pig.temp.dir": str(folder), "hadoop.tmp.dir": str(folder)}
        # The bytes that the last script's map tasks gave to its reduce tasks.
        self.shuffled = 0
        self.log = folder / "pig.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [java, *options, "-cp", os.pathsep.join(jars), str(driver)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
            )

    def run(self, script: str, table: pa.Table, settings: dict[str, str] | None = None) -> pa.Table:
        """The relation `result` of a script, in which the table is the relation `t`."""
        row = pig_types.field(pa.struct(table.schema))
        rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
        request = {
            "script": f"t = LOAD 't' USING mock.Storage();\n{script}",
            "schema": ",".join(map(pig_types.schema_text, row[2])),
            "rows": [pig_types.to_json(values, row) for values in rows],
            "settings": self.settings | (settings or {}),
        }
        self.send(json.dumps(request))
        assert self.process.stdout
        if not (line := self.process.stdout.readline()):
            raise RuntimeError(f"Pig ended:\n{self.log.read_text(errors='replace')[-2000:]}")
        reply = json.loads(line)
        if "error" in reply:
            raise QueryFailed(reply["error"])
        self.shuffled = reply["shuffled"]
        columns = [pig_types.column([row[at] for row in reply["rows"]], it) for at, it in enumerate(reply["fields"])]
        return pa.table(columns, names=[name for name, _, _ in reply["fields"]])

    def send(self, line: str) -> None:
        print(line, file=self.process.stdin, flush=True)

    def interrupt(self) -> None:
        self.send("")

    def close(self) -> None:
        self.process.communicate()


def text_literal(text: str) -> str:
    escaped = (letter if letter.isprintable() or ord(letter) > 0xFFFF else f"\\u{ord(letter):04X}" for letter in text)
    return "'" + "".join(f"\\{it}" if it in ("\\", "'") else it for it in escaped) + "'"


@functools.cache
def taking_constants(packages: Packages) -> set[str]:
    functions = json.loads(packages.file("registry.json").read_text(encoding="utf-8"))["functions"]
    return {
        function["qualified_name"]
        for function in functions
        if any(it["constant"] for overload in function["overloads"] for it in overload["parameters"])
    }


class Script:
    """A query as Pig Latin over the relation `t`. What Pig has no words for is written as in SQL, and Pig refuses it."""

    def __init__(self, packages: Packages, query: Query) -> None:
        self.packages, self.query = packages, query
        self.lines = [f"IMPORT {text_literal(str(packages.file(f'{packages.name}.pig')))};"]

    def text(self) -> str:
        calls, key = self.query.calls, [self.query.key] if self.query.key else []
        if not isinstance(self.query.shape, Grouped):
            # With a LIMIT, Pig runs a plan that has no shuffle at once, and starts no job.
            self.lines.append(f"t = LIMIT t {self.query.table.num_rows + 1};")
        match self.query.shape:
            case Grouped() as grouped:
                self.aggregate(grouped)
            case Lateral() | Standalone():
                self.lines.append(
                    f"result = FOREACH t GENERATE {', '.join([*key, f'FLATTEN({self.call(calls[0])})'])};"
                )
            case Windowed() as window:
                self.generate("result", "t", key, (f"{self.call(call)} OVER ({over(window)})" for call in calls))
            case _:
                self.generate("result", "t", key, map(self.call, calls))
        if isinstance(self.query.shape, Standalone) and self.query.shape.limit:
            self.lines.append(f"result = LIMIT result {self.query.shape.limit};")
        return "\n".join(self.lines)

    def generate(self, name: str, source: str, kept: list[str], made: Iterable[str]) -> None:
        fields = [*kept, *(f"{expression} AS r{at}" for at, expression in enumerate(made))]
        self.lines.append(f"{name} = FOREACH {source} GENERATE {', '.join(fields)};")

    def aggregate(self, shape: Grouped) -> None:
        calls = self.query.calls
        # The `_by` form has one rising key. With any other order, the plain form is called and refuses.
        if len(shape.order) == 1 and (key := shape.order[0].removesuffix(" NULLS LAST")).isidentifier():
            calls = tuple(Call(f"{call.function}_by", Column(key), *call.arguments) for call in calls)
        functions, arguments = zip(*(self.defined(call, always=True) for call in calls), strict=True)
        made: list[str] = []

        def projected(expression: str) -> str:
            made.append(expression)
            return f"r{len(made) - 1}"

        steps, bag = [], "p"
        if shape.filter:
            steps.append(f"kept = FILTER {bag} BY {projected(shape.filter)};")
            bag = "kept"
        results = []
        for at, (function, own) in enumerate(zip(functions, arguments, strict=True)):
            fields = f"{bag}.({', '.join(map(projected, own))})"
            if shape.distinct:
                steps.append(f"all{at} = {fields}; distinct{at} = DISTINCT all{at};")
            results.append(f"{function}({f'distinct{at}' if shape.distinct else fields}) AS result{at}")
        self.generate("p", "t", [shape.by] if shape.by else [], made)
        self.lines.append(f"groups = GROUP p {f'BY {shape.by}' if shape.by else 'ALL'};")
        generated = ", ".join(["group"] * bool(shape.by) + results)
        self.lines.append(f"result = FOREACH groups {{ {' '.join(steps)} GENERATE {generated}; }};")

    def defined(self, call: Call, always: bool = False) -> tuple[str, list[str]]:
        """The name to call, and the arguments that are left once a DEFINE has taken the constants at the end."""
        name, given = sql_name(self.packages, call.function), list(call.arguments)
        constants: list[str] = []
        if always or name.replace("_try_", "_", 1) in taking_constants(self.packages):
            while given and isinstance(given[-1], str | int | float) and not call.named:
                constant = given.pop()
                constants.insert(0, text_literal(constant if isinstance(constant, str) else json.dumps(constant)))
        if constants:
            self.lines.append(f"DEFINE defined{len(self.lines)} {name}({', '.join(constants)});")
            name = f"defined{len(self.lines) - 1}"
        named = (f"{parameter} => {self.expression(argument)}" for parameter, argument in call.named.items())
        return name, [*map(self.expression, given), *named]

    def call(self, call: Call) -> str:
        name, arguments = self.defined(call)
        return f"{name}({', '.join(arguments)})"

    def expression(self, argument: object) -> str:
        match argument:
            case Column(name):
                return name
            case Call():
                return self.call(argument)
            case list():
                return "{" + ", ".join(f"({self.expression(number)})" for number in argument) + "}"
            case str():
                return text_literal(argument)
            case int() if abs(argument) >= 2**31:
                return f"{argument}L"
        return json.dumps(argument)


class Pig(Host):
    def __init__(self, packages: Packages, folder: Path) -> None:
        super().__init__(packages, folder)
        packages.file(f"{packages.name}.pig")
        self.session = Session(self.home(), folder)

    def home(self) -> Path:
        """`udf build` found Pig in the same way."""
        return Path(os.environ.get("PIG_HOME") or Path(shutil.which("pig") or "").resolve().parents[1])

    def run(self, query: Query) -> pa.Table:
        if query.shape == Grouped() and not query.table.num_rows:
            # GROUP ALL makes no group of no rows, so there is one row, which the bag then loses.
            row = pa.Table.from_pylist([{}], query.table.schema).append_column("never", pa.array([False]))
            query = Query(row, query.calls, Grouped(filter="never"))
        return self.session.run(Script(self.packages, query).text(), query.table)

    def holds(self, answer: pa.Array) -> pa.Array:
        held = pig_types.field(answer.type)
        return pig_types.column([pig_types.to_json(value, held) for value in answer.to_pylist()], held)

    def can_hold(self, value: object) -> bool:
        """Pig's times end at milliseconds, and all have a zone. Decimals in a group have 18 places."""
        match value:
            case datetime():
                return value.tzinfo is not None and value.microsecond % 1000 == 0
            case Decimal():
                return abs(value) < 10**20 and value.as_integer_ratio()[1] <= 10**18
            case list() | tuple():
                return all(map(self.can_hold, value))
            case dict():
                return all(map(self.can_hold, value.values()))
        return True

    def keeps_type(self, arrow: pa.DataType) -> bool:
        return bool(pig_types.arrow_type(pig_types.field(arrow)) == arrow)

    def close(self) -> None:
        self.session.close()
