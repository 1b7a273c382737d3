use udf_runtime::Interval;
use udf_runtime::prelude::*;

/// When a period that begins at `start` ends, as in `period_end('2025-01-31', '1 month')`.
///
/// A month that is too short ends the period on its last day.
#[udf]
fn period_end(start: Timestamp, period: Interval) -> Result<Timestamp, Overflow> {
    period.add_to(start)
}
