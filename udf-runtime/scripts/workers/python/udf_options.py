"""The decorators that stand for the options of `#[udf]`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

Decorator = Callable[[Any], Any]
KEYS = ("volatile", "ordered", "secret", "innocuous", "batch", "concurrency", "skip", "tolerance")


def marking(**options: Any) -> Decorator:
    def mark(target: Any) -> Any:
        for key, value in options.items():
            setattr(target, f"udf_{key}", value)
        return target

    return mark


def flag(key: str) -> Decorator:
    return marking(**{key: True})


def count(key: str) -> Callable[[int], Decorator]:
    def decorator(number: int) -> Decorator:
        if type(number) is not int or not 1 <= number <= 1_000_000:
            raise TypeError(f"this decorator takes a number from 1 to 1000000, as in @{key}(16)")
        return marking(**{key: number})

    return decorator


def check(*, skip: bool = False, tolerance: float | None = None) -> Decorator:
    if tolerance is not None and not 0 < tolerance < 1:
        raise ValueError("a tolerance is a fraction above 0 and below 1, such as 0.05")
    return marking(skip=skip, tolerance=tolerance)


OPTIONS: dict[str, Any] = {
    **{key: flag(key) for key in ("ordered", "secret", "innocuous")},
    **{key: count(key) for key in ("batch", "concurrency")},
    "check": check,
}
