# ruff: noqa: F821
import os
import sys
import time

if sys.platform.startswith("java"):
    from java.lang import System

    nanoseconds = System.nanoTime
else:
    nanoseconds = time.perf_counter_ns


@outputSchemaFunction("first")
def add(a, b):
    return a + b


def first(arguments):
    return arguments.getField(0)


@outputSchema("nanos:long")
def bare(left, right, times):
    a, b = [row[0] for row in left], [row[0] for row in right]
    start = nanoseconds()
    for _ in range(times):
        list(map(add, a, b))
    return nanoseconds() - start


@outputSchema("steps:long")
def collatz(n):
    steps = 0
    while n > 1:
        n, steps = 3 * n + 1 if n % 2 else n // 2, steps + 1
    return steps


@outputSchema("pid:long")
def pid():
    return int(os.readlink("/proc/self"))
