use udf_runtime::prelude::*;

// The macro cannot see through an alias, so only the borrow checker stands in the way.
type Forever = &'static str;

#[udf]
fn keep(text: Forever) -> i64 {
    std::thread::spawn(move || text.len());
    0
}

fn main() {}
