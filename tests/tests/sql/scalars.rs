use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering};

use datafusion::prelude::{SessionConfig, SessionContext};
use udf_runtime::prelude::*;

use crate::{answer, assert_fails, registered, session, try_answer};

#[tokio::test]
async fn a_built_in_keeps_its_name_unless_it_is_replaced() {
    let sql = "select concat('a', null), pig_concat('a', null), pig.concat('a', 'b'), kilograms(500)";
    assert_eq!(answer(sql).await, "'a' NULL 'ab' 0.5");
    let (context, registry) = (session(), Registry::linked().unwrap());
    let again = udf_datafusion::register_replacing(&context, &registry, &["concat", "sum"]).unwrap();
    let shadowed: Vec<&str> = again.shadowed().iter().map(|(name, _)| name.as_str()).collect();
    assert!(shadowed.contains(&"gcd") && !shadowed.contains(&"concat") && !shadowed.contains(&"kilograms"));
    assert_eq!(try_answer(&context, "select concat('a', null)").await.unwrap(), "NULL");
    let overflowing = "select sum(x) from (values (9223372036854775807), (1)) as t(x)";
    assert!(try_answer(&context, overflowing).await.unwrap_err().to_string().contains("pig.sum"));
}

#[tokio::test]
async fn a_call_that_fits_nothing_is_refused_at_planning_with_the_candidates() {
    let message = session().sql("select square('a')").await.unwrap_err().to_string();
    assert!(message.contains("fits no overload") && message.contains("tour.square(double)"), "{message}");
}

#[tokio::test]
async fn literals_reach_narrower_parameters_and_constants_may_be_expressions() {
    let from = "from (values ('hello'), ('ahoy')) as t(s)";
    assert_eq!(
        answer(&format!("select pig_substring(s, 1, 3), matches(s, '^' || 'a') {from}")).await,
        "'el' false | 'ho' true"
    );
    assert_fails(&format!("select matches(s, s) {from}"), &["argument 2 (`pattern`) must be a constant"]).await;
    assert_fails(&format!("select matches(s, '(') {from}"), &["tour.matches", "unclosed group"]).await;
}

static PREPARED: AtomicUsize = AtomicUsize::new(0);

struct Above(i64);

#[udf]
impl Above {
    fn new(limit: i64) -> Self {
        PREPARED.fetch_add(1, Ordering::Relaxed);
        Self(limit)
    }

    fn eval(&self, x: i64) -> i64 {
        (x > self.0).into()
    }
}

#[tokio::test]
async fn constants_are_prepared_once_for_each_call_and_kept_apart() {
    let context = registered(SessionContext::new_with_config(SessionConfig::new().with_batch_size(10)));
    let sql = "select sum(above(value, 100)), sum(above(value, 900)) from generate_series(1, 1000)";
    assert_eq!(try_answer(&context, sql).await.unwrap(), "900 100");
    assert_eq!(PREPARED.load(Ordering::Relaxed), 2);
}

#[udf(volatile)]
fn ticket(_: Rest<i64>) -> i64 {
    static NEXT: AtomicI64 = AtomicI64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

#[tokio::test]
async fn a_volatile_call_is_neither_folded_nor_shared() {
    let sql = "select count(distinct a), count(distinct b), count(*) filter (where b = c) \
               from (select ticket() as a, ticket(1) as b, ticket(1) as c from generate_series(1, 5000))";
    assert_eq!(answer(sql).await, "5000 5000 0");
}

#[udf]
fn inverse(x: i64) -> i64 {
    100 / x
}

#[tokio::test]
async fn errors_and_panics_fail_only_their_query() {
    let from = "from (values ('4'), ('x'), ('6')) as t(s)";
    assert_fails(&format!("select parse_long(s) {from}"), &["tour.parse_long('x') failed"]).await;
    assert_eq!(answer(&format!("select try_parse_long(s) {from}")).await, "4 | NULL | 6");
    assert_fails("select try_inverse(value) from range(3)", &["try_inverse(0) panicked"]).await;
    assert_eq!(answer("select case when value > 0 then inverse(value) end from range(3)").await, "NULL | 100 | 50");
}

#[udf(output = same_as(at))]
fn later(at: Timestamp, span: TimeDelta) -> Result<Timestamp, Overflow> {
    at.try_add(span)
}

#[tokio::test]
async fn an_interval_is_a_duration_unless_it_has_months() {
    let at = "timestamp '2025-01-01 00:00:00'";
    assert_eq!(
        answer(&format!("select later({at}, interval '1 day 90 minutes') = timestamp '2025-01-02 01:30:00'")).await,
        "true"
    );
    assert_fails(&format!("select later({at}, interval '1 month')"), &["months"]).await;
}

#[tokio::test]
async fn containers_and_decimals_have_their_planned_types() {
    assert_eq!(answer("select size([1, 2, 3]), size({a: 1, b: 'x'}), size(map {'k': 1}), size([])").await, "3 2 1 0");
    let product = "decimal_product(cast(1.5 as decimal(3, 1)), cast(2.25 as decimal(4, 2)))";
    assert_eq!(answer(&format!("select {product}, arrow_typeof({product})")).await, "3.375 'Decimal128(7, 3)'");
}
