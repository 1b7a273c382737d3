use udf_runtime::prelude::*;

#[derive(Record)]
struct Word {
    text: String,
    length: usize,
}

#[udf]
fn measured(text: &str) -> Word {
    Word { text: text.to_owned(), length: text.len() }
}

fn main() {}
