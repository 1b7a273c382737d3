//! The tour passes the tester with no settings.

use tour as _;

#[test]
fn the_tour_passes() {
    udf_runtime::tester::check();
}
