//! Results that would pass the limit are refused before they are made, by the batch entry and the row entry.

use crate::support::*;

#[udf]
fn numbers_below(end: i64) -> BagOf<std::ops::Range<i64>> {
    BagOf(0..end)
}

#[test]
fn a_bag_that_knows_its_size_is_refused_at_once() {
    for end in [1 << 28, i64::MAX] {
        assert_says(refusal("try_numbers_below", &[constant(end)]), &["numbers_below", "2147483647 bytes"]);
    }
}
