use crate::{session, try_rows};

/// The rows for each value of `$1`, with ` / ` between.
async fn executed(prepare: &str, values: &[&str]) -> String {
    let (context, mut results) = (session(), Vec::new());
    try_rows(&context, &format!("prepare p {prepare}")).await.unwrap();
    for value in values {
        results.push(try_rows(&context, &format!("execute p({value})")).await.unwrap());
    }
    results.join(" / ")
}

#[tokio::test]
async fn a_parameter_is_the_constant_of_several_calls() {
    let from = "from (values ('ab')) as t(s)";
    for types in ["", "(text)"] {
        let both = format!("{types} as select matches(s, $1), matches('b' || s, $1) {from}");
        assert_eq!(executed(&both, &["'^a'", "'^b'"]).await, "true false / false true");
    }
    let built = format!("(text) as select matches(s, '^' || $1), matches('b' || s, '^' || $1), $1 {from}");
    assert_eq!(executed(&built, &["'a'", "'b'"]).await, "true false 'a' / false true 'b'");
    let filter = format!("(text) as select count(*) {from} where matches(s, $1) and matches(s || 'c', $1)");
    assert_eq!(executed(&filter, &["'b'", "'c'"]).await, "1 / 0");
}

#[tokio::test]
async fn a_parameter_is_the_constant_of_several_aggregates() {
    let lengths = |over: &str| {
        format!(
            "(int unsigned) as select distinct cardinality(smallest(value, $1) {over}), \
             cardinality(smallest(distinct value % 2, $1) {over}) from range(5)"
        )
    };
    assert_eq!(executed(&lengths(""), &["1", "3"]).await, "1 1 / 3 2");
    assert_eq!(executed(&lengths("over ()"), &["1", "3"]).await, "1 1 / 3 2");
}

/// PREPARE settles the result for no rows before the constant has a value.
#[tokio::test]
async fn a_parameter_is_refused_as_the_constant_of_a_correlated_aggregate() {
    let sql = "prepare p(int unsigned) as \
               select (select smallest(b.value, $1) from range(1) as b where b.value = a.value) from range(2) as a";
    assert!(try_rows(&session(), sql).await.unwrap_err().to_string().contains("must be a constant"));
}
