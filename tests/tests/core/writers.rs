//! Writers that are cleared or replaced.

use udf_runtime::Groups;

use crate::support::*;

#[udf]
fn after_last_comma(text: &str, out: &mut StrWriter) {
    text.chars().for_each(|c| if c == ',' { out.clear() } else { out.push(c) });
}

#[udf]
fn after_last_comma_anew(text: &str, out: &mut StrWriter) {
    text.chars().for_each(|c| if c == ',' { *out = StrWriter::default() } else { out.push(c) });
}

#[udf]
fn bytes_after_last_comma(text: &str, out: &mut BytesWriter) {
    text.bytes().for_each(|byte| if byte == b',' { out.clear() } else { out.push(byte) });
}

#[udf]
fn digits_after_last_comma(text: &str, out: &mut BagWriter<String>) {
    text.chars().for_each(|c| if c == ',' { out.clear() } else { out.push(c.into()) });
}

#[udf]
fn digits_after_last_comma_anew(text: &str, out: &mut BagWriter<String>) {
    text.chars().for_each(|c| if c == ',' { drop(std::mem::take(out)) } else { out.push(c.into()) });
}

#[test]
fn only_the_row_at_hand_is_taken_back() {
    let input = [column("chararray", values!["1", NULL, "2,34", "5"])];
    for name in ["after_last_comma", "after_last_comma_anew"] {
        assert_eq!(call(name, &input), values!["1", NULL, "34", "5"]);
    }
    assert_eq!(call("bytes_after_last_comma", &input), values![&b"1"[..], NULL, &b"34"[..], &b"5"[..]]);
    for name in ["digits_after_last_comma", "digits_after_last_comma_anew"] {
        let bags = [Value::Bag(values!["1"]), NULL, Value::Bag(values!["3", "4"]), Value::Bag(values!["5"])];
        assert_eq!(call(name, &input), bags);
    }
}

struct SpelledSum;

#[udf(aggregate)]
impl SpelledSum {
    fn update(sum: &mut i64, n: i64) {
        *sum += n;
    }

    fn merge(sum: &mut i64, other: &i64) {
        *sum += other;
    }

    fn finish(sum: &i64, out: &mut StrWriter) {
        *out = StrWriter::default();
        out.push_str(&sum.to_string());
    }
}

#[test]
fn an_aggregate_may_replace_its_writer() {
    let input = [column("long", values![1, 2, 3])];
    let mut states = resolve("spelled_sum", &input).unwrap().aggregate().unwrap().states(2).unwrap();
    states.update(&input, 3, Groups::Each(&[0, 1, 1]), None).unwrap();
    assert_eq!(read(&states.finish(Groups::Range(0..2)).unwrap()), values!["1", "5"]);
}
