use udf_runtime::prelude::*;

#[derive(Record)]
struct Point {
    #[record(name = "X")]
    x: f64,
}

fn main() {}
