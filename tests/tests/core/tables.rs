use udf_runtime::Input;

use crate::support::*;

fn chunks(name: &str, inputs: &[Input], most: usize) -> Vec<Vec<(usize, Value<'static>)>> {
    let mut stream = resolve(name, inputs).unwrap().table().unwrap().open(inputs, rows(inputs)).unwrap();
    let chunks = std::iter::from_fn(|| stream.next_chunk(most).unwrap());
    chunks.map(|chunk| chunk.source_rows.into_iter().zip(read(&chunk.values)).collect()).collect()
}

#[test]
fn rows_come_beside_their_source_row_or_as_a_bag() {
    let input = [column("chararray", values!["a b", "", NULL, "c"])];
    assert_eq!(chunks("words", &input, 100).concat(), [(0, "a".into()), (0, "b".into()), (3, "c".into())]);
    assert_eq!(
        call("words", &input),
        [Value::Bag(values!["a", "b"]), Value::Bag(vec![]), NULL, Value::Bag(values!["c"])]
    );
}

#[derive(Record)]
struct Step {
    n: i64,
    is_even: bool,
}

#[udf(table)]
fn steps(end: i64) -> Result<impl Iterator<Item = Step>, &'static str> {
    if end < 0 { Err("it is negative") } else { Ok((0..end).map(|n| Step { n, is_even: n % 2 == 0 })) }
}

#[test]
fn one_input_yields_many_rows_in_bounded_chunks() {
    let all = chunks("steps", &[constant(5000)], 2048);
    assert_eq!(all.iter().map(Vec::len).collect::<Vec<_>>(), [2048, 2048, 904]);
    assert_eq!(all[2][903], (0, Value::Tuple(values![4999, false])));
}

#[test]
fn an_endless_function_is_only_run_as_far_as_it_is_read() {
    let (input, names) = ([constant(i64::MAX)], ["n", "is_even"]);
    let table = resolve("steps", &input).unwrap().table().unwrap();
    assert!(table.columns().iter().map(|column| column.name()).eq(names));
    let first = table.open(&input, 1).unwrap().next_chunk(2).unwrap().unwrap();
    assert_eq!(first.columns().unwrap().iter().map(read).collect::<Vec<_>>(), [values![0, 1], values![true, false]]);
}

#[test]
fn an_error_names_the_source_row() {
    assert_says(refusal("steps", &[column("long", values![1, -4])]), &["steps(-4) failed: it is negative"]);
}
