//! Users' own engines, and scripts that travel in a library.

use std::path::Path;
use std::process::Command;

use udf_runtime::{Registry, Result};
use udf_scripts::{Engine, RegisterScript, Script};

use crate::{assert_has, call, failure, refusal, texts};

udf_scripts::embed!("fixtures/embedded.py");
udf_scripts::embed!("fixtures/embedded.py", namespace = "other", using = "jython");

struct Words(Vec<String>);

impl Engine for Words {
    fn name(&self) -> &str {
        "own"
    }

    fn command(&self, _: &Path) -> Result<Command> {
        let mut command = Command::new(&self.0[0]);
        command.args(&self.0[1..]);
        Ok(command)
    }
}

fn engine(words: &[&str]) -> Words {
    Words(words.iter().map(|word| word.to_string()).collect())
}

#[test]
fn embedded_scripts_are_linked_in() {
    let registry = Registry::linked().unwrap();
    assert_eq!(
        [call(&registry, "scripts.shout", &[texts(["a"])]), call(&registry, "other.shout", &[texts(["b"])])],
        ["'A'", "'B'"]
    );
}

#[test]
fn the_javascript_engine_runs_through_the_trait() {
    let node = || engine(&["node", "../../examples/javascript-engine/worker.js"]);
    let mut registry = Registry::new();
    registry
        .register_script(Script::file("../../examples/javascript-engine/sample.js").unwrap().with_engine(node()))
        .unwrap();
    assert_eq!(call(&registry, "slug", &[texts([Some("Hello, Wörld!"), None])]), "'hello-wörld' NULL");
    let documents = [texts([r#"{"a":1,"b":2}"#, "{"])];
    assert_eq!(call(&registry, "try_json_keys", &documents), "{'a', 'b'} NULL");
    assert_has(failure(&registry, "json_keys", &documents), &["json_keys('{') failed", "sample.js:4: SyntaxError"]);

    let source = "const seen = []; exports.f = (x) => (seen.push(x), { n: seen.length, seen });
        exports.f.outputSchema = 'seen:{(chararray)},n:long';";
    registry.register_script(Script::inline("s.js", source).with_engine(node())).unwrap();
    assert_eq!(call(&registry, "f", &[texts(["a", "b"])]), "({'a'}, 1) ({'a', 'b'}, 2)");
}

#[test]
fn a_command_that_is_no_worker_is_refused() {
    let run = |words: &[&str]| refusal(Script::inline("s", "").with_engine(engine(words)));
    let sending = |bytes: &str| run(&["sh", "-c", &format!("printf '{bytes}' >&4; cat <&3 >/dev/null")]);
    let greeting = |version: u8| format!(r"\22\0\0\0[\2\0\0\0s\3\0\0\0udfi\{version}\0\0\0");
    assert_has(
        run(&["no-such-program"]),
        &["the own worker for s cannot start: there is no program `no-such-program`"],
    );
    assert_has(run(&["false"]), &["`false` exited with status 1"]);
    assert_has(sending("junk"), &["past the limit"]);
    assert_has(sending(r"\1\0\0\0N"), &["does not speak the worker protocol"]);
    assert_has(sending(&greeting(2)), &["version 2", "version 1"]);
    assert_has(
        sending(&format!(r"{}\5\0\0\0[\377\377\377\377", greeting(1))),
        &["malformed reply: it ends in the middle"],
    );
    assert_has(Script::inline("s", "").using("lua").unwrap_err(), &["no script engine `lua`", "UDF_ENGINE_LUA"]);
    assert_has(refusal(Script::inline("s", "")), &["its engine must be named"]);
}
