//! Picks rows out of arrays.
//!
//! `arrow-select` has a copy of each loop for every pair of types, which doubles a library's build time and size. These
//! go by the width of a value, and leave nested types to Arrow's untyped copier.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, StructArray, UInt64Array, cast::AsArray, make_array, new_null_array};
use arrow_buffer::{BooleanBuffer, Buffer, MutableBuffer, NullBuffer};
use arrow_data::ArrayData;
use arrow_data::transform::MutableArrayData;
use arrow_schema::{ArrowError, DataType};

use crate::error::Error;

/// The values at these positions. A null position gives a null.
///
/// # Errors
/// A position is past the end, or the result is too large for its offsets.
pub fn take(values: &dyn Array, positions: &UInt64Array) -> Result<ArrayRef, Error> {
    let count = values.len() as u64;
    let is_past = |position: &u64| *position >= count;
    // What lies under a null may be anything, so the slow check decides.
    if positions.values().iter().fold(false, |any, position| any | is_past(position))
        && positions.iter().flatten().any(|position| is_past(&position))
    {
        return Err(Error::execution(format!("a position lies outside {count} values")));
    }
    if values.is_empty() || values.data_type().is_null() {
        return Ok(new_null_array(values.data_type(), positions.len()));
    }
    let picks = Picks { positions: positions.values(), last: values.len() - 1 };
    let nulls = || {
        let picked = values.nulls().filter(|nulls| nulls.null_count() > 0).map(|nulls| picks.bits(nulls.inner()));
        NullBuffer::union(picked.map(NullBuffer::new).as_ref(), positions.nulls())
    };
    if let Some(tuples) = values.as_struct_opt() {
        let columns = tuples.columns().iter().map(|column| take(column, positions)).collect::<Result<_, _>>()?;
        let fields = tuples.fields().clone();
        return Ok(Arc::new(StructArray::try_new_with_length(fields, columns, nulls(), positions.len())?));
    }
    let data = values.to_data();
    let width = match data.data_type() {
        DataType::Utf8View | DataType::BinaryView => Some(16),
        DataType::Dictionary(keys, _) => keys.primitive_width(),
        other => other.primitive_width(),
    };
    let (nulls, mut buffers) = (nulls(), data.buffers().to_vec());
    match (data.data_type(), width) {
        (_, Some(1)) => buffers[0] = picks.fixed::<1>(&data),
        (_, Some(2)) => buffers[0] = picks.fixed::<2>(&data),
        (_, Some(4)) => buffers[0] = picks.fixed::<4>(&data),
        (_, Some(8)) => buffers[0] = picks.fixed::<8>(&data),
        (_, Some(16)) => buffers[0] = picks.fixed::<16>(&data),
        (DataType::Boolean, _) => buffers[0] = picks.bits(values.as_boolean().values()).into_inner(),
        (DataType::Utf8 | DataType::Binary, _) => buffers = picks.bytes(&data, nulls.as_ref())?,
        _ => return copied(&[data], positions.iter().map(|position| position.map(|row| (0, row as usize)))),
    }
    let taken = data.into_builder().len(positions.len()).offset(0).buffers(buffers).nulls(nulls);
    // SAFETY: each slot is a whole slot of valid data, and whatever a slot points into is kept.
    Ok(make_array(unsafe { taken.build_unchecked() }))
}

/// Positions that are each brought within an array, so that loops need not look at nulls.
struct Picks<'a> {
    positions: &'a [u64],
    last: usize,
}

impl Picks<'_> {
    fn rows(&self) -> impl ExactSizeIterator<Item = usize> {
        self.positions.iter().map(|position| (*position as usize).min(self.last))
    }

    fn bits(&self, bits: &BooleanBuffer) -> BooleanBuffer {
        BooleanBuffer::collect_bool(self.positions.len(), |at| bits.value((self.positions[at] as usize).min(self.last)))
    }

    fn fixed<const WIDTH: usize>(&self, data: &ArrayData) -> Buffer {
        let slots = &data.buffers()[0].as_chunks::<WIDTH>().0[data.offset()..][..=self.last];
        let mut taken = MutableBuffer::with_capacity(self.positions.len() * WIDTH);
        let start = taken.as_mut_ptr().cast::<[u8; WIDTH]>();
        // SAFETY: there is room for a slot for each position, and each is written before the length is set.
        unsafe {
            self.rows().enumerate().for_each(|(at, row)| start.add(at).write(slots[row]));
            taken.set_len(self.positions.len() * WIDTH);
        }
        taken.into()
    }

    /// The offsets and the bytes.
    fn bytes(&self, data: &ArrayData, nulls: Option<&NullBuffer>) -> Result<Vec<Buffer>, Error> {
        let (offsets, bytes) = (data.buffer::<i32>(0), data.buffers()[1].as_slice());
        let values = || {
            self.rows().enumerate().map(|(at, row)| match nulls {
                Some(nulls) if nulls.is_null(at) => 0..0,
                _ => offsets[row] as usize..offsets[row + 1] as usize,
            })
        };
        let total = values().map(|value| value.len()).sum();
        i32::try_from(total).map_err(|_| ArrowError::OffsetOverflowError(total))?;
        let (mut ends, mut taken) = (Vec::with_capacity(self.positions.len() + 1), Vec::with_capacity(total));
        ends.push(0);
        ends.extend(values().map(|value| {
            super::append(&mut taken, &bytes[value]);
            taken.len() as i32
        }));
        Ok(vec![ends.into(), Buffer::from_vec(taken)])
    }
}

/// The arrays, one after another.
///
/// # Errors
/// There are none, their types differ, or the result is too large for its offsets.
pub fn concat(arrays: &[ArrayRef]) -> Result<ArrayRef, Error> {
    if let [only] = arrays {
        return Ok(only.clone());
    }
    let sources = sources(arrays)?;
    let rows = sources.iter().map(ArrayData::len).sum();
    let mut joined = MutableArrayData::try_new(sources.iter().collect(), false, rows)?;
    for (index, source) in sources.iter().enumerate() {
        joined.try_extend(index, 0, source.len())?;
    }
    Ok(make_array(joined.freeze()))
}

/// For each pick, the value of that array at that row.
///
/// # Errors
/// As [`concat()`], and for a pick that does not exist.
pub fn interleave(arrays: &[ArrayRef], picks: &[(usize, usize)]) -> Result<ArrayRef, Error> {
    copied(&sources(arrays)?, picks.iter().copied().map(Some))
}

fn sources(arrays: &[ArrayRef]) -> Result<Vec<ArrayData>, Error> {
    let first = arrays.first().ok_or_else(|| Error::execution("there are no arrays to join"))?.data_type();
    match arrays.iter().map(Array::data_type).find(|other| *other != first) {
        Some(other) => Err(Error::execution(format!("cannot join arrays of {first} and {other}"))),
        None => Ok(arrays.iter().map(Array::to_data).collect()),
    }
}

/// Rows that follow each other in a source are copied in one step.
fn copied(
    sources: &[ArrayData],
    picks: impl ExactSizeIterator<Item = Option<(usize, usize)>>,
) -> Result<ArrayRef, Error> {
    let mut copy = MutableArrayData::try_new(sources.iter().collect(), true, picks.len())?;
    let mut picks = picks.peekable();
    while let Some(pick) = picks.next() {
        let Some((source, start)) = pick else {
            copy.try_extend_nulls(1)?;
            continue;
        };
        let mut end = start + 1;
        while picks.next_if_eq(&Some((source, end))).is_some() {
            end += 1;
        }
        copy.try_extend(source, start, end)?;
    }
    Ok(make_array(copy.freeze()))
}
