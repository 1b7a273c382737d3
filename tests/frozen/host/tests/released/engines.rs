//! DataFusion, and scripts.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use udf_datafusion::datafusion::prelude::SessionContext;
use udf_runtime::{Function, Registry, Result, Value};
use udf_scripts::{Engine, RegisterScript, Script};

use crate::{LINKED, array, longs, values};

async fn first_column(context: &SessionContext, sql: &str) -> Result<Vec<Value<'static>>> {
    Ok(context.sql(sql).await?.collect().await?.iter().flat_map(|batch| values(batch.column(0))).collect())
}

#[tokio::test]
async fn datafusion_runs_each_kind_under_each_name() -> Result<()> {
    let context = SessionContext::new();
    let registered: udf_datafusion::Registered = udf_datafusion::register(&context, &LINKED)?;
    assert!(registered.clone().shadowed().iter().all(|(name, _)| name != "author_plus"));
    let sql = "select plus(author.plus(author_plus(1, 2), 3), try_whole('4'))";
    assert_eq!(first_column(&context, sql).await?, longs([10]));
    let sql = "select at_least(number, 0) from author_lines('a' || chr(10) || 'b')";
    assert_eq!(first_column(&context, sql).await?, longs([2]));
    assert_eq!(first_column(&context, "select unnest(author.twice(4))").await?, longs([4, 4]));
    Ok(())
}

#[tokio::test]
async fn a_builtin_is_replaced_only_on_request() -> Result<()> {
    let mut registry = Registry::new();
    registry.register_script(Script::inline("mine.py", "def abs(x: int) -> int: return 7"))?;
    let context = SessionContext::new();
    let registered = udf_datafusion::register(&context, &registry)?;
    let [(name, function)]: &[(String, Function)] = registered.shadowed() else { panic!("one name clashes") };
    assert_eq!((name.as_str(), function.namespace()), ("abs", "mine"));
    assert_eq!(first_column(&context, "select abs(-1)").await?, longs([1]));
    udf_datafusion::register_replacing(&context, &registry, &["abs"])?;
    assert_eq!(first_column(&context, "select abs(-1)").await?, longs([7]));
    Ok(())
}

#[test]
fn scripts_register_from_files_and_text() -> Result<()> {
    let mut registry = Registry::new();
    let file = Script::file(Path::new(env!("CARGO_MANIFEST_DIR")).join("../author/src/shout.py"))?;
    registry.register_script(file.clone().using("jython")?.with_namespace("text").with_timeout(Duration::ZERO))?;
    assert!(format!("{file:?}").contains("shout.py"));
    assert_eq!(values(&registry.call("text.shout", &[array("chararray", ["a"])])?), ["a!".into()]);
    let faulty = Script::inline("faulty.py", "@outputSchema('a:lnog')\ndef f(x): return x");
    let registered: udf_scripts::Registered = registry.register_script(faulty)?;
    let warnings: &[String] = registered.warnings();
    assert_eq!(warnings.len(), 1);
    Ok(())
}

/// Speaks version 1 of the worker protocol, with one function that counts the rows of its batch.
const WORKER: &str = r#"
import struct

requests, replies = open(3, "rb"), open(4, "wb")
count = lambda tag, n: tag + struct.pack("<I", n)
text = lambda word: count(b"s", len(word)) + word
items = lambda *parts: count(b"[", len(parts)) + b"".join(parts)

def send(*parts):
    replies.write(count(b"", len(items(*parts))) + items(*parts))
    replies.flush()

send(text(b"udf"), count(b"i", 1))
while length := requests.read(4):
    request = requests.read(struct.unpack("<I", length)[0])
    if request.startswith(count(b"[", 5) + text(b"load")):
        entries = text(b"name") + text(b"rows") + text(b"output") + text(b"long")
        entries += text(b"parameters") + items(items(text(b"x"), text(b"long"), b"F"))
        send(text(b"ok"), items(count(b"M", 3) + entries))
    else:
        start = count(b"[", 6) + text(b"call") + count(b"i", 0) + text(b"long") + b"i"
        assert request.startswith(start)
        (rows,) = struct.unpack_from("<I", request, len(start))
        send(text(b"ok"), items(*[count(b"i", rows)] * rows))
"#;

struct Counting;

impl Engine for Counting {
    fn name(&self) -> &str {
        "counting"
    }

    fn command(&self, folder: &Path) -> Result<Command> {
        std::fs::write(folder.join("worker.py"), WORKER)?;
        let mut command = Command::new("python3");
        command.arg(folder.join("worker.py"));
        Ok(command)
    }
}

#[test]
fn a_worker_of_the_first_protocol_is_understood() -> Result<()> {
    let mut registry = Registry::new();
    registry.register_script(Script::inline("any.thing", "").with_engine(Counting))?;
    assert_eq!(values(&registry.call("rows", &[array("long", [5, 6, 7])])?), longs([3, 3, 3]));
    Ok(())
}
