use udf_runtime::prelude::*;

#[udf]
enum Colour {
    Red,
}

fn main() {}
