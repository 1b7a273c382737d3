use udf_runtime::prelude::*;

// These two types may each have a `FromArg`, of different column types.
fn disguise<'a>(view: Bag<'a, for<'b> fn(&'b u8)>) -> Bag<'a, fn(&'static u8)> {
    view
}

fn main() {}
