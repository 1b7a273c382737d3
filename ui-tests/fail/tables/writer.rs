use udf_runtime::prelude::*;

#[udf(table)]
fn words(text: &str, out: &mut StrWriter) {
    out.push_str(text);
}

fn main() {}
