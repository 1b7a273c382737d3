use udf_runtime::arrow::cast::cast;
use udf_runtime::arrow::schema::DataType;
use udf_runtime::{Input, text};

use crate::support::*;

/// Of every length up to 100, half of them ASCII. The others have letters whose case changes their length.
fn samples() -> impl Iterator<Item = String> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..2000).map(move |sample| {
        let letters: Vec<char> = if sample % 2 == 0 { "aZ@[`{ -\0\u{7f}" } else { "aZ -éèßΣİ😀" }.chars().collect();
        (0..sample / 20).map(|_| random.choice(&letters).unwrap()).collect()
    })
}

fn written(write: impl FnOnce(&mut StrWriter)) -> String {
    let mut out = StrWriter::default();
    out.push('é');
    write(&mut out);
    out.as_str().strip_prefix('é').unwrap().to_owned()
}

#[test]
fn each_function_agrees_with_the_standard_library() {
    for sample in samples() {
        assert_eq!(text::length(&sample), sample.chars().count());
        assert_eq!(written(|out| text::lowercase(&sample, out)), sample.to_lowercase());
        assert_eq!(written(|out| text::uppercase(&sample, out)), sample.to_uppercase());
        assert_eq!(written(|out| text::pad_start(&sample, 70, '0', out)), format!("{sample:0>70}"));
        assert_eq!(written(|out| text::pad_end(&sample, 9, '·', out)), format!("{sample:·<9}"));
        for (start, count) in [(0, 0), (0, 5), (3, 40), (7, usize::MAX), (usize::MAX, 2)] {
            assert_eq!(
                text::substring(&sample, start, count),
                sample.chars().skip(start).take(count).collect::<String>()
            );
        }
        for separator in [' ', '\0', 'é', '😀', '#'] {
            assert!(text::split(&sample, separator).eq(sample.split(separator)), "{sample:?} at {separator:?}");
        }
    }
}

#[udf]
fn middle_of(whole: &str) -> &str {
    text::substring(whole, 2, 13)
}

#[test]
fn a_part_is_borrowed_from_a_view_or_from_a_buffer() {
    let all: Vec<String> = samples().step_by(7).collect();
    let plain = array("chararray", all.iter().map(|sample| sample.as_str().into()).collect());
    let expected: Vec<Value> = all.iter().map(|sample| middle_of(sample).into()).collect();
    for (input, rows) in [(cast(&plain, &DataType::Utf8View).unwrap(), all.len()), (plain, all.len())] {
        for rows in [1, 20, rows] {
            assert_eq!(
                call_batch("middle_of", &[Input::Column(input.slice(0, rows))], rows).unwrap(),
                expected[..rows]
            );
        }
    }
}
