use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering};

use datafusion::prelude::{SessionConfig, SessionContext};
use udf_runtime::prelude::*;

use crate::{assert_fails, registered, rows, session, try_rows};

#[tokio::test]
async fn a_built_in_keeps_its_name_unless_it_is_replaced() {
    let sql = "select concat('a', null), pig_concat('a', null), pig.concat('a', 'b'), kilograms(500)";
    assert_eq!(rows(sql).await, "'a' NULL 'ab' 0.5");
    let (context, registry) = (session(), Registry::linked().unwrap());
    let again = udf_datafusion::register_replacing(&context, &registry, &["concat", "sum"]).unwrap();
    let shadowed: Vec<&str> = again.shadowed().iter().map(|(name, _)| name.as_str()).collect();
    assert!(shadowed.contains(&"gcd") && !shadowed.contains(&"concat") && !shadowed.contains(&"kilograms"));
    assert_eq!(try_rows(&context, "select concat('a', null)").await.unwrap(), "NULL");
    let overflowing = "select sum(x) from (values (9223372036854775807), (1)) as t(x)";
    assert!(try_rows(&context, overflowing).await.unwrap_err().to_string().contains("pig.sum"));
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
        rows(&format!("select pig_substring(s, 1, 3), matches(s, '^' || 'a') {from}")).await,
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
    assert_eq!(try_rows(&context, sql).await.unwrap(), "900 100");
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
    assert_eq!(rows(sql).await, "5000 5000 0");
}

#[udf]
fn inverse(x: i64) -> i64 {
    100 / x
}

#[tokio::test]
async fn errors_and_panics_fail_only_their_query() {
    let from = "from (values ('4'), ('x'), ('6')) as t(s)";
    assert_fails(&format!("select parse_long(s) {from}"), &["tour.parse_long('x') failed"]).await;
    assert_eq!(rows(&format!("select try_parse_long(s) {from}")).await, "4 | NULL | 6");
    assert_fails("select try_inverse(value) from range(3)", &["try_inverse(0) panicked"]).await;
    assert_eq!(rows("select case when value > 0 then inverse(value) end from range(3)").await, "NULL | 100 | 50");
}

#[udf(output = same_as(at))]
fn later(at: Timestamp, span: TimeDelta) -> Result<Timestamp, Overflow> {
    at.try_add(span)
}

#[tokio::test]
async fn an_interval_is_a_duration_unless_it_has_months() {
    let at = "timestamp '2025-01-01 00:00:00'";
    assert_eq!(
        rows(&format!("select later({at}, interval '1 day 90 minutes') = timestamp '2025-01-02 01:30:00'")).await,
        "true"
    );
    assert_fails(&format!("select later({at}, interval '1 month')"), &["later", "months"]).await;
}

#[tokio::test]
async fn try_gives_null_for_an_interval_that_is_no_duration() {
    let at = "timestamp '2025-01-01 00:00:00'";
    assert_eq!(rows(&format!("select try_later({at}, interval '1 month')")).await, "NULL");
    assert_eq!(rows("select try_later(to_timestamp(value), interval '1 year') from range(2)").await, "NULL | NULL");
    let spans = "(values (interval '1 month'), (interval '1 day'), (interval '1 nanosecond'), (null)) as t(span)";
    let each = rows(&format!("select try_later({at}, span) from {spans}")).await;
    assert_eq!(each, "NULL | 2025-01-02T00:00:00 | NULL | NULL");
    assert_fails(&format!("select later({at}, span) from {spans}"), &["1 month) failed", "months"]).await;
}

struct Every(TimeDelta);

#[udf]
impl Every {
    fn new(span: TimeDelta) -> Self {
        Self(span)
    }

    fn eval(&self, times: i64) -> i64 {
        self.0.num_hours() * times
    }
}

#[tokio::test]
async fn try_does_not_hide_a_constant_that_is_no_duration() {
    assert_eq!(rows("select try_every(2, interval '1 day')").await, "48");
    assert_fails("select try_every(2, interval '1 month')", &["argument 2", "months"]).await;
}

#[derive(Record)]
struct Reading {
    level: f32,
    at: NaiveDate,
}

macro_rules! takers {
    ($($name:ident: $parameter:ty),*) => {$(
        #[udf]
        fn $name(_value: $parameter) -> bool {
            true
        }
    )*};
}

takers!(
    takes_boolean: bool, takes_tinyint: i8, takes_smallint: i16, takes_int: i32, takes_long: i64, takes_utinyint: u8,
    takes_usmallint: u16, takes_uint: u32, takes_ulong: u64, takes_float: f32, takes_double: f64,
    takes_biginteger: i128, takes_decimal: Decimal, takes_text: &str, takes_date: NaiveDate, takes_time: NaiveTime,
    takes_datetime: Timestamp, takes_duration: TimeDelta, takes_floats: Bag<f32>, takes_map: Map<f32>,
    takes_reading: Reading, takes_readings: Bag<Reading>
);

#[tokio::test]
async fn the_cast_that_a_refusal_advises_mends_the_call() {
    let numbers = "boolean tinyint smallint int long utinyint usmallint uint ulong float double biginteger decimal";
    let reading = "{level: 1.5, at: date '2025-01-01'}";
    let others = [
        ("text", "1"),
        ("date", "'2025-01-01'"),
        ("time", "'10:00:00'"),
        ("datetime", "'2025-01-01 10:00:00'"),
        ("duration", "'1 day'"),
        ("floats", "[1.5]"),
        ("map", "map {'k': 1.5}"),
        ("reading", reading),
        ("readings", &format!("[{reading}]")),
    ];
    let context = session();
    for (name, value) in numbers.split(' ').map(|name| (name, "'1'")).chain(others) {
        let call = |argument: &str| format!("select takes_{name}({argument}) from (select {value} as x)");
        let refusal = try_rows(&context, &call("x")).await.unwrap_err().to_string();
        let (_, advised) = refusal.rsplit_once("cast argument 1 to ").expect(&refusal);
        let mended = try_rows(&context, &call(&format!("cast(x as {advised})"))).await;
        assert_eq!(mended.expect(&refusal), "true");
    }
}

#[udf(name = "commaFormat")]
fn comma_format(n: i64) -> String {
    format!("{},{:03}", n / 1000, n % 1000)
}

#[tokio::test]
async fn a_dotted_name_may_be_spelled_as_it_is_declared() {
    let sql = "select sql.commaFormat(12345), sql.commaformat(1000), SQL_COMMAFORMAT(2001)";
    assert_eq!(rows(sql).await, "'12,345' '1,000' '2,001'");
}

#[tokio::test]
async fn a_function_stands_in_a_lambda() {
    let config = SessionConfig::new().set_str("datafusion.sql_parser.dialect", "databricks");
    let context = registered(SessionContext::new_with_config(config));
    let sql = "select array_transform(make_array(value, 4, null), v -> inverse(v)) = make_array(100 / value, 25, null), \
               cardinality(array_distinct(array_transform(make_array(1, 2), v -> ticket(v)))) from range(1, 3)";
    assert_eq!(try_rows(&context, sql).await.unwrap(), "true 2 | true 2");
}

#[tokio::test]
async fn containers_and_decimals_have_their_planned_types() {
    assert_eq!(rows("select size([1, 2, 3]), size({a: 1, b: 'x'}), size(map {'k': 1}), size([])").await, "3 2 1 0");
    let product = "decimal_product(cast(1.5 as decimal(3, 1)), cast(2.25 as decimal(4, 2)))";
    assert_eq!(rows(&format!("select {product}, arrow_typeof({product})")).await, "3.375 'Decimal128(7, 3)'");
}
