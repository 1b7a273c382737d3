use udf_runtime::prelude::*;

#[udf]
fn shout(out: &mut StrWriter, text: &str) {
    out.push_str(text);
}

fn main() {}
