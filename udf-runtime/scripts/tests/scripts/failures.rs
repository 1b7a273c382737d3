//! Scripts that fail, print, exit or hang, and workers that must not be left behind.

use std::collections::HashSet;
use std::process::{Command, Stdio};
use std::time::Duration;

use udf_runtime::host::interrupt;
use udf_runtime::{ErrorKind, Registry, RowBuffer, Type, Value};
use udf_scripts::{RegisterScript, Script};

use crate::{Shared, assert_has, call, each_language, failure, inline, longs, names, refusal, texts};

fn signal(signal: &str, pid: &str) -> bool {
    let mut kill = Command::new("sh");
    kill.args(["-c", r#"kill -s "$0" "$1""#, signal, pid]).stderr(Stdio::null()).status().unwrap().success()
}

#[test]
fn an_exception_shows_the_file_the_line_and_the_row() {
    for script in each_language() {
        let path = Shared::path(script.extension);
        let line =
            std::fs::read_to_string(&path).unwrap().lines().position(|line| line.contains("fails here")).unwrap();
        let rows = [texts([Some("4"), None, Some("x"), Some("6")])];
        let error = failure(&script.registry, "parse", &rows);
        assert_has(&error, &[&format!("shared.parse('x') failed: {}:{}: ", path.display(), line + 1)]);
        assert_eq!((error.kind(), error.row()), (ErrorKind::Row, Some(2)));
        assert_eq!(call(&script.registry, "try_parse", &rows), "4 NULL NULL 6");

        let by_row = script.registry.resolve("try_parse", &[Type::CharArray.into()]).unwrap().scalar().unwrap();
        assert_eq!(by_row.call_row(&["x".into()], &mut RowBuffer::default()).unwrap(), Value::Null);
    }
}

#[test]
fn a_syntax_error_shows_the_file_and_the_line() {
    assert_has(refusal(Script::inline("bad.py", "x = 1\n\ndef f(:\n")), &["bad.py:3: SyntaxError"]);
    assert_has(refusal(Script::inline("bad.rb", "x = 1\n\ndef f(1)\nend")), &["bad.rb:3: SyntaxError"]);
    assert_has(refusal(Script::inline("bad.groovy", "x = 1\n\ndef y = = 2\n")), &["bad.groovy:3: "]);
    assert_has(refusal(Script::inline("bad.rb", "\nraise 'no'")), &["bad.rb:2: RuntimeError: no"]);
    assert_has(refusal(Script::inline("empty.py", "")), &["empty.py exposes no function"]);
    assert_has(Script::file("absent.py").unwrap_err(), &["cannot read the script absent.py"]);
}

#[test]
fn a_malformed_schema_spoils_only_its_own_function() {
    for script in each_language() {
        let parts = ["fixtures/shared.", "the output schema is malformed at character 10", "t:(a:int b:int)"];
        assert_eq!(script.warnings.len(), 1);
        assert_has(&script.warnings[0], &parts);
        assert_has(failure(&script.registry, "try_malformed", &[longs([1])]), &parts);
    }
}

#[test]
fn printing_and_reading_disturb_nothing() {
    for script in each_language() {
        assert_eq!(call(&script.registry, "noisy", &[longs([1, 2])]), "1 2");
    }
}

#[test]
fn a_worker_that_exits_fails_one_call() {
    for script in each_language() {
        let error = failure(&script.registry, "try_misbehave", &[texts(["exit"])]);
        assert_has(error, &["worker for tests/scripts/fixtures/shared.", "exited with status 3"]);
        assert_eq!(call(&script.registry, "misbehave", &[texts(["no"])]), "1");
    }
}

#[test]
fn a_worker_that_hangs_or_is_killed_fails_one_call() {
    for extension in ["py", "rb"] {
        let mut registry = Registry::new();
        registry
            .register_script(Script::file(Shared::path(extension)).unwrap().with_timeout(Duration::from_secs(2)))
            .unwrap();
        let hung = call(&registry, "pid", &[]);
        assert_has(
            failure(&registry, "try_misbehave", &[texts(["hang"])]),
            &["no answer in 2.0 s", "UDF_SCRIPT_TIMEOUT"],
        );
        assert!(!signal("0", &hung));

        // Whether it dies before the call or during it, the call after that works.
        assert!(signal("KILL", &call(&registry, "pid", &[])));
        if let Err(error) = registry.call("pid", &[]) {
            assert_has(error, &["killed by signal 9"]);
        }
        assert_eq!(call(&registry, "misbehave", &[texts(["no"])]), "1");
    }
    let suicide = inline("s.py", "import os\ndef die(): os.kill(os.getpid(), 9)");
    assert_has(failure(&suicide, "die", &[]), &["the python worker for s.py was killed by signal 9"]);
}

#[test]
fn a_worker_is_missed_even_if_its_child_holds_the_pipes() {
    let registry = inline("s.py", "import os, time\ndef leave():\n if os.fork(): os._exit(4)\n time.sleep(600)");
    assert_has(failure(&registry, "leave", &[]), &["exited with status 4"]);
}

#[test]
fn a_fork_that_returns_from_the_function_does_not_answer() {
    let python = "import os\ndef f(x: int) -> int:\n if not os.fork(): return -1\n os.wait()\n return x";
    let ruby = "F = PigUdf.evalfunc('long') { |x| fork ? Process.wait && x : -1 }";
    for registry in [inline("s.py", python), inline("s.rb", ruby)] {
        assert_eq!([1, 2].map(|n| call(&registry, "f", &[longs([n])])), ["1", "2"]);
    }
}

#[test]
fn an_interrupt_stops_a_batch_even_under_try() {
    let source =
        "import time\ndef wait(x: int) -> int:\n time.sleep(x)\n return x\ndef endless(x):\n while True: yield x";
    let registry = inline("s.py", source);
    for name in ["try_wait", "endless"] {
        let error = interrupt::watching(&|| true, || failure(&registry, name, &[longs([600])]));
        assert_has(error, &["the python worker for s.py was interrupted"]);
        assert_eq!(call(&registry, "wait", &[longs([0])]), "0");
    }
}

#[test]
fn interpreters_are_reused_kept_apart_and_ended() {
    let cycles = |thread: i64| {
        let cycle = |round: i64| {
            let n = thread * 10 + round;
            let source =
                format!("import os\nN = {n}\ndef f(x: int) -> int: return x + N\ndef pid() -> int: return os.getpid()");
            let registry = inline("a.py", source);
            let pid = call(&registry, "pid", &[]);
            let elsewhere = std::thread::scope(|scope| scope.spawn(|| call(&registry, "f", &[longs([100])])).join());
            assert_eq!(elsewhere.unwrap(), (100 + n).to_string());
            assert_eq!(call(&registry, "pid", &[]), pid, "one caller at a time needs one worker");
            pid
        };
        (0..10).map(cycle).collect::<Vec<_>>()
    };
    let pids: HashSet<String> = std::thread::scope(|scope| {
        [0, 1, 2, 3, 4]
            .map(|thread| scope.spawn(move || cycles(thread)))
            .into_iter()
            .flat_map(|thread| thread.join().unwrap())
            .collect()
    });
    assert_eq!(pids.len(), 50);
    assert!(!pids.iter().any(|pid| signal("0", pid)));

    let mut both = inline("a.py", "N = 1\ndef f() -> int: return N");
    both.register_script(Script::inline("b.py", "N = 2\ndef f() -> int: return N")).unwrap();
    assert_eq!([call(&both, "a.f", &[]), call(&both, "b_f", &[])], ["1", "2"]);
    let clash = both.register_script(Script::inline("a.py", "def e(): pass\ndef f(): pass")).unwrap_err();
    assert_has(clash, &["a.f() is defined twice"]);
    assert_eq!(names(&both), ["f", "f"]);
}

#[test]
fn threads_that_call_at_once_each_get_a_worker() {
    let folder = tempfile::tempdir().unwrap();
    let registry = inline(
        "meet.py",
        "import os, time
def meet(folder: str) -> int:
    open(f'{folder}/{os.getpid()}', 'w').close()
    for _ in range(3000):
        time.sleep(0.01 * (len(os.listdir(folder)) < 2))
    return len(os.listdir(folder))",
    );
    let meet = || call(&registry, "meet", &[texts([folder.path().to_str()])]);
    assert_eq!(
        std::thread::scope(|scope| [scope.spawn(meet), scope.spawn(meet)].map(|thread| thread.join().unwrap())),
        ["2", "2"]
    );
}
