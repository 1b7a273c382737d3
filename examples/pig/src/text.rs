use udf_runtime::prelude::*;

/// Joins two or more texts, or two or more byte strings. It is null if any of them is.
#[udf(
    overload(chararray, chararray, chararray...) => StringConcat,
    overload(bytearray, bytearray, bytearray...) => ByteConcat,
)]
struct Concat;

struct StringConcat;

#[udf(unlisted)]
impl StringConcat {
    fn eval(a: &str, b: &str, more: Rest<&str>, out: &mut StrWriter) {
        out.push_str(a);
        out.push_str(b);
        more.iter().for_each(|text| out.push_str(text));
    }
}

struct ByteConcat;

#[udf(unlisted)]
impl ByteConcat {
    fn eval(a: &[u8], b: &[u8], more: Rest<&[u8]>, out: &mut BytesWriter) {
        out.extend_from_slice(a);
        out.extend_from_slice(b);
        more.iter().for_each(|bytes| out.extend_from_slice(bytes));
    }
}

/// The characters from `start` up to, but not including, `stop`, counted from zero.
///
/// A `stop` past the end means the end. It is null if `start` is negative or past `stop` or the end.
#[udf]
fn substring(text: &str, start: i32, stop: i32) -> Option<&str> {
    let (start, stop) = (usize::try_from(start).ok()?, usize::try_from(stop).ok()?);
    let rest = &text[byte_offset(text, start)?..];
    Some(&rest[..byte_offset(rest, stop.checked_sub(start)?).unwrap_or(rest.len())])
}

fn byte_offset(text: &str, characters: usize) -> Option<usize> {
    text.char_indices().map(|(offset, _)| offset).chain([text.len()]).nth(characters)
}

struct Tokenize {
    separators: Vec<char>,
}

/// A bag of the words of a text. They end at a space or any of `",()*`, or at any character of a second argument.
#[udf(output = "tokens:{(token:chararray)}")]
impl Tokenize {
    fn new(separators: Option<&str>) -> Self {
        Self { separators: separators.unwrap_or(" \",()*").chars().collect() }
    }

    fn eval<'a>(&self, text: &'a str, out: &mut BagWriter<&'a str>) {
        out.extend(text.split(self.separators.as_slice()).filter(|token| !token.is_empty()));
    }
}
