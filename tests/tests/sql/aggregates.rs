use datafusion::execution::runtime_env::RuntimeEnvBuilder;
use datafusion::physical_plan::display::DisplayableExecutionPlan;
use datafusion::prelude::{ExprFunctionExt, SessionConfig, SessionContext, col, lit};
use udf_runtime::prelude::*;

use crate::{assert_fails, registered, rows, session, try_rows};

const T: &str = "(values (1, 5), (2, 1), (3, null), (4, null), (5, 3)) as t(i, x)";

#[tokio::test]
async fn empty_input_gives_zero_and_null() {
    assert_eq!(rows(&format!("select pig_count(x), pig_sum(x), count_star(*) from {T} where i > 9")).await, "0 NULL 0");
    assert_eq!(rows(&format!("select pig_count(x), count_star(x), count_star() from {T}")).await, "3 5 5");
    let correlated = format!("select (select pig_count(x) from {T} where i = value) from range(2) order by value");
    assert_eq!(rows(&correlated).await, "0 | 1");
}

#[tokio::test]
async fn filter_and_distinct_match_the_built_ins() {
    let sql = "select value % 3, @sum(value) filter (where value > 50), @sum(distinct value % 10), @count(distinct value / 7), @max(value) \
               from range(100) group by 1 order by 1";
    assert_eq!(rows(&sql.replace('@', "pig_")).await, rows(&sql.replace('@', "")).await);
}

#[tokio::test]
async fn every_kind_of_frame_matches_the_built_ins() {
    let frames = [
        "",
        "order by i",
        "order by i rows 1 preceding",
        "order by i rows between 1 following and 2 following",
        "order by i rows between 3 preceding and 2 preceding",
        "order by i rows between current row and unbounded following",
        "partition by i % 2 order by i range between 2 preceding and 2 following",
        "order by x groups between 1 preceding and current row",
    ];
    for frame in frames {
        let sql = format!(
            "select @max(x) over w, @sum(x) over w, @count(x) over w, @avg(x) over w from {T} window w as ({frame}) order by i"
        );
        assert_eq!(rows(&sql.replace('@', "pig_")).await, rows(&sql.replace('@', "")).await, "{frame}");
    }
    let filtered =
        format!("select pig_max(x) filter (where x < 5) over (order by i rows 1 preceding) from {T} order by i");
    assert_eq!(rows(&filtered).await, "NULL | 1 | 1 | NULL | 3");
}

struct Smallest(usize);

#[udf(aggregate)]
impl Smallest {
    fn new(count: u32) -> Self {
        Self(count as usize)
    }

    fn update(kept: &mut Vec<i64>, x: i64) {
        kept.push(x);
    }

    fn merge(kept: &mut Vec<i64>, other: &[i64]) {
        kept.extend(other);
    }

    fn finish(&self, kept: &[i64]) -> Vec<i64> {
        let mut sorted = kept.to_vec();
        sorted.sort_unstable();
        sorted.truncate(self.0);
        sorted
    }
}

#[tokio::test]
async fn an_aggregate_sees_its_constants() {
    let sql =
        format!("select smallest(x, 2) = [1, 3], smallest(x, 2 - 1) = [1], smallest(distinct x % 2, 5) = [1] from {T}");
    assert_eq!(rows(&sql).await, "true true true");
    assert_eq!(
        rows(&format!("select array_length(smallest(x, 2) over (order by i)) from {T}")).await,
        "1 | 2 | 2 | 2 | 2"
    );
    assert_fails(&format!("select smallest(x, cast(i as int unsigned)) from {T}"), &["must be a constant"]).await;
    assert_fails(&format!("select pig_sum(x order by i) from {T}"), &["any order"]).await;
}

#[tokio::test]
async fn an_aggregate_can_be_called_from_a_data_frame() {
    let context = session();
    let smallest = context.state().aggregate_functions()["smallest"].call(vec![col("x"), lit(1u32)]);
    let frame = context.sql(&format!("select x from {T}")).await.unwrap().aggregate(vec![], vec![smallest]).unwrap();
    assert_eq!(Value::from_array(frame.collect().await.unwrap()[0].column(0)).unwrap(), [Value::Bag(vec![1.into()])]);
}

