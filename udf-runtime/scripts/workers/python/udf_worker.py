"""The Python worker: answers the host's requests until there are no more."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, repeat, starmap
from typing import Any

import udf_pig as pig
from udf_batches import BatchFailure, outcomes
from udf_errors import describe
from udf_functions import Function, Script, search_beside
from udf_results import Results, pack_longs
from udf_schema import FieldSchema, Schema
from udf_wire import COUNT, TAGGED_COUNT, Reader, encode, require_room

VERSION = 1
OK = encode("ok")
TOO_LARGE = "the script ran out of memory, or passed the limit of 1 GiB on a batch or its results"
# Enough that a join of two table functions does not run the top level again in each query.
SPARE_SCRIPTS = 2

Columns = list[Sequence[Any]]


class RowFailure(Exception):
    """Blames a row for its cause."""

    def __init__(self, row: int) -> None:
        self.row = row


def rows_of(function: Function, count: int, columns: Columns) -> Iterator[tuple[Any, ...]]:
    return zip(*function.adapted(columns)) if columns else repeat((), count)


class Cursor:
    """A table function that is being read."""

    def __init__(self, script: Script, function: Function, count: int, columns: Columns) -> None:
        self.script = script
        sources: list[int] = []

        def rows() -> Iterator[Any]:
            for row, arguments in enumerate(rows_of(function, count, columns)):
                try:
                    for value in function.target(*arguments):
                        sources.append(row)
                        yield value
                except Exception as error:
                    raise RowFailure(row) from error

        self.sources, self.rows = sources, rows()


class Worker:
    """Each request is a method, which gives the encoded items of its answer."""

    def __init__(self) -> None:
        for descriptor in 3, 4:
            os.set_inheritable(descriptor, False)
        self.requests, self.replies = open(3, "rb"), open(4, "wb")
        self.file = self.shown = ""
        self.is_fork = False
        os.register_at_fork(after_in_child=lambda: setattr(self, "is_fork", True))
        # The first serves every request but those of a cursor that opens while another has it.
        self.scripts: list[Script] = []
        self.cursors: dict[int, Cursor] = {}

    def send(self, *items: bytes) -> None:
        # A fork that the script returned from would answer in the worker's place.
        if self.is_fork:
            os._exit(0)
        self.replies.writelines((COUNT.pack(5 + sum(map(len, items))), TAGGED_COUNT(b"[", len(items)), *items))
        self.replies.flush()

    def receive(self) -> bytes:
        length = self.requests.read(4)
        if not length:
            sys.exit()
        return self.requests.read(COUNT.unpack(length)[0])

    def serve(self) -> None:
        self.send(encode("udf"), encode(VERSION), encode("cursors"))
        while True:
            answer = self.handle_request()
            # The worker may be killed as soon as the host has its last answer.
            for stream in sys.__stdout__, sys.__stderr__:
                if stream and not stream.closed:
                    stream.flush()
            self.send(*answer)

    def handle_request(self) -> list[bytes]:
        message = self.receive()
        try:
            word, *arguments = Reader(message).value()
            if word in ("schema", "call", "update", "resume", "merge", "finish"):
                arguments[0] = self.scripts[0].entered()[arguments[0]]
            answer = [OK, *getattr(self, word)(*arguments)]
            require_room(5 + sum(map(len, answer)))
            return answer
        except RowFailure as failure:
            return self.error(failure.__cause__ or failure, failure.row)
        except BatchFailure as failure:
            return self.error(failure.__cause__ or failure, False)
        except Exception as error:
            return self.error(error, None)

    def error(self, error: BaseException, row: int | None) -> list[bytes]:
        if isinstance(error, MemoryError):
            return [encode("error"), encode(f"{self.shown}: {TOO_LARGE}"), encode(False)]
        return [encode("error"), encode(describe(error, self.file, self.shown)), encode(row)]

    def parse(self, text: str) -> Any:
        self.send(encode("parse"), encode(text))
        word, answer = Reader(self.receive()).value()
        if word != "ok":
            raise ValueError(answer)
        return answer

    def load(self, engine: str, name: str, path: str | None, source: bytes) -> list[bytes]:
        self.file, self.shown = path or name, name
        sys.argv = [self.file]
        pig.install(self.parse)
        if path:
            search_beside(path)
        self.scripts.append(Script(engine, self.file, source))
        return [encode([function.listing for function in self.scripts[0].functions])]

    def survey(self) -> list[bytes]:
        from udf_differences import differences

        return [encode([f"CPython {sys.version.split()[0]}", *differences(self.scripts[0].source)])]

    def schema(self, function: Function, _text: str, fields: list[Any]) -> list[bytes]:
        output = function.schema_function(Schema.received(fields))
        return [encode(str(output) if isinstance(output, (Schema, FieldSchema)) else output)]

    def call(self, function: Function, output: str, count: int, columns: Columns, is_try: bool) -> list[bytes]:
        target = function.target
        calls: Iterator[Any]
        if function.listing["batch"] or function.listing["concurrency"]:
            calls = map(raised, outcomes(target, function.listing, count, function.adapted(columns), is_try))
        else:
            calls = map(target, *function.adapted(columns)) if columns else starmap(target, repeat((), count))
        results = Results(output, count)
        while len(results.values) < count:
            try:
                # After an exception, `map` goes on from the next row.
                if len(results.extend(calls).values) < count:
                    raise StopIteration
            except Exception as error:
                if not is_try or isinstance(error, MemoryError):
                    raise RowFailure(len(results.values)) from error
                results.extend([None])
        return [results.encoded()]

    def update(
        self, function: Function, _: str, count: int, columns: Columns, groups: int, group_of: Sequence[int]
    ) -> list[bytes]:
        return self.resume(function, _, count, columns, [b""] * groups, group_of)

    def resume(
        self, function: Function, _: str, count: int, columns: Columns, earlier: list[bytes], group_of: Sequence[int]
    ) -> list[bytes]:
        states = [merged(function.target, [state]) if state else function.target() for state in earlier]
        updates = [state.update for state in states]
        row = 0
        try:
            for group, arguments in zip(group_of, rows_of(function, count, columns)):
                updates[group](*arguments)
                row += 1
        except Exception as error:
            raise RowFailure(row) from error
        return [saved(states)]

    def merge(self, function: Function, _: str, groups: list[list[bytes]]) -> list[bytes]:
        return [saved([merged(function.target, pieces) for pieces in groups])]

    def finish(self, function: Function, output: str, groups: list[list[bytes]]) -> list[bytes]:
        finished = (merged(function.target, pieces).finish() for pieces in groups)
        return [Results(output, len(groups)).extend(finished).encoded()]

    def open(self, number: int, _: str, count: int, columns: Columns, cursor: int) -> list[bytes]:
        script = self.unused_script()
        self.cursors[cursor] = Cursor(script, script.functions[number], count, columns)
        return []

    def unused_script(self) -> Script:
        """Generators that take turns could spoil each other's globals, so each open one has its own."""
        used = [cursor.script for cursor in self.cursors.values()]
        unused = [script for script in self.scripts if script not in used]
        if not unused:
            # A top level that can run only once in a process leaves them to share.
            with suppress(Exception):
                self.scripts.append(self.scripts[0].again())
        return unused[0] if unused else self.scripts[-1]

    def next(self, number: int, output: str, most: int, cursor: int) -> list[bytes]:
        reading = self.cursors[cursor]
        reading.script.entered()
        reading.sources.clear()
        results = Results(output, most).extend(islice(reading.rows, most))
        is_last = len(results.values) < most
        if is_last:
            self.close(number, output, cursor)
        return [pack_longs(reading.sources), results.encoded(), encode(is_last)]

    def close(self, _number: int, _output: str, cursor: int) -> list[bytes]:
        self.cursors.pop(cursor, None)
        used = [other.script for other in self.cursors.values()]
        self.scripts[SPARE_SCRIPTS:] = [script for script in self.scripts[SPARE_SCRIPTS:] if script in used]
        return []


def raised(outcome: Any) -> Any:
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def saved(states: list[Any]) -> bytes:
    import pickle

    try:
        # A fixed protocol, since another version of Python may read the state.
        return encode([pickle.dumps(state, 4) for state in states])
    except MemoryError:
        raise
    except Exception as error:
        raise TypeError(f"an aggregate's attributes must be ones that `pickle` can save: {error}") from None


def merged(start: Callable[[], Any], pieces: list[bytes]) -> Any:
    import pickle

    states = map(pickle.loads, pieces)
    state = next(states) if pieces else start()
    for other in states:
        state.merge(other)
    return state
