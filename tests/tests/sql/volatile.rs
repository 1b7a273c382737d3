use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use udf_runtime::prelude::*;

use crate::{rows, session, try_rows};

/// What each `new` below reads, as an author's might read a file.
static OUTSIDE: AtomicI64 = AtomicI64::new(0);

struct Seen(i64);

#[udf(volatile)]
impl Seen {
    fn new(_source: &str) -> Self {
        Self(OUTSIDE.load(Ordering::Relaxed))
    }

    fn eval(&self, _row: i64) -> i64 {
        self.0
    }
}

struct SeenByGroup(i64);

#[udf(aggregate, volatile)]
impl SeenByGroup {
    fn new(source: &str) -> Self {
        Self(Seen::new(source).0)
    }

    fn update(rows: &mut i64, _row: i64) {
        *rows += 1;
    }

    fn merge(rows: &mut i64, other: &i64) {
        *rows += other;
    }

    fn finish(&self, _rows: &i64) -> i64 {
        self.0
    }
}

struct SeenRows(i64);

#[udf(table, volatile, output = "n:long")]
impl SeenRows {
    fn new(source: &str) -> Self {
        Self(Seen::new(source).0)
    }

    fn eval(&self, count: u8) -> Vec<i64> {
        vec![self.0; count.into()]
    }
}

const CORRELATED: &str =
    "select (select seen_by_group(b.value, 'a') from range(0) as b where b.value = a.value) from range(1) as a";

#[tokio::test]
async fn new_runs_again_for_each_query() {
    let queries = [
        "select seen(value, 'a') from range(1)",
        "select (select max(seen(value, 'a')) from range(1))",
        "select seen_by_group(value, 'a') from range(1)",
        "select seen_by_group(value, 'a') over () from range(1)",
        CORRELATED,
        "select * from seen_rows(1, 'a')",
        "select unnest(seen_rows(1, 'a'))",
    ];
    for query in queries {
        let context = session();
        try_rows(&context, &format!("create view v as {query}")).await.unwrap();
        let mut again = vec![query, "select * from v"];
        match try_rows(&context, &format!("prepare p as {query}")).await {
            Ok(_) => again.push("execute p"),
            Err(error) => assert!(query == CORRELATED && error.to_string().contains("is volatile"), "{error}"),
        }
        let frame = context.sql(query).await.unwrap();
        for sql in again.repeat(2) {
            let now = OUTSIDE.fetch_add(1, Ordering::Relaxed) + 1;
            assert_eq!(try_rows(&context, sql).await.unwrap(), now.to_string(), "{sql} of {query}");
            let batches = frame.clone().collect().await.unwrap();
            assert_eq!(Value::from_array(batches[0].column(0)).unwrap(), [Value::Long(now)], "{query}");
        }
    }
}

#[udf(table, volatile, output = "n:long")]
fn next_number() -> Vec<i64> {
    static NEXT: AtomicI64 = AtomicI64::new(0);
    vec![NEXT.fetch_add(1, Ordering::Relaxed)]
}

#[tokio::test]
async fn each_scan_of_a_table_function_runs() {
    let grouped = "select n from next_number() group by n";
    for branch in [grouped.to_owned(), format!("select ({grouped}) as n")] {
        assert_eq!(rows(&format!("select count(distinct n) from ({branch} union all {branch})")).await, "2");
    }
}

struct Meeting;

/// Its `new` returns only once another is running too.
#[udf]
impl Meeting {
    fn new(_name: &str) -> Result<Self> {
        static ARRIVED: (Mutex<u32>, Condvar) = (Mutex::new(0), Condvar::new());
        let mut count = ARRIVED.0.lock().unwrap();
        *count += 1;
        ARRIVED.1.notify_all();
        let (_count, wait) = ARRIVED.1.wait_timeout_while(count, Duration::from_secs(120), |count| *count < 2).unwrap();
        if wait.timed_out() { Err("the other `new` never ran".into()) } else { Ok(Self) }
    }

    fn eval(&self, n: i64) -> i64 {
        n
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn one_call_of_new_does_not_hold_up_another() {
    let context = session();
    let query = |sql: &'static str| {
        let context = context.clone();
        tokio::spawn(async move { try_rows(&context, sql).await.unwrap() })
    };
    let (first, second) = (query("select meeting(1, 'a')"), query("select meeting(2, 'b')"));
    assert_eq!((first.await.unwrap(), second.await.unwrap()), ("1".to_owned(), "2".to_owned()));
}
