//! Pig's words and Spark's JSON are refused or answered, and a call that a task can plan is one that analysis accepts.

#![no_main]

use udf_guided::requests::{PIG, SPARK, requests};
use udf_guided::target;

target!(seeds, check);

fn seeds() -> Vec<Vec<u8>> {
    let questions = [r#"{"list":"f"}"#, r#"{"find":"try_add"}"#, r#"{"qualified":{}}"#, "table f_add 0 0"];
    requests().into_iter().map(|(_, request)| request).chain(questions.map(String::from)).map(Vec::from).collect()
}

fn check(input: &[u8]) -> Option<()> {
    let text = str::from_utf8(input).ok()?;
    let (host, question) =
        if text.starts_with('{') { (&SPARK, format!(r#"{{"plan":{text}}}"#)) } else { (&PIG, format!("plan {text}")) };
    let answer = (host.describe)(&question);
    if (host.plan)(text).is_ok() {
        assert!(!answer.unwrap().is_empty());
        return Some(());
    }
    (host.describe)(text).ok().map(drop)
}
