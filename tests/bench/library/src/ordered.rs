//! An ordered aggregate with `merge`, and one without.

use udf_runtime::prelude::*;

struct ForwardFill;

#[udf(aggregate, ordered)]
impl ForwardFill {
    fn update(last: &mut Option<f64>, x: f64) {
        *last = Some(x);
    }

    fn merge(last: &mut Option<f64>, later: &Option<f64>) {
        *last = later.or(*last);
    }

    fn finish(last: &Option<f64>) -> Option<f64> {
        *last
    }
}

struct Ewma;

#[udf(aggregate, ordered)]
impl Ewma {
    fn update(level: &mut Option<f64>, x: f64) {
        *level = Some(level.map_or(x, |level| level + 0.25 * (x - level)));
    }

    fn finish(level: &Option<f64>) -> Option<f64> {
        *level
    }
}
