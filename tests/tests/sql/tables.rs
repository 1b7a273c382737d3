use udf_runtime::prelude::*;

use crate::{assert_fails, rows, session, try_rows};

#[derive(Record)]
struct Square {
    n: i64,
    squared: i64,
}

#[udf(table)]
fn squares(end: i64) -> impl Iterator<Item = Square> {
    (0..end).map(|n| Square { n, squared: n * n })
}

#[tokio::test]
async fn a_table_function_streams_its_columns() {
    assert_eq!(rows("select word from words('a b')").await, "'a' | 'b'");
    assert_eq!(rows("select count(*), max(squared) from squares(20000)").await, "20000 399960001");
    assert_eq!(rows("select squared, n from squares(9223372036854775807) limit 3").await, "0 0 | 1 1 | 4 2");
    assert_eq!(rows("select count(*) from words(null)").await, "0");
    assert_fails("select * from words(1)", &["fits no overload"]).await;
}

#[tokio::test]
async fn its_bag_form_is_unnested_beside_a_column() {
    let sql = "select i, unnest(words(s)) from (values (1, 'a b'), (2, ''), (3, null), (4, 'c')) as t(i, s)";
    assert_eq!(rows(sql).await, "1 'a' | 1 'b' | 4 'c'");
}

#[tokio::test]
async fn two_scans_of_one_function_are_kept_apart() {
    let counts = "select (select count(*) from words('a b')) as a, (select count(*) from words('c d e')) as b";
    assert_eq!(rows(counts).await, "2 3");
    assert_eq!(rows(&counts.replace("'))", "') as w)")).await, "2 3");
    let members = "select 2 in (select n from squares(2)) as a, 2 in (select n from squares(3)) as b";
    assert_eq!(rows(members).await, "false true");
    let context = session();
    for (view, end) in [("two", 2), ("three", 3)] {
        try_rows(&context, &format!("create view {view} as select * from squares({end})")).await.unwrap();
    }
    let views = "select (select count(*) from two as v) as a, (select count(*) from three as v) as b";
    assert_eq!(try_rows(&context, views).await.unwrap(), "2 3");
}

#[tokio::test]
async fn a_table_function_answers_to_each_of_its_names_in_any_case() {
    for name in ["WORDS", "\"words\"", "tour.words", "Tour.Words", "TOUR_WORDS"] {
        assert_eq!(rows(&format!("select word from {name}('a b')")).await, "'a' | 'b'");
    }
    assert_eq!(rows("select \"words()\".word from words('a')").await, "'a'");
    assert_eq!(rows("select words.word from range(1), lateral words('a')").await, "'a'");
}

#[tokio::test]
async fn names_of_arguments_are_never_dropped() {
    for from in ["squares(stop => 3)", "range(1), lateral squares(stop => 3)"] {
        assert_fails(&format!("select * from {from}"), &["named arguments"]).await;
    }
}
