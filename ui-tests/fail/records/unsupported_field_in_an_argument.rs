use udf_runtime::prelude::*;

#[derive(Record)]
struct Word {
    text: String,
    length: usize,
}

#[udf]
fn is_whole(word: Word) -> bool {
    word.text.len() == word.length
}

fn main() {}
