"""The Python worker: answers the host's requests until there are no more."""

from __future__ import annotations

import os
import sys

if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit(f"udf needs Python 3.9 or later, and this is {sys.version.split()[0]}; set UDF_PYTHON to a newer one")
sys.dont_write_bytecode = True

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, repeat, starmap
from typing import Any

import udf_pig as pig
from udf_errors import describe
from udf_functions import Function, Script
from udf_wire import COUNT, TAGGED_COUNT, Reader, encode, encode_column

VERSION = 1
OK = encode("ok")

Columns = list[Sequence[Any]]


class RowFailure(Exception):
    """Blames a row for its cause."""

    def __init__(self, row: int) -> None:
        self.row = row


def rows_of(function: Function, count: int, columns: Columns) -> Iterator[tuple[Any, ...]]:
    return zip(*function.adapted(columns)) if columns else repeat((), count)


class Worker:
    """Each request is a method, which gives the encoded items of its answer."""

    def __init__(self) -> None:
        for descriptor in 3, 4:
            os.set_inheritable(descriptor, False)
        self.requests, self.replies = open(3, "rb"), open(4, "wb")
        self.file = self.shown = ""
        self.functions: list[Function] = []
        self.stream: Iterator[tuple[int, Any]] = iter(())

    def send(self, *items: bytes) -> None:
        self.replies.writelines((COUNT.pack(5 + sum(map(len, items))), TAGGED_COUNT(b"[", len(items)), *items))
        self.replies.flush()

    def receive(self) -> bytes:
        length = self.requests.read(4)
        if not length:
            sys.exit()
        return self.requests.read(COUNT.unpack(length)[0])

    def serve(self) -> None:
        self.send(encode("udf"), encode(VERSION))
        while True:
            message = self.receive()
            try:
                word, *arguments = Reader(message).value()
                if word != "load":
                    arguments[0] = self.functions[arguments[0]]
                answer = [OK, *getattr(self, word)(*arguments)]
            except RowFailure as failure:
                answer = self.error(failure.__cause__ or failure, failure.row)
            except Exception as error:
                answer = self.error(error, None)
            # The worker may be killed as soon as the host has its last answer.
            for stream in sys.__stdout__, sys.__stderr__:
                if stream and not stream.closed:
                    stream.flush()
            self.send(*answer)

    def error(self, error: BaseException, row: int | None) -> list[bytes]:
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
        self.functions = list(Script(engine, self.file, path, source).functions())
        return [encode([function.listing for function in self.functions])]

    def schema(self, function: Function, _text: str, fields: list[Any]) -> list[bytes]:
        output = function.schema_function(pig.Schema.received(fields))
        return [encode(str(output) if isinstance(output, (pig.Schema, pig.FieldSchema)) else output)]

    def call(self, function: Function, output: str, count: int, columns: Columns, is_try: bool) -> list[bytes]:
        target = function.target
        calls = map(target, *function.adapted(columns)) if columns else starmap(target, repeat((), count))
        results: list[Any] = []
        while len(results) < count:
            try:
                # `extend` keeps what it got before an exception, and `map` goes on from the next row.
                results.extend(calls)
                if len(results) < count:
                    raise StopIteration
            except Exception as error:
                if not is_try:
                    raise RowFailure(len(results)) from error
                results.append(None)
        return [encode_column(results, output)]

    def update(
        self, function: Function, _: str, count: int, columns: Columns, groups: int, group_of: Sequence[int]
    ) -> list[bytes]:
        states = [function.target() for _ in range(groups)]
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
        return [encode_column([merged(function.target, pieces).finish() for pieces in groups], output)]

    def open(self, function: Function, _: str, count: int, columns: Columns) -> list[bytes]:
        def stream() -> Iterator[tuple[int, Any]]:
            for row, arguments in enumerate(rows_of(function, count, columns)):
                try:
                    for value in function.target(*arguments):
                        # A generator may refill what it has yielded.
                        yield row, value.copy() if type(value) in (list, dict, set) else value
                except Exception as error:
                    raise RowFailure(row) from error

        self.stream = stream()
        return []

    def next(self, _: Function, output: str, most: int) -> list[bytes]:
        chunk = list(islice(self.stream, most))
        sources, rows = [source for source, _ in chunk], [row for _, row in chunk]
        return [encode_column(sources, "long"), encode_column(rows, output), encode(len(chunk) < most)]

    def close(self, *_: Any) -> list[bytes]:
        self.stream = iter(())
        return []


def saved(states: list[Any]) -> bytes:
    import pickle

    try:
        # A fixed protocol, since another version of Python may read the state.
        return encode([pickle.dumps(state, 4) for state in states])
    except Exception as error:
        raise TypeError(f"an aggregate's attributes must be ones that `pickle` can save: {error}") from None


def merged(start: Callable[[], Any], pieces: list[bytes]) -> Any:
    import pickle

    states = map(pickle.loads, pieces)
    state = next(states) if pieces else start()
    for other in states:
        state.merge(other)
    return state


if __name__ == "__main__":
    Worker().serve()
