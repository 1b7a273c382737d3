"""The allocator that `udf new` sets, which the conformance library has too, in a process that loads and forks."""

import re
import shutil
import subprocess
import sys

from adapter_sqlite import library

LOADS = """
import apsw, sys, threading

def use(path):
    db = apsw.Connection(":memory:")
    db.enable_load_extension(True)
    db.load_extension(path)
    print(db.execute("select suite_upper('a')").get, end="")
    db.close()

for path in sys.argv[1:]:
    (thread := threading.Thread(target=use, args=[path])).start()
    thread.join()
"""

FORKS = """
import apsw, os, signal, sys, threading

# SQLite counts its own memory under a lock, which a child would inherit.
apsw.shutdown()
apsw.config(apsw.SQLITE_CONFIG_MEMSTATUS, False)
apsw.initialize()

def connect():
    db = apsw.Connection(":memory:")
    db.enable_load_extension(True)
    db.load_extension(sys.argv[1])
    return db

def churn(db):
    while True:
        db.execute("select sum(length(suite_upper(suite_blanks(n * 997)))) from suite_count_to(300)").get

idle = connect()
for _ in range(2):
    threading.Thread(target=churn, args=[connect()], daemon=True).start()
for _ in range(30):
    if not (pid := os.fork()):
        signal.alarm(60)
        os._exit(idle.execute("select suite_count(suite_upper(suite_blanks(300000)))").get)
    print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), end="", flush=True)
os._exit(0)
"""


def run(program, *arguments):
    return subprocess.run(
        [sys.executable, "-c", program, *arguments], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def test_the_template_has_the_allocator_that_is_tested(root):
    def line(path):
        return re.search(r"(?m)^mimalloc = .*", (root / path).read_text())[0]

    assert line("udf-runtime/cli/template/Cargo.toml.in") == line("Cargo.toml")


def test_it_needs_none_of_the_thread_storage_that_a_process_reserves_at_its_start(dist):
    assert "STATIC_TLS" not in subprocess.check_output(["readelf", "--dynamic", library(dist)], text=True)


def test_many_libraries_load_on_threads_that_then_end(dist, tmp_path):
    copies = []
    for number in range(8):
        (tmp_path / str(number)).mkdir()
        copies.append(shutil.copy(library(dist), tmp_path / str(number)))
    assert run(LOADS, *copies) == "A" * 8


def test_a_child_allocates_though_other_threads_did_as_it_forked(dist):
    assert run(FORKS, library(dist)) == "1" * 30
