//! The same function bodies under arrow-udf, which is on an older Arrow.

use std::fmt::Write;
use std::sync::Arc;

use arrow_array_58::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array_58::{RecordBatch, make_array};
use arrow_udf::function;
use udf_runtime::Overflow;
use udf_runtime::arrow::array::{ArrayRef, ffi};

pub type Function = fn(&RecordBatch) -> arrow_udf::Result<RecordBatch>;

#[function("add(float64, float64) -> float64", output = "eval_add")]
fn add(a: f64, b: f64) -> f64 {
    udf_bench::add(a, b)
}

#[function("clamp(float64, float64, float64) -> float64", output = "eval_clamp")]
fn clamp(x: f64, low: f64, high: f64) -> f64 {
    udf_bench::clamp(x, low, high)
}

#[function("checked_add(int64, int64) -> int64", output = "eval_checked_add")]
fn checked_add(a: i64, b: i64) -> Result<i64, Overflow> {
    udf_bench::checked_add(a, b)
}

#[function("less(int64, int64) -> boolean", output = "eval_less")]
fn less(a: i64, b: i64) -> bool {
    udf_bench::less(a, b)
}

#[function("mix(int64) -> int64", output = "eval_mix")]
fn mix(x: i64) -> i64 {
    udf_bench::mix(x)
}

#[function("concat(string, string) -> string", output = "eval_concat")]
fn concat(a: &str, b: &str, out: &mut impl Write) {
    let _ = out.write_str(a);
    let _ = out.write_str(b);
}

#[function("trim(string) -> string", output = "eval_trim")]
fn trim(text: &str) -> &str {
    udf_bench::trim(text)
}

#[function("byte_length(string) -> int32", output = "eval_byte_length")]
fn byte_length(text: &str) -> i32 {
    udf_bench::byte_length(text)
}

#[function("list_sum(int64[]) -> int64", output = "eval_list_sum")]
fn list_sum(numbers: &[i64]) -> i64 {
    numbers.iter().copied().fold(0, i64::wrapping_add)
}

pub fn named(name: &str) -> Function {
    match name {
        "add" => eval_add,
        "clamp" => eval_clamp,
        "checked_add" => eval_checked_add,
        "less" => eval_less,
        "mix" => eval_mix,
        "concat" => eval_concat,
        "trim" => eval_trim,
        "byte_length" => eval_byte_length,
        "list_sum" => eval_list_sum,
        _ => panic!("there is no rival for {name}"),
    }
}

/// The same memory, as the older Arrow's arrays.
pub fn batch(columns: &[ArrayRef]) -> RecordBatch {
    let column = |(position, column): (usize, &ArrayRef)| {
        let (mut array, mut schema) = ffi::to_ffi(&column.to_data()).unwrap();
        // SAFETY: both versions implement the one C Data Interface, and each struct is moved out once.
        let data = unsafe {
            let schema = FFI_ArrowSchema::from_raw((&raw mut schema).cast());
            from_ffi(FFI_ArrowArray::from_raw((&raw mut array).cast()), &schema)
        };
        (position.to_string(), make_array(data.unwrap()))
    };
    RecordBatch::try_from_iter(columns.iter().enumerate().map(column)).unwrap()
}

/// A result, as this Arrow's array, so that it can be compared.
pub fn result(batch: &RecordBatch) -> ArrayRef {
    let (mut array, mut schema) = arrow_array_58::ffi::to_ffi(&batch.column(0).to_data()).unwrap();
    // SAFETY: as in `batch`.
    let data = unsafe {
        let schema = ffi::FFI_ArrowSchema::from_raw((&raw mut schema).cast());
        ffi::from_ffi(ffi::FFI_ArrowArray::from_raw((&raw mut array).cast()), &schema)
    };
    Arc::new(udf_runtime::arrow::array::make_array(data.unwrap()))
}
