use udf_runtime::Scratch;
use udf_runtime::prelude::*;

struct Model;

#[udf]
fn same(x: i64, _model: &mut Scratch<Model>) -> i64 {
    x
}

fn main() {}
