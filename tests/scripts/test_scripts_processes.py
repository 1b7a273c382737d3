"""A script's workers in a host that forks, or that opens many cursors."""

import subprocess
import sys

import pytest

PRELUDE = """
import apsw, os, pathlib, sys

def connect():
    db = apsw.Connection(":memory:")
    db.enable_load_extension(True)
    db.load_extension(sys.argv[1])
    return db

def letters(db):
    cursor = db.execute("select * from suite_letters(?)", ["x" * 6000])
    next(cursor)
    return cursor

def workers():
    children = pathlib.Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    return sum(b"udf_start.py" in pathlib.Path(f"/proc/{pid}/cmdline").read_bytes() for pid in children)

db = connect()
"""


@pytest.fixture
def in_sqlite(dist):
    def run(program):
        command = [sys.executable, "-u", "-c", PRELUDE + program, dist / "libsuite.so"]
        return subprocess.check_output(command, text=True).splitlines()

    return run


@pytest.mark.parametrize(
    ("child", "printed"),
    [
        ("pass", []),
        ("cursor.close(); db.close()", []),
        ("print(1 + len(list(letters(connect()))), db.execute(\"select suite_shout('a')\").get)", ["6000 A!"]),
        ("try: list(cursor)\n    except apsw.Error as error: print('forked from' in str(error))", ["True"]),
    ],
)
def test_a_fork_leaves_its_parents_cursor_alone(in_sqlite, child, printed):
    program = f"""
cursor = letters(db)
if not (pid := os.fork()):
    {child}
    sys.exit()
print(os.waitpid(pid, 0)[1], 1 + len(list(cursor)))
"""
    assert in_sqlite(program) == [*printed, "0 6000"]


def test_an_aggregate_goes_on_in_both_halves_of_a_fork(in_sqlite):
    program = """
cursor = db.execute("select suite_squares(column1) over (order by column1) from (values (1), (2), (3), (4))")
first = next(cursor)
if pid := os.fork():
    os.waitpid(pid, 0)
print([first, *cursor])
"""
    assert in_sqlite(program) == ["[(1.0,), (5.0,), (14.0,), (30.0,)]"] * 2


def test_open_cursors_start_no_more_workers(in_sqlite):
    program = """
before = workers()
cursors = [letters(db) for _ in range(12)]
print(before > 0, workers() - before, {1 + len(list(cursor)) for cursor in cursors})
db.close()
print(workers() - before)
"""
    assert in_sqlite(program) == ["True 0 {6000}", "0"]
