use udf_runtime::prelude::*;

#[derive(Record)]
struct Word {
    text: String,
    length: u128,
}

#[udf]
fn measured(text: &str) -> Word {
    Word { text: text.to_owned(), length: text.len() as u128 }
}

fn main() {}
