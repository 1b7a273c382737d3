use udf_runtime::prelude::*;

// These two types may each have a `FromArg`, of different column types.
fn disguise<'a>(view: Map<'a, for<'b> fn(&'b u8)>) -> Map<'a, fn(&'static u8)> {
    view
}

fn main() {}
