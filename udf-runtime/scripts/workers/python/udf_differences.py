"""Finds the lines of a Jython script that Python 3 may read otherwise."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from udf_errors import JAVA_PACKAGES, PYTHON_2_MEMBERS

TEXT = "`str` is text, where Python 2's is bytes"
ORDER = "a dict or a set has another order"
CALLS = {
    "round": "`round` takes a half to the even number, and may give an int",
    "str": "`str` writes a float with more digits, and takes any text",
    "repr": "`repr` writes no `u` before text and no `L` after a long",
    "hash": "`hash` gives other numbers",
    "set": ORDER,
    **dict.fromkeys(("isinstance", "type"), "`str` and `unicode` are one type, and so are `int` and `long`"),
    **{name: f"`{name}` gives an iterator, not a list" for name in ("map", "filter", "zip")},
    **{name: f"Python 3 has no `{name}`" for name in ("cmp", "unichr", "reduce", "apply", "file", "execfile")},
}
METHODS = {
    **dict.fromkeys(("encode", "decode"), TEXT),
    **dict.fromkeys(("keys", "values", "items", "popitem", "most_common"), ORDER),
    "tostring": "a bytearray is `bytes`, not an array",
    "seed": "a seed gives other random numbers",
    **{name: f"Python 3 has no `{name}`" for name in PYTHON_2_MEMBERS if name.startswith(("iter", "has_"))},
}


def is_float(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp):
        return not isinstance(node.op, ast.Mod) and (is_float(node.left) or is_float(node.right))
    if isinstance(node, ast.Call):
        return isinstance(node.func, ast.Name) and node.func.id == "float"
    return isinstance(node, ast.Constant) and isinstance(node.value, float)


def reasons(node: ast.AST, floors: bool) -> Iterator[str | None]:
    if isinstance(node, (ast.BinOp, ast.AugAssign)) and isinstance(node.op, ast.Div):
        if floors and not is_float(node if isinstance(node, ast.BinOp) else node.value):
            yield "`/` on integers gives a fraction, where Python 2 floors; `//` floors in both"
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        yield CALLS.get(node.func.id)
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        yield METHODS.get(node.func.attr)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node.kind != "u":
        if not node.value.isascii():
            yield TEXT
        if any(sign in node.value for sign in (r"\w", r"\W", r"\b", r"\d", r"\D", r"\s", r"\S")):
            yield "a pattern's classes match more than ASCII"
    elif isinstance(node, (ast.Import, ast.ImportFrom)):
        modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module or ""]
        if any(module.partition(".")[0] in JAVA_PACKAGES for module in modules):
            yield "Java's classes do not exist, but for stand-ins for Pig's Schema, DataType and Utils"


def differences(source: bytes) -> list[str]:
    """Each is a line's number and the reason."""
    nodes = list(ast.walk(ast.parse(source)))
    futures = (node for node in nodes if isinstance(node, ast.ImportFrom) and node.module == "__future__")
    floors = not any(alias.name == "division" for node in futures for alias in node.names)
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)}
    found = {
        (node.lineno, reason)
        for node in nodes
        if isinstance(node, (ast.expr, ast.stmt)) and node not in docstrings
        for reason in reasons(node, floors)
        if reason
    }
    return [f"{line}: {reason}" for line, reason in sorted(found)]
