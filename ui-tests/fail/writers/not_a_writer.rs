use udf_runtime::prelude::*;

#[udf]
fn shout(text: &str, out: &mut String) {
    out.push_str(text);
}

fn main() {}
