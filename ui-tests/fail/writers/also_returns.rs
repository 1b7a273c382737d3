use udf_runtime::prelude::*;

#[udf]
fn shout(text: &str, out: &mut StrWriter) -> i64 {
    out.push_str(text);
    1
}

fn main() {}
