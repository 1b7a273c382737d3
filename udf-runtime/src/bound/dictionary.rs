//! Evaluates a dictionary or a column of runs once for each entry that it uses.

use arrow_array::{Array, ArrayRef, UInt64Array, new_null_array};
use arrow_buffer::{BooleanBuffer, NullBuffer};

use crate::column::{concat, layout, take};
use crate::error::Error;

pub(super) struct Entries {
    pub(super) values: ArrayRef,
    /// An entry that no row uses must not be able to fail the query.
    pub(super) used: NullBuffer,
    keys: UInt64Array,
}

impl Entries {
    /// `None` for any other encoding.
    #[inline]
    pub(super) fn of(array: &ArrayRef, is_strict: bool) -> Result<Option<Self>, Error> {
        let Some((mut values, mut keys)) = layout::decoded(array)? else { return Ok(None) };
        // Slices of one column often share a dictionary that is far larger than each.
        if values.len() > keys.len() * 2 {
            let mut kept: Vec<u64> = keys.iter().flatten().collect();
            kept.sort_unstable();
            kept.dedup();
            keys = keys.unary(|key| kept.partition_point(|entry| *entry < key) as u64);
            values = take(&values, &UInt64Array::from(kept))?;
        }
        if keys.null_count() > 0 && !is_strict {
            let null = values.len() as u64;
            keys = keys.iter().map(|key| key.unwrap_or(null)).collect();
            values = concat(&[values.clone(), new_null_array(values.data_type(), 1)])?;
        }
        let mut is_used = vec![false; values.len()];
        match keys.nulls() {
            Some(nulls) => nulls.valid_indices().for_each(|row| is_used[keys.value(row) as usize] = true),
            None => keys.values().iter().for_each(|key| is_used[*key as usize] = true),
        }
        Ok(Some(Self { values, used: NullBuffer::new(BooleanBuffer::from(is_used)), keys }))
    }

    /// From the results for the entries to those for the rows.
    pub(super) fn spread(&self, results: Result<ArrayRef, Error>) -> Result<ArrayRef, Error> {
        let first_row = |entry: usize| self.keys.iter().position(|key| key == Some(entry as u64));
        let results = results.map_err(|error| match error.row().and_then(first_row) {
            Some(row) => error.at_row(row),
            None => error,
        })?;
        take(&results, &self.keys)
    }
}
