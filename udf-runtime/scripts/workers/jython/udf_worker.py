# mypy: ignore-errors
"""The Jython worker: answers the host's requests until there are no more."""

import sys

if not sys.platform.startswith("java") or sys.version_info[:2] != (2, 7):
    sys.exit("udf needs Jython 2.7, and this is " + " ".join(sys.version.split()) + "; set UDF_JYTHON to its path")
sys.dont_write_bytecode = True

import struct
from itertools import imap, islice, izip, repeat, starmap

import jarray
from java.io import BufferedInputStream, DataInputStream, EOFException, FileInputStream, FileOutputStream
from java.lang import Integer, NoClassDefFoundError, OutOfMemoryError, Throwable
from org.python.core.util import StringUtil

import udf_java
from udf_functions import Script
from udf_wire import Reader, encode, encode_column, require_room, sequence, snapshot

VERSION = 1
TOO_LARGE = "the script ran out of memory, or passed the limit of 1 GiB on a batch or its results"
# These are never a row's fault.
FATAL = (SystemExit, MemoryError, OutOfMemoryError)


class Worker(object):
    """Each request is a method, which gives the encoded items of its answer."""

    def __init__(self):
        self.requests = DataInputStream(BufferedInputStream(FileInputStream("/dev/fd/3")))
        self.replies = FileOutputStream("/dev/fd/4")
        self.file = self.shown = self.script = self.cursor = None
        # The row whose call is under way or has failed.
        self.row = None

    def send(self, *items):
        message = sequence("[", items)
        self.replies.write(StringUtil.toBytes(struct.pack("<I", len(message)) + message))

    def receive(self):
        try:
            message = jarray.zeros(Integer.reverseBytes(self.requests.readInt()), "b")
            self.requests.readFully(message)
        except EOFException:
            sys.exit()
        return Reader(message).value()

    def serve(self):
        self.send(encode("udf"), encode(VERSION))
        while True:
            answer = self.handle_request()
            # The worker may be killed as soon as the host has its last answer.
            for stream in sys.__stdout__, sys.__stderr__:
                if not stream.closed:
                    stream.flush()
            self.send(*answer)

    def handle_request(self):
        self.row = None
        try:
            request = self.receive()
            answer = [encode("ok")] + getattr(self, request[0])(*request[1:])
            require_room(5 + sum(map(len, answer)))
            return answer
        except SystemExit:
            raise
        except FATAL:
            return map(encode, ["error", self.shown + ": " + TOO_LARGE, False])
        except:
            return map(encode, ["error", self.describe(*sys.exc_info()), self.row])

    def describe(self, kind, error, trace):
        line = None
        while trace:
            if trace.tb_frame.f_code.co_filename == self.file:
                line = trace.tb_lineno
            trace = trace.tb_next
        message = message_of(error)
        if isinstance(error, SyntaxError) and error.filename == self.file:
            line, message = error.lineno, message_of(error.msg)
        if isinstance(error, (ImportError, NoClassDefFoundError)):
            message += "; if that is Java's, put its jar, and the jars that it needs, on CLASSPATH"
        place = "%s:%d" % (self.shown, line) if line else self.shown
        return ": ".join(part for part in (place, kind.__name__, message) if part)

    def parse(self, text):
        self.send(encode("parse"), encode(text))
        word, answer = self.receive()
        if word != "ok":
            raise ValueError(answer)
        return answer

    def load(self, _engine, name, path, source):
        self.file, self.shown = (path or name).encode("ascii", "backslashreplace"), name
        udf_java.install(self.parse, source.tostring())
        self.script = Script(self.file, path, source)
        return [encode([function.listing for function in self.script.functions])]

    def survey(self):
        return [encode(["Jython %d.%d.%d" % sys.version_info[:3]])]

    def schema(self, number, _text, fields):
        output = self.script.functions[number].schema_function(udf_java.schema_of(fields))
        return [encode(udf_java.schema_text(output))]

    def call(self, number, output, count, columns, is_try):
        target = self.script.functions[number].target
        results = []
        # After an exception, these go on from the next row.
        calls = imap(snapshot, imap(target, *columns) if columns else starmap(target, repeat((), count)))
        keep = results.append
        while len(results) < count:
            try:
                for result in calls:
                    keep(result)
                if len(results) < count:
                    raise StopIteration
            except FATAL:
                raise
            except:
                if not is_try:
                    self.row = len(results)
                    raise
                keep(None)
        return [encode_column(results, output)]

    def open(self, number, _output, count, columns):
        self.cursor = self.rows(self.script.functions[number].target, izip(*columns) if columns else repeat((), count))
        return []

    def rows(self, target, calls):
        for row, arguments in enumerate(calls):
            self.row = row
            for value in target(*arguments):
                yield row, snapshot(value)
                self.row = row

    def next(self, _number, output, most):
        rows = list(islice(self.cursor, most))
        sources, values = [row for row, _ in rows], [value for _, value in rows]
        return [encode_column(sources, "long"), encode_column(values, output), encode(len(rows) < most)]

    def close(self, _number, _output):
        self.cursor.close()
        return []


def message_of(error):
    if isinstance(error, Throwable):
        return error.getMessage() or ""
    try:
        return unicode(error)
    except UnicodeError:
        return str(error).decode("utf-8", "replace")
    except Exception:
        return "its message cannot be printed"


Worker().serve()
