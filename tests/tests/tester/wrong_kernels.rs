//! Mistakes in kernels that work on whole columns.

use std::sync::Arc;

use udf_runtime::arrow::array::cast::AsArray;
use udf_runtime::arrow::array::types::Int64Type;
use udf_runtime::arrow::array::{Array, ArrayRef, BooleanArray, Int64Array};
use udf_runtime::arrow::buffer::BooleanBuffer;
use udf_runtime::tester::Tester;
use udf_runtime::{
    AggregateKernel, Batch, FunctionKind, Groups, Input, Overload, Registry, Result, Row, RowBuffer, RowStream,
    ScalarKernel, States, TableChunk, TableKernel, Type, Value,
};

use crate::assert_caught;

fn registry(overload: Overload) -> Registry {
    let mut registry = Registry::new();
    registry.add("kernels", "f", overload).unwrap();
    registry
}

fn longs(batch: &Batch<'_>, position: usize) -> Result<Int64Array> {
    Ok(batch.column(position)?.as_primitive::<Int64Type>().clone())
}

fn array(values: impl IntoIterator<Item = i64>) -> Result<ArrayRef> {
    Ok(Arc::new(Int64Array::from_iter_values(values)))
}

#[derive(Clone, Copy)]
struct Columns(fn(&Batch<'_>) -> Result<ArrayRef>);

impl ScalarKernel for Columns {
    fn call(&self, batch: &Batch<'_>) -> Result<ArrayRef> {
        self.0(batch)
    }
}

fn scalar(signature: &str, output: Type, call: fn(&Batch<'_>) -> Result<ArrayRef>) -> Registry {
    let signature = signature.parse().unwrap();
    registry(Overload::new(FunctionKind::Scalar, signature, move |contract| {
        Ok(contract.scalar(output.clone(), Columns(call)))
    }))
}

#[test]
fn a_right_kernel_passes() {
    let zero_for_null = scalar("long", Type::Long, |batch| array(longs(batch, 0)?.iter().map(|x| x.unwrap_or(0))));
    Tester::new(&zero_for_null).check();
}

#[test]
fn reading_under_nulls_is_caught() {
    let zero_for_null = scalar("long", Type::Long, |batch| array(longs(batch, 0)?.values().to_vec()));
    assert_caught(&zero_for_null, "f", "stored under nulls\n    call:     f(long)\n    rows:     NULL\n");
    let length = scalar("{(long)}", Type::Long, |batch| {
        array(batch.column(0)?.as_list::<i32>().offsets().lengths().map(|length| length as i64))
    });
    assert_caught(&length, "f", "stored under nulls");
}

#[test]
fn ignoring_offsets_is_caught() {
    let is_true = scalar("boolean", Type::Boolean, |batch| {
        let column = batch.column(0)?;
        let bits = BooleanBuffer::new(column.as_boolean().values().inner().clone(), 0, batch.rows());
        Ok(Arc::new(BooleanArray::new(bits, column.nulls().cloned())))
    });
    assert_caught(&is_true, "f", "slices of longer ones");
    let length = scalar("chararray", Type::Long, |batch| {
        let column = batch.column(0)?;
        let ends = &column.as_string::<i32>().offsets()[1..];
        let lengths = ends.iter().scan(0, |start, end| Some(i64::from(end - std::mem::replace(start, *end))));
        Ok(Arc::new(Int64Array::new(lengths.collect(), column.nulls().cloned())))
    });
    assert_caught(&length, "f", "slices of longer ones");
}

#[test]
fn knowing_one_encoding_is_caught() {
    let length = scalar("chararray", Type::Long, |batch| {
        let texts = batch.inputs()[0].array().as_string_opt::<i32>().ok_or("not Utf8")?;
        array(texts.iter().map(|text| text.map_or(0, str::len) as i64))
    });
    assert_caught(&length, "f", "depends on the Arrow encoding");
}

#[test]
fn a_wrong_path_for_constants_is_caught() {
    let second = scalar("long,long", Type::Long, |batch| match batch.inputs() {
        [_, Input::Constant(_)] => batch.column(0).map_err(Into::into),
        _ => batch.column(1).map_err(Into::into),
    });
    assert_caught(&second, "f", "a constant gives another result");
}

#[test]
fn depending_on_the_batch_is_caught() {
    let row_number = scalar("long", Type::Long, |batch| array(0..batch.rows() as i64));
    assert_caught(&row_number, "f", "depends on the other rows");
    let one_word = scalar("long", Type::Long, |batch| array((0..batch.rows()).map(|row| i64::from(row < 64))));
    assert_caught(&one_word, "f", "in row 65 of");
}

#[test]
fn a_broken_promise_is_caught() {
    assert_caught(&scalar("long", Type::Int, |batch| Ok(batch.column(0)?)), "f", "it promised int but gave long");
    assert_caught(&scalar("long", Type::Long, |_| array([1])), "f", "it gave 1 values for 2 rows");
}

/// Its row entry gives an `int` where its batch entry gives a `long`.
struct TwoMinds;

impl ScalarKernel for TwoMinds {
    fn call(&self, batch: &Batch<'_>) -> Result<ArrayRef> {
        array(vec![1; batch.rows()])
    }

    fn call_row<'a>(&'a self, _: Row<'a>, _: &'a mut RowBuffer) -> Result<Value<'a>> {
        Ok(Value::Int(1))
    }
}

#[test]
fn a_row_entry_that_differs_is_caught() {
    let overload = Overload::new(FunctionKind::Scalar, "long".parse().unwrap(), |contract| {
        Ok(contract.scalar(Type::Long, TwoMinds))
    });
    assert_caught(&registry(overload), "f", "1 of the type int");
}

/// Counts rows that a filter took out.
struct Unfiltered(Vec<i64>);

impl AggregateKernel for Unfiltered {
    fn states(self: Arc<Self>) -> Result<Box<dyn States>> {
        Ok(Box::new(Self(Vec::new())))
    }
}

impl States for Unfiltered {
    fn resize(&mut self, groups: usize) -> Result<()> {
        self.0.resize(groups, 0);
        Ok(())
    }

    fn discard(&mut self, groups: usize) -> Result<()> {
        self.0.drain(..groups);
        Ok(())
    }

    fn reset(&mut self, group: usize) -> Result<()> {
        self.0[group] = 0;
        Ok(())
    }

    fn update(&mut self, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
        self.merge(&array(vec![1; batch.rows()])?, groups)
    }

    fn merge(&mut self, partials: &ArrayRef, groups: Groups<'_>) -> Result<()> {
        let counts = partials.as_primitive::<Int64Type>().values();
        counts.iter().enumerate().for_each(|(row, count)| self.0[groups.of(row)] += count);
        Ok(())
    }

    fn partials(&self, groups: Groups<'_>) -> Result<ArrayRef> {
        array(groups.iter().map(|group| self.0[group]))
    }

    fn finish(&self, groups: Groups<'_>) -> Result<ArrayRef> {
        self.partials(groups)
    }

    fn size(&self) -> Result<usize> {
        Ok(size_of_val(&self.0[..]))
    }
}

#[test]
fn ignoring_a_filter_is_caught() {
    let overload = Overload::new(FunctionKind::Aggregate, "long".parse().unwrap(), |contract| {
        Ok(contract.aggregate(Type::Long, Type::Long, Unfiltered(Vec::new())))
    });
    assert_caught(&registry(overload), "f", "gets past a filter");
}

/// Yields a row for each input, but ends after its first chunk.
struct OneChunk(usize);

impl TableKernel for OneChunk {
    fn open(self: Arc<Self>, batch: &Batch<'_>) -> Result<Box<dyn RowStream>> {
        Ok(Box::new(Self(batch.rows())))
    }
}

impl RowStream for OneChunk {
    fn next(&mut self, most: usize) -> Result<Option<TableChunk>> {
        let rows = std::mem::take(&mut self.0).min(most);
        let values = array(vec![7; rows])?;
        Ok((rows > 0).then(|| TableChunk::new((0..rows).collect(), values)))
    }
}

#[test]
fn losing_rows_between_chunks_is_caught() {
    let overload = Overload::new(FunctionKind::Table, "long".parse().unwrap(), |contract| {
        Ok(contract.table(Type::Long, OneChunk(0)))
    });
    assert_caught(&registry(overload), "f", "got:      {");
}
