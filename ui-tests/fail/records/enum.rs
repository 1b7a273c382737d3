use udf_runtime::prelude::*;

#[derive(Record)]
enum Colour {
    Red,
}

fn main() {}
