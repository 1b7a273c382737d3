use udf_runtime::prelude::*;

#[udf(batch = 10)]
fn same(x: &[&str], out: &mut StrWriter) {
    out.push_str(x[0])
}

fn main() {}
