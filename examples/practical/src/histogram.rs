use std::collections::BTreeMap;

use udf_runtime::prelude::*;

struct Histogram {
    width: i64,
}

/// How many numbers fall in each bin of a constant width, by the least number of the bin.
#[udf(aggregate)]
impl Histogram {
    fn new(width: i64) -> Result<Self> {
        if width > 0 { Ok(Self { width }) } else { Err("the width must be more than 0".into()) }
    }

    fn update(&self, counts: &mut BTreeMap<i64, i64>, x: i64) -> Result<(), Overflow> {
        *counts.entry(x.try_sub(x.rem_euclid(self.width))?).or_default() += 1;
        Ok(())
    }

    fn merge(counts: &mut BTreeMap<i64, i64>, other: &BTreeMap<i64, i64>) {
        other.iter().for_each(|(bin, count)| *counts.entry(*bin).or_default() += count);
    }

    fn finish(counts: &BTreeMap<i64, i64>) -> BTreeMap<i64, i64> {
        counts.clone()
    }
}
