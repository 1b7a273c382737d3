//! Aggregates whose rows come in an order.

use udf_runtime::prelude::*;

struct Ewma {
    alpha: f64,
}

/// The exponentially weighted moving average, in which each row counts for `alpha`, as in `ewma(1.5, 0.3)`.
#[udf(aggregate, ordered)]
impl Ewma {
    fn new(alpha: f64) -> Result<Self> {
        if alpha > 0.0 && alpha <= 1.0 { Ok(Self { alpha }) } else { Err("alpha must be above 0 and at most 1".into()) }
    }

    fn update(&self, level: &mut Option<f64>, x: f64) {
        *level = Some(level.map_or(x, |level| level + self.alpha * (x - level)));
    }

    fn finish(level: &Option<f64>) -> Option<f64> {
        *level
    }
}

struct ForwardFill;

/// The last value that was not null. In a running frame, that fills each gap with the value before it.
#[udf(aggregate, ordered, for T in [i64, f64])]
impl ForwardFill {
    fn update<T: Number>(last: &mut Option<T>, x: T) {
        *last = Some(x);
    }

    fn merge<T: Number>(last: &mut Option<T>, later: &Option<T>) {
        *last = later.or(*last);
    }

    fn finish<T: Number>(last: &Option<T>) -> Option<T> {
        *last
    }
}

struct SessionId {
    gap: TimeDelta,
}

#[derive(Default, Record)]
struct Sessions {
    count: i64,
    latest: Option<Timestamp>,
}

/// In a running frame, the number of each event's session, as in `session_id('2025-06-01 09:00', '30 minutes')`.
///
/// A new session starts after a pause of more than the gap.
#[udf(aggregate, ordered)]
impl SessionId {
    fn new(gap: TimeDelta) -> Self {
        Self { gap }
    }

    fn update(&self, sessions: &mut Sessions, at: Timestamp) {
        let goes_on = sessions.latest.is_some_and(|latest| at.since(latest).is_ok_and(|pause| pause <= self.gap));
        sessions.count += i64::from(!goes_on);
        sessions.latest = Some(at);
    }

    fn finish(sessions: &Sessions) -> i64 {
        sessions.count
    }
}

struct Funnel {
    steps: Vec<String>,
}

/// How many of the steps were reached, each after the one before, as in `funnel('view', 'view,cart,pay')`.
#[udf(aggregate, ordered)]
impl Funnel {
    fn new(steps: &str) -> Self {
        Self { steps: steps.split(',').map(str::to_owned).collect() }
    }

    fn update(&self, reached: &mut i64, event: &str) {
        if self.steps.get(*reached as usize).is_some_and(|next| next == event) {
            *reached += 1;
        }
    }

    fn finish(reached: &i64) -> i64 {
        *reached
    }
}

struct StringAgg {
    separator: String,
}

/// The texts in their order, with a separator between them.
#[udf(aggregate, ordered)]
impl StringAgg {
    fn new(#[udf(default = ",")] separator: String) -> Self {
        Self { separator }
    }

    fn update(&self, all: &mut Option<String>, text: &str) {
        match all {
            Some(all) => all.extend([&self.separator, text]),
            None => *all = Some(text.to_owned()),
        }
    }

    fn merge(&self, all: &mut Option<String>, later: &Option<String>) {
        later.iter().for_each(|later| self.update(all, later));
    }

    fn finish(all: &Option<String>) -> Option<&str> {
        all.as_deref()
    }
}
