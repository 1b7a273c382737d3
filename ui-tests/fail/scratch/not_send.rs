use udf_runtime::Scratch;
use udf_runtime::prelude::*;

#[udf]
fn same(x: i64, _kept: &mut Scratch<std::rc::Rc<i64>>) -> i64 {
    x
}

fn main() {}
