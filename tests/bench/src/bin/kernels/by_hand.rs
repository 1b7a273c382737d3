//! A loop specialised by hand for each function, for one encoding, with the best vector instructions at hand.

use std::sync::Arc;

use udf_runtime::arrow::array::builder::make_view;
use udf_runtime::arrow::array::cast::AsArray;
use udf_runtime::arrow::array::types::{Float64Type, Int64Type};
use udf_runtime::arrow::array::{
    Array, ArrayRef, BooleanArray, Float64Array, Int32Array, Int64Array, StringArray, StringViewArray,
};
use udf_runtime::arrow::buffer::{BooleanBuffer, Buffer, NullBuffer, OffsetBuffer};

pub type Function = fn(&[ArrayRef]) -> ArrayRef;

macro_rules! vectorised {
    ($(pub fn $name:ident($columns:ident) $body:block)*) => {$(
        pub fn $name(columns: &[ArrayRef]) -> ArrayRef {
            #[cfg(target_arch = "x86_64")]
            {
                #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
                fn avx512($columns: &[ArrayRef]) -> ArrayRef $body
                #[target_feature(enable = "avx2")]
                fn avx2($columns: &[ArrayRef]) -> ArrayRef $body

                if is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512dq") && is_x86_feature_detected!("avx512vl") {
                    // SAFETY: the processor has these instructions.
                    return unsafe { avx512(columns) };
                } else if is_x86_feature_detected!("avx2") {
                    // SAFETY: the processor has these instructions.
                    return unsafe { avx2(columns) };
                }
            }
            let $columns = columns;
            $body
        }
    )*};
}

fn doubles(column: &ArrayRef) -> &[f64] {
    column.as_primitive::<Float64Type>().values()
}

fn longs(column: &ArrayRef) -> &[i64] {
    column.as_primitive::<Int64Type>().values()
}

/// `collect`, but certain to be inlined, and so compiled for the caller's instructions.
#[inline(always)]
fn filled<T>(values: impl ExactSizeIterator<Item = T>) -> Vec<T> {
    let (mut all, rows) = (Vec::with_capacity(values.len()), values.len());
    for (slot, value) in all.spare_capacity_mut().iter_mut().zip(values) {
        slot.write(value);
    }
    // SAFETY: the iterators are over slices, so they give as many values as they say.
    unsafe { all.set_len(rows) };
    all
}

vectorised! {
    pub fn add(columns) {
        let pairs = doubles(&columns[0]).iter().zip(doubles(&columns[1]));
        Arc::new(Float64Array::from(filled(pairs.map(|(a, b)| a + b))))
    }

    pub fn clamp(columns) {
        let rows = doubles(&columns[0]).iter().zip(doubles(&columns[1])).zip(doubles(&columns[2]));
        Arc::new(Float64Array::from(filled(rows.map(|((x, low), high)| udf_bench::clamp(*x, *low, *high)))))
    }

    // It adds under the nulls too, which a general kernel may not do with an author's code.
    pub fn checked_add(columns) {
        let mut has_failed = false;
        let sums = filled(longs(&columns[0]).iter().zip(longs(&columns[1])).map(|(a, b)| {
            let sum = udf_bench::checked_add(*a, *b);
            has_failed |= sum.is_err();
            sum.unwrap_or(0)
        }));
        assert!(!has_failed, "overflow");
        Arc::new(Int64Array::new(sums.into(), NullBuffer::union(columns[0].nulls(), columns[1].nulls())))
    }

    pub fn less(columns) {
        let blocks = longs(&columns[0]).as_chunks::<64>().0.iter().zip(longs(&columns[1]).as_chunks::<64>().0);
        let words = filled(blocks.map(|(a, b)| (0..64).fold(0u64, |word, bit| word | u64::from(a[bit] < b[bit]) << bit)));
        Arc::new(BooleanArray::new(BooleanBuffer::new(Buffer::from_vec(words), 0, columns[0].len()), None))
    }

    pub fn mix(columns) {
        Arc::new(Int64Array::from(filled(longs(&columns[0]).iter().map(|x| udf_bench::mix(*x)))))
    }

    pub fn concat(columns) {
        let (a, b) = (columns[0].as_string::<i32>(), columns[1].as_string::<i32>());
        let mut bytes = Vec::with_capacity(a.values().len() + b.values().len());
        for row in 0..a.len() {
            // SAFETY: the columns are equally long.
            let (a, b) = unsafe { (a.value_unchecked(row), b.value_unchecked(row)) };
            bytes.extend_from_slice(a.as_bytes());
            bytes.extend_from_slice(b.as_bytes());
        }
        let offsets = filled(a.offsets().iter().zip(b.offsets().iter()).map(|(a, b)| a + b));
        // SAFETY: both columns start at offset zero, so each row's text lies between the sums of their offsets.
        Arc::new(unsafe { StringArray::new_unchecked(OffsetBuffer::new_unchecked(offsets.into()), bytes.into(), None) })
    }

    pub fn trim(columns) {
        let text = columns[0].as_string::<i32>();
        let views = filled((0..text.len()).map(|row| {
            // SAFETY: the row is in the column.
            let trimmed = unsafe { text.value_unchecked(row) }.trim_ascii();
            make_view(trimmed.as_bytes(), 0, (trimmed.as_ptr().addr() - text.values().as_ptr().addr()) as u32)
        }));
        // SAFETY: each view is of text in the one buffer.
        Arc::new(unsafe { StringViewArray::new_unchecked(views.into(), vec![text.values().clone()].into(), None) })
    }

    pub fn byte_length(columns) {
        let offsets = columns[0].as_string::<i32>().offsets();
        Arc::new(Int32Array::from(filled(offsets.iter().zip(&offsets[1..]).map(|(start, end)| end - start))))
    }

    pub fn list_sum(columns) {
        let (offsets, numbers) = (columns[0].as_list::<i32>().offsets(), longs(columns[0].as_list::<i32>().values()));
        let sum = |(start, end): (&i32, &i32)| numbers[*start as usize..*end as usize].iter().copied().fold(0, i64::wrapping_add);
        Arc::new(Int64Array::from(filled(offsets.iter().zip(&offsets[1..]).map(sum))))
    }
}
