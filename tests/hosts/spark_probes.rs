//! A second library for test_spark.py, which looks at executors from the inside. Its name is a Java keyword.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use udf_runtime::prelude::*;

udf_runtime::export!();
udf_spark::export!(native);

static HELD: AtomicI64 = AtomicI64::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.fetch_add(layout.size() as i64, Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size() as i64, Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The bytes that this library holds in this process.
#[udf(volatile)]
fn held_bytes() -> i64 {
    HELD.load(Relaxed)
}

#[udf(volatile)]
fn process_id() -> i64 {
    std::process::id().into()
}

/// Not what the conformance library means by it.
#[udf]
fn add(a: i64, b: i64) -> String {
    format!("{a} and {b}")
}

#[udf(namespace = "left", name = "side")]
fn left() -> i64 {
    -1
}

#[udf(namespace = "right", name = "side")]
fn right() -> i64 {
    1
}

/// Spark has an `array_max`.
#[udf(namespace = "array", name = "max")]
fn as_a_builtin() -> i64 {
    -1
}

#[udf(namespace = "suite", name = "lambda_")]
fn as_in_the_conformance_library() -> i64 {
    -1
}

#[udf(output = same_as(value))]
fn same(value: Any) -> Any {
    value
}

struct Fickle(Type);

/// Text on the driver, but a number on an executor.
#[udf]
impl Fickle {
    fn new() -> Result<Self> {
        let is_executor = std::fs::read_to_string("/proc/self/cmdline")?.contains("ExecutorBackend");
        Ok(Self(if is_executor { Type::Long } else { Type::CharArray }))
    }

    fn output(&self) -> Type {
        self.0.clone()
    }

    fn eval(&self, n: i64) -> Value<'static> {
        n.into()
    }
}

struct Kept;

/// How many texts there are, all of which it keeps. It fails at `bad`.
#[udf(aggregate)]
impl Kept {
    fn update(all: &mut Vec<String>, text: &str) -> Result<()> {
        all.push(text.to_owned());
        if text == "bad" { Err("a bad text".into()) } else { Ok(()) }
    }

    fn merge(all: &mut Vec<String>, other: &Vec<String>) {
        all.extend_from_slice(other);
    }

    fn finish(all: &Vec<String>) -> i64 {
        all.len() as i64
    }
}

struct StallingSum(String);

/// A sum. The first process to meet 50,000 writes its id to a file, and waits to be killed.
#[udf(aggregate)]
impl StallingSum {
    fn new(file: &str) -> Self {
        Self(file.to_owned())
    }

    fn update(&self, sum: &mut i64, n: i64) -> Result<()> {
        if n == 50_000 && !std::fs::exists(&self.0)? {
            std::fs::write(&self.0, format!("{}\n", std::process::id()))?;
            std::thread::sleep(std::time::Duration::from_secs(120));
            return Err("nothing killed this executor".into());
        }
        *sum += n;
        Ok(())
    }

    fn merge(sum: &mut i64, other: &i64) {
        *sum += other;
    }

    fn finish(sum: &i64) -> i64 {
        *sum
    }
}