#[tokio::test]
async fn a_data_frame_cannot_order_the_rows_of_an_aggregate_either() {
    let context = session();
    let sum = context.state().aggregate_functions()["pig_sum"].call(vec![col("x")]);
    let ordered = sum.order_by(vec![col("i").sort(true, true)]).build().unwrap();
    let frame = context.sql(&format!("select * from {T}")).await.unwrap().aggregate(vec![], vec![ordered]).unwrap();
    assert!(frame.collect().await.unwrap_err().to_string().contains("any order"));
}

#[tokio::test]
async fn ignore_nulls_is_refused_where_it_would_matter() {
    for frame in ["", "order by i", "order by i rows 1 preceding"] {
        let sql = format!("select @sum(x) ignore nulls over ({frame}) from {T} order by i");
        assert_eq!(rows(&sql.replace('@', "pig_")).await, rows(&sql.replace('@', "")).await);
        assert_fails(&format!("select count_star(x) ignore nulls over ({frame}) from {T}"), &["FILTER"]).await;
    }
    let filtered = format!("select distinct count_star(x) filter (where x is not null) over () from {T}");
    assert_eq!(rows(&filtered).await, "3");
}

#[tokio::test]
async fn states_spill_under_a_memory_limit() {
    let runtime = RuntimeEnvBuilder::new().with_memory_limit(3 << 20, 1.0).build_arc().unwrap();
    let config = SessionConfig::new().with_target_partitions(1).with_batch_size(256);
    let context = registered(SessionContext::new_with_config_rt(config, runtime));
    let sql = "select sum(least_two[1]), sum(least_two[2]) from \
               (select smallest(value, 2) as least_two from range(150000) group by value % 50000)";
    assert_eq!(try_rows(&context, sql).await.unwrap(), "1249975000 3749975000");
    let plan = context.sql(sql).await.unwrap().create_physical_plan().await.unwrap();
    datafusion::physical_plan::collect(plan.clone(), context.task_ctx()).await.unwrap();
    let metrics = DisplayableExecutionPlan::with_metrics(plan.as_ref()).indent(false).to_string();
    assert!(metrics.split("spill_count=").skip(1).any(|count| !count.starts_with('0')), "{metrics}");
}

struct StrictSum;

#[udf(aggregate)]
impl StrictSum {
    fn update(sum: &mut Option<i64>, x: i64) -> Result<(), Overflow> {
        sum.unwrap_or(0).try_add(x).map(|next| *sum = Some(next))
    }

    fn merge(sum: &mut Option<i64>, other: &Option<i64>) -> Result<(), Overflow> {
        other.map_or(Ok(()), |x| Self::update(sum, x))
    }

    fn finish(sum: &Option<i64>) -> Result<i64, &'static str> {
        sum.ok_or("no rows")
    }
}

#[tokio::test]
async fn rows_that_never_share_a_frame_are_never_combined() {
    let large = "strict_sum(4000000000000000000 + value) over (order by value rows 1 preceding) % 10";
    assert_eq!(rows(&format!("select {large} from range(4)")).await, "0 | 1 | 3 | 5");
    let gaps = "pig_sum(x) over (order by x range between 1 following and 2 following)";
    let sql = format!("select {gaps} from (values (1), (2), (7), (8), (9), (20), (21)) as t(x) order by x");
    assert_eq!(rows(&sql).await, "2 | NULL | 17 | 9 | NULL | 21 | NULL");
}

#[tokio::test]
async fn a_finish_that_refuses_no_rows_does_not_fail_planning() {
    let sql =
        format!("select (select strict_sum(x) from {T} where i = value and x > 0) from range(1, 3) order by value");
    assert_eq!(rows(&sql).await, "5 | 1");
    assert_eq!(rows(&format!("select count_star(*), count_star(1) from {T}")).await, "5 5");
}
