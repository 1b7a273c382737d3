use datasketches::hll::{HllSketch, HllType, HllUnion};
use udf_runtime::prelude::*;

struct ApproxCountDistinct {
    precision: u8,
}

/// About how many different values there are, by HyperLogLog, as in `approx_count_distinct('a', 14)`.
///
/// A group takes at most 2 to the power of the constant precision in bytes. That is 4 to 21; the default of 12 has a
/// standard error of 1.6%. Store a sketch for each day with `_state`, and roll days up with `_merge`.
#[udf(aggregate, storable)]
impl ApproxCountDistinct {
    fn new(precision: Option<i32>) -> Result<Self> {
        match precision.unwrap_or(12) {
            precision @ 4..=21 => Ok(Self { precision: precision as u8 }),
            _ => Err("the precision must be 4 to 21".into()),
        }
    }

    fn reset(&self) -> Result<HllUnion> {
        Ok(HllUnion::new(self.precision)?)
    }

    fn update(sketch: &mut HllUnion, value: Any) {
        sketch.update_value(value);
    }

    fn merge(sketch: &mut HllUnion, other: &HllUnion) {
        sketch.update(&other.to_sketch(HllType::Hll8));
    }

    // The sketch's usual estimate is a little tighter, but changes with the order of the rows.
    fn finish(sketch: &HllUnion) -> i64 {
        sketch.composite_estimate().round() as i64
    }

    fn size(sketch: &HllUnion) -> usize {
        sketch.estimated_size()
    }

    fn save(sketch: &HllUnion) -> Vec<u8> {
        sketch.serialize(HllType::Hll8)
    }

    fn load(&self, bytes: &[u8]) -> Result<HllUnion> {
        let mut sketch = self.reset()?;
        sketch.update(&HllSketch::deserialize(bytes)?);
        Ok(sketch)
    }
}
