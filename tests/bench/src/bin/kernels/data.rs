//! Seeded columns.

use std::sync::Arc;

use fastrand::Rng;
use udf_runtime::arrow::array::types::{Int32Type, Int64Type};
use udf_runtime::arrow::array::{
    ArrayRef, DictionaryArray, Float64Array, Int32Array, Int64Array, ListArray, StringArray,
};

pub const ROWS: usize = 8192;

pub struct Data(pub Rng);

impl Data {
    pub fn doubles(&mut self, from: f64, to: f64) -> ArrayRef {
        Arc::new(Float64Array::from_iter_values((0..ROWS).map(|_| from + self.0.f64() * (to - from))))
    }

    pub fn longs(&mut self, null_share: f64) -> ArrayRef {
        Arc::new(Int64Array::from_iter(
            (0..ROWS).map(|_| (self.0.f64() >= null_share).then(|| self.0.i64(-1 << 40..1 << 40))),
        ))
    }

    /// Half of these overflow when they are added to themselves.
    pub fn extreme_longs(&mut self) -> ArrayRef {
        Arc::new(Int64Array::from_iter_values((0..ROWS).map(|_| self.0.i64(..))))
    }

    /// 2 to 39 bytes, with up to two spaces at each end.
    pub fn texts(&mut self) -> ArrayRef {
        let text = |_| {
            let (len, before, after) = (self.0.usize(2..40), self.0.usize(..3), self.0.usize(..3));
            (0..len)
                .map(|at| if at < before || at + after >= len { ' ' } else { self.0.lowercase() })
                .collect::<String>()
        };
        Arc::new(StringArray::from_iter_values((0..ROWS).map(text)))
    }

    pub fn dictionary(&mut self, entries: i32) -> ArrayRef {
        let keys = Int32Array::from_iter_values((0..ROWS).map(|_| self.0.i32(0..entries)));
        Arc::new(DictionaryArray::<Int32Type>::new(keys, self.texts().slice(0, entries as usize)))
    }

    /// Of 0 to 15 longs.
    pub fn lists(&mut self) -> ArrayRef {
        let list = |_| Some((0..self.0.usize(..16)).map(|_| Some(self.0.i64(..1000))).collect::<Vec<_>>());
        Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>((0..ROWS).map(list)))
    }
}
