use udf_runtime::Enum;
use udf_runtime::prelude::*;

#[derive(Enum, Clone, Copy, PartialEq)]
enum Punctuality {
    Early,
    #[variant(rename = "On time")]
    OnTime,
    Late,
}

/// How a departure counts. Up to 14 minutes of delay is on time.
#[udf]
fn punctuality(minutes_of_delay: i64) -> Punctuality {
    match minutes_of_delay {
        ..0 => Punctuality::Early,
        0..15 => Punctuality::OnTime,
        _ => Punctuality::Late,
    }
}

/// Whether a departure counts against its airline, as in `is_late('On time')`.
#[udf]
fn is_late(departure: Punctuality) -> bool {
    departure == Punctuality::Late
}
