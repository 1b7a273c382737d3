//! Functions that show when `new` runs, what an aggregate with a constant gives for no rows, and how JSON can grow.

use std::sync::atomic::{AtomicI64, Ordering};

use udf_runtime::prelude::*;

/// A file's text, then `#` and how many times any of these functions has read a file.
fn stamped_text(path: &str) -> Result<String> {
    static READS: AtomicI64 = AtomicI64::new(1);
    Ok(format!("{}#{}", std::fs::read_to_string(path)?, READS.fetch_add(1, Ordering::Relaxed)))
}

struct FileStamp(String);

#[udf(volatile)]
impl FileStamp {
    fn new(path: &str) -> Result<Self> {
        stamped_text(path).map(Self)
    }

    fn eval(&self, _row: i64) -> String {
        self.0.clone()
    }
}

struct GroupFileStamp(String);

#[udf(aggregate, volatile)]
impl GroupFileStamp {
    fn new(path: &str) -> Result<Self> {
        stamped_text(path).map(Self)
    }

    fn update(&self, has_rows: &mut bool, _row: i64) {
        *has_rows = true;
    }

    fn merge(&self, has_rows: &mut bool, other: &bool) {
        *has_rows |= other;
    }

    fn finish(&self, has_rows: &bool) -> Option<String> {
        has_rows.then(|| self.0.clone())
    }
}

struct FileStamps(String);

#[udf(table, volatile, output = "stamp:chararray")]
impl FileStamps {
    fn new(path: &str) -> Result<Self> {
        stamped_text(path).map(Self)
    }

    fn eval(&self, _row: i64) -> impl Iterator<Item = String> + use<> {
        std::iter::once(self.0.clone())
    }
}

struct NthLeast(usize);

/// The number that has this many before it in sorted order, if there is one.
#[udf(aggregate)]
impl NthLeast {
    fn new(place: i64) -> Result<Self> {
        Ok(Self(place.try_into()?))
    }

    fn update(&self, sorted: &mut Vec<i64>, n: i64) {
        sorted.insert(sorted.partition_point(|kept| *kept < n), n);
        sorted.truncate(self.0 + 1);
    }

    fn merge(&self, sorted: &mut Vec<i64>, other: &Vec<i64>) {
        other.iter().for_each(|n| self.update(sorted, *n));
    }

    fn finish(&self, sorted: &Vec<i64>) -> Option<i64> {
        sorted.get(self.0).copied()
    }
}

/// A bag of one text of this many control characters, each of which takes six bytes in JSON.
#[udf]
fn bells(count: i64) -> Result<Vec<String>> {
    Ok(vec!["\x07".repeat(count.try_into()?)])
}
