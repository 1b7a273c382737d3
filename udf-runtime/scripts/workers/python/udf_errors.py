"""Messages for a script's exceptions, with the change to make where the script was written for Jython."""

from __future__ import annotations

PYTHON_2_SYNTAX = [
    (r"(^|:)\s*print\s*([^\s(=]|$)", "write `print(x)`"),
    (r"^\s*except\b.*,\s*\w+\s*:", "write `except Error as name:`"),
    (r"^\s*raise\s+[\w.]+\s*,", "write `raise Error(message)`"),
    (r"^\s*exec\s+[^\s(]", "write `exec(code)`"),
    (r"\b\d+[lL]\b", "drop the `L` after the number"),
    (r"(?<![\w.])0\d+\b", "write an octal number as `0o17`"),
    (r"\b[uU][rR]['\"]", "write `r'..'` for `ur'..'`"),
    (r"<>", "write `!=` for `<>`"),
    (r"`.+`", "write `repr(x)` for backticks"),
    (r"\blambda\s*\(|\bdef\s+\w+\s*\(([^=]*,)?\s*\(", "take the tuple as one parameter and unpack it inside"),
]

PYTHON_2_MEMBERS = {
    "has_key": "write `key in d`",
    "iteritems": "write `.items()`",
    "iterkeys": "write `.keys()`",
    "itervalues": "write `.values()`",
    "long": "write `int`",
    "unicode": "write `str`",
    "basestring": "write `str`",
    "xrange": "write `range`",
    "unichr": "write `chr`",
    "reduce": "add `from functools import reduce`",
}

NEEDS_JYTHON = "needs Jython 2.7 installed and `USING jython`"
JAVA_PACKAGES = ("java", "javax", "org", "com")


def advice(error: BaseException) -> str | None:
    import re

    if isinstance(error, TabError):
        return f"mixing tabs and spaces is Python 2, which {NEEDS_JYTHON}; or indent with one of them"
    if isinstance(error, ImportError) and (error.name or "").partition(".")[0] in JAVA_PACKAGES:
        return f"CPython cannot import Java classes, so the file {NEEDS_JYTHON}, with any jars on CLASSPATH"
    change = None
    if isinstance(error, SyntaxError):
        change = next((change for pattern, change in PYTHON_2_SYNTAX if re.search(pattern, error.text or "")), None)
    elif isinstance(error, (NameError, AttributeError)):
        name = re.search(r"(?:^name|has no attribute) '(\w+)'", str(error))
        change = PYTHON_2_MEMBERS.get(name[1]) if name else None
    return change and f"this is Python 2, which {NEEDS_JYTHON}; or {change}"


def describe(error: BaseException, file: str, shown: str) -> str:
    """`file` is the script's name to Python, and `shown` its name to the user."""
    line, trace = None, error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename == file:
            line = trace.tb_lineno
        trace = trace.tb_next
    try:
        message = str(error)
    except Exception:
        message = "its message cannot be printed"
    if isinstance(error, SyntaxError) and error.filename == file:
        line, message = error.lineno, error.msg
    place = f"{shown}:{line}" if line else shown
    change = advice(error)
    text = f"{place}: {type(error).__name__}" + (f": {message}" if message else "") + (f"; {change}" if change else "")
    return text.encode(errors="backslashreplace").decode()
