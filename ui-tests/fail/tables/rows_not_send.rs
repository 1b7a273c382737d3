use udf_runtime::prelude::*;

#[udf(table)]
fn repeated(x: i64) -> impl Iterator<Item = i64> {
    let shared = std::rc::Rc::new(x);
    (0..3).map(move |_| *shared)
}

fn main() {}
