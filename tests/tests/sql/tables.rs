use udf_runtime::prelude::*;

use crate::{answer, assert_fails};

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
    assert_eq!(answer("select word from words('a b')").await, "'a' | 'b'");
    assert_eq!(answer("select count(*), max(squared) from squares(20000)").await, "20000 399960001");
    assert_eq!(answer("select squared, n from squares(9223372036854775807) limit 3").await, "0 0 | 1 1 | 4 2");
    assert_eq!(answer("select count(*) from words(null)").await, "0");
    assert_fails("select * from words(1)", &["fits no overload"]).await;
}

#[tokio::test]
async fn its_bag_form_is_unnested_beside_a_column() {
    let sql = "select i, unnest(words(s)) from (values (1, 'a b'), (2, ''), (3, null), (4, 'c')) as t(i, s)";
    assert_eq!(answer(sql).await, "1 'a' | 1 'b' | 4 'c'");
}
