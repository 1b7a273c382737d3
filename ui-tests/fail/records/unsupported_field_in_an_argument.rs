use udf_runtime::prelude::*;

#[derive(Record)]
struct Word {
    text: String,
    length: u128,
}

#[udf]
fn is_whole(word: Word) -> bool {
    word.text.len() as u128 == word.length
}

fn main() {}
