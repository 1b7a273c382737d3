# mypy: ignore-errors
"""Runs a script as Pig does, and finds the functions that it exposes."""

import os
import sys
from types import ClassType, FunctionType, ModuleType

from java.io import ByteArrayInputStream
from org.python.core import CompileMode, CompilerFlags, Py

# What Pig calls a Jython file.
MODULE = "__lib__"
VARIADIC, GENERATOR = 0x04, 0x20


def marker(attribute):
    """The attributes are Pig's, since some scripts set them without its decorators."""

    def decorator(text):
        if not isinstance(text, basestring):
            raise TypeError('this decorator takes text, as in @%s("..")' % attribute)

        def mark(function):
            setattr(function, attribute, text)
            return function

        return mark

    return decorator


def volatile(function):
    function.udf_volatile = True
    return function


DECORATORS = {
    "outputSchema": marker("outputSchema"),
    "outputSchemaFunction": marker("outputSchemaFunction"),
    "outputFunctionSchema": marker("outputSchemaFunction"),
    "schemaFunction": marker("schemaFunction"),
    "volatile": volatile,
}


def readable(text):
    """A file's own names and docs are UTF-8."""
    return text.decode("utf-8", "replace") if isinstance(text, str) else text


def is_literal(value):
    return value is None or type(value) in (bool, int, float, str, unicode)


class Function(object):
    def __init__(self, name, target, schema_functions):
        code, defaults = target.func_code, target.func_defaults or ()
        fixed, is_variadic = code.co_argcount, bool(code.co_flags & VARIADIC)
        computed_by = getattr(target, "outputSchemaFunction", None)
        self.target, self.schema_function = target, schema_functions.get(computed_by)
        self.listing = {
            "name": name,
            "kind": "table" if code.co_flags & GENERATOR else "scalar",
            "line": code.co_firstlineno,
            "docs": "\n".join(part.strip() for part in readable(target.__doc__ or "").splitlines()),
            "output": readable(getattr(target, "outputSchema", None)),
            "computed": computed_by is not None,
            "volatile": hasattr(target, "udf_volatile"),
            "parameters": [[parameter, "any", False] for parameter in code.co_varnames[: fixed + is_variadic]],
            "required": fixed - len(defaults),
            "variadic": is_variadic,
            "defaults": [[at, value] for at, value in enumerate(defaults, fixed - len(defaults)) if is_literal(value)],
        }
        if computed_by is not None and not callable(self.schema_function):
            self.listing["problem"] = "the script has no schema function `%s`" % readable(computed_by)


class Script(object):
    def __init__(self, file, path, source):
        pig_util = sys.modules["pig_util"] = ModuleType("pig_util")
        vars(pig_util).update(DECORATORS)
        # Both come after the standard library. Pig has only the current folder.
        sys.path.extend(([os.path.dirname(path)] if path else []) + [os.getcwd()])
        sys.argv = [file]
        module = sys.modules[MODULE] = ModuleType(MODULE)
        self.names = vars(module)
        self.names.update(DECORATORS, __file__=file)
        lines, flags = source.tostring().splitlines(), CompilerFlags()
        # A comment needs no coding line. Other text without one is most likely Python 3's, and is left to it.
        if all(max(line.partition("#")[0] or " ") < "\x80" for line in lines):
            flags.encoding = "utf-8"
        code = Py.compile_flags(ByteArrayInputStream(source), file, CompileMode.exec, flags)
        self.defined = {line.split("(")[0][4:].strip() for line in lines if line[:4] == "def "}
        try:
            eval(code, self.names)
        except SystemExit as end:
            # Pig keeps what a file defined before it ended well.
            if end.code:
                raise
        self.functions = sorted(
            self.exposed(), key=lambda function: (function.listing["line"], function.listing["name"])
        )

    def exposed(self):
        members = {}
        for name, member in self.names.items():
            if isinstance(member, FunctionType) and (member.func_globals is self.names or name in self.defined):
                members[name] = member
            elif is_aggregate(member) and not name.startswith("_"):
                raise TypeError("`%s` is an aggregate, which needs CPython" % name)
        tagged = {member.schemaFunction: member for member in members.values() if hasattr(member, "schemaFunction")}
        computed_by = {getattr(member, "outputSchemaFunction", None) for member in members.values()} - set(tagged)
        schema_functions = dict(self.names.items() + tagged.items())
        for name, member in members.items():
            is_schema_function = hasattr(member, "schemaFunction") or name in computed_by
            if not (name.startswith("_") or name in DECORATORS or is_schema_function):
                yield Function(name, member, schema_functions)


def is_aggregate(member):
    is_own_class = isinstance(member, (type, ClassType)) and getattr(member, "__module__", None) == MODULE
    return is_own_class and all(hasattr(member, method) for method in ("update", "merge", "finish"))
