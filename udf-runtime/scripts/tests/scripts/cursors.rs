//! Table functions that are open at the same time.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;

use udf_runtime::{Registry, Result, TableRows, Type, Value};
use udf_scripts::{Engine, RegisterScript, Script};

use crate::{assert_has, call, inline, longs};

const SOURCE: &str = r#"
    import os
    STATE = {}

    @outputSchema("n:long,pid:long")
    def count(start):
        STATE["n"] = start
        while STATE["n"] >= 0:
            yield STATE["n"], os.getpid()
            STATE["n"] += 1
        os._exit(3)

    def spoil(n: int) -> int:
        STATE["n"] = n
        return n
"#;

fn open(registry: &Registry, start: i64) -> TableRows {
    let count = registry.resolve("count", &[Type::Long.into()]).unwrap().table().unwrap();
    count.open(&[longs([start]).into()], 1).unwrap()
}

/// The next number, and the worker that gave it.
fn next(rows: &mut TableRows) -> (i128, i128) {
    let columns = rows.next_chunk(1).unwrap().unwrap().columns().unwrap();
    let [n, pid] = [0, 1].map(|column| Value::from_array(&columns[column]).unwrap()[0].as_integer().unwrap());
    (n, pid)
}

/// Reads twelve cursors in turn, and gives their workers.
fn workers_of_twelve(registry: &Registry) -> HashSet<i128> {
    let mut cursors: Vec<TableRows> = (0..12).map(|cursor| open(registry, cursor * 100)).collect();
    let mut workers = HashSet::new();
    for round in 0..3 {
        for (cursor, rows) in (0..).zip(&mut cursors) {
            let (n, worker) = next(rows);
            assert_eq!(n, cursor * 100 + round);
            workers.insert(worker);
        }
    }
    workers
}

#[test]
fn a_threads_cursors_share_one_worker_but_not_their_globals() {
    let registry = inline("s.py", SOURCE);
    let mut outer = open(&registry, 7);
    assert_eq!(next(&mut outer).0, 7);
    assert_eq!(workers_of_twelve(&registry).len(), 1);
    assert_eq!(call(&registry, "spoil", &[longs([0])]), "0");
    assert_eq!(next(&mut outer).0, 8);
}

#[test]
fn threads_take_turns_at_a_shared_worker() {
    let registry = inline("s.py", SOURCE);
    let cursors = [0, 1000, 2000].map(|start| (i128::from(start), open(&registry, start)));
    std::thread::scope(|scope| {
        for (start, mut rows) in cursors {
            scope.spawn(move || (start..start + 200).for_each(|n| assert_eq!(next(&mut rows).0, n)));
        }
    });
}

#[test]
fn a_worker_that_ends_fails_each_of_its_cursors() {
    let registry = inline("s.py", SOURCE);
    let (mut bystander, mut fatal) = (open(&registry, 0), open(&registry, -1));
    assert_has(fatal.next_chunk(1).unwrap_err(), &["exited with status 3"]);
    assert_has(bystander.next_chunk(1).unwrap_err(), &["has ended"]);
    assert_eq!(next(&mut open(&registry, 5)).0, 5);
}

#[test]
fn a_top_level_that_runs_only_once_still_serves_several_cursors() {
    let source = "import multiprocessing
multiprocessing.set_start_method('fork')
@outputSchema('n:long,pid:long')
def count(start): yield from ((n, 0) for n in range(start, start + 9))";
    assert_eq!(workers_of_twelve(&inline("s.py", source)).len(), 1);
}

/// A worker as docs/reference/engines.md describes it, which holds one cursor at a time.
struct OneCursor;

impl Engine for OneCursor {
    fn name(&self) -> &str {
        "one"
    }

    fn command(&self, _: &Path) -> Result<Command> {
        let mut command = Command::new("python3");
        command.args(["-B", "tests/scripts/fixtures/one_cursor.py"]).env("PYTHONPATH", "workers/python");
        Ok(command)
    }
}

#[test]
fn workers_that_hold_one_cursor_each_do_not_all_stay() {
    let mut registry = Registry::new();
    registry.register_script(Script::inline("s", "").with_engine(OneCursor)).unwrap();
    let workers = workers_of_twelve(&registry);
    let alive = workers.iter().filter(|pid| Path::new(&format!("/proc/{pid}")).exists());
    assert_eq!((workers.len(), alive.count()), (12, 2));
}
