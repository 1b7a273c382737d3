//! The traits of kernels, each implemented with only its required methods and with all of them.

use std::sync::Arc;

use udf_runtime::arrow::array::cast::AsArray;
use udf_runtime::arrow::array::types::Int64Type;
use udf_runtime::arrow::array::{Array, ArrayRef, Int64Array};
use udf_runtime::prelude::*;
use udf_runtime::{
    AggregateKernel, Batch, Completed, Error, Groups, Input, Row, RowBuffer, RowStream, ScalarKernel, States,
    TableChunk, TableKernel,
};

pub struct Unchanged;

impl ScalarKernel for Unchanged {
    fn call(&self, batch: &Batch<'_>) -> Result<ArrayRef> {
        match &batch.inputs()[0] {
            Input::Column(array) => Ok(array.clone()),
            Input::Constant(_) => Ok(batch.column(0)?),
        }
    }
}

#[udf(factory("any"))]
fn unchanged(contract: &Contract) -> Completed {
    contract.scalar(contract.arguments()[0].clone(), Unchanged).with_text_views()
}

/// The first argument of each row that is live and not null.
fn longs(batch: &Batch<'_>) -> Result<Vec<(usize, i64)>> {
    let column = batch.column(0)?;
    let is_live = |row: &usize| column.is_valid(*row) && batch.live().is_none_or(|live| live.is_valid(*row));
    Ok((0..batch.rows()).filter(is_live).map(|row| (row, column.as_primitive::<Int64Type>().value(row))).collect())
}

struct Negated;

impl ScalarKernel for Negated {
    fn call(&self, batch: &Batch<'_>) -> Result<ArrayRef> {
        let mut results = vec![None; batch.rows()];
        for (row, number) in longs(batch)? {
            results[row] = number.checked_neg();
            if results[row].is_none() && !batch.is_try() {
                return Err(Error::bad_row(Overflow).at_row(row).into());
            }
        }
        Ok(Arc::new(Int64Array::from(results)))
    }

    fn call_row<'a>(&'a self, row: Row<'a>, _buffer: &'a mut RowBuffer) -> Result<Value<'a>> {
        match row.values() {
            [Value::Long(number)] => Ok(number.checked_neg().ok_or(Overflow)?.into()),
            _ => Ok(Value::Null),
        }
    }
}

#[udf(factory("long"))]
fn negated(contract: &Contract) -> Result<Completed> {
    Ok(contract.scalar(Field::named(contract.name(), Type::Long), Negated))
}

/// A sum that wraps around.
struct Sums(Vec<i64>);

macro_rules! required_methods {
    () => {
        fn resize(&mut self, groups: usize) -> Result<()> {
            Ok(self.0.resize(groups, 0))
        }

        fn discard(&mut self, groups: usize) -> Result<()> {
            self.0.drain(..groups);
            Ok(())
        }

        fn reset(&mut self, group: usize) -> Result<()> {
            Ok(self.0[group] = 0)
        }

        fn update(&mut self, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
            Ok(longs(batch)?.into_iter().for_each(|(row, number)| add(&mut self.0[group_of(&groups, row)], number)))
        }

        fn merge(&mut self, partials: &ArrayRef, groups: Groups<'_>) -> Result<()> {
            for (row, partial) in partials.as_primitive::<Int64Type>().iter().enumerate() {
                add(&mut self.0[groups.of(row)], partial.ok_or("a null state")?);
            }
            Ok(())
        }

        fn partials(&self, groups: Groups<'_>) -> Result<ArrayRef> {
            Ok(Arc::new(Int64Array::from_iter_values(groups.iter().map(|group| self.0[group]))))
        }

        fn finish(&self, groups: Groups<'_>) -> Result<ArrayRef> {
            self.partials(groups)
        }

        fn size(&self) -> Result<usize> {
            Ok(8 * self.0.capacity())
        }
    };
}

fn add(sum: &mut i64, number: i64) {
    *sum = sum.wrapping_add(number);
}

fn group_of(groups: &Groups<'_>, row: usize) -> usize {
    match groups {
        Groups::One(group) => *group,
        Groups::Each(groups) => groups[row],
        Groups::Range(groups) => groups.start + row,
    }
}

impl States for Sums {
    required_methods!();
}

pub struct PlainSum;

impl AggregateKernel for PlainSum {
    fn states(self: Arc<Self>) -> Result<Box<dyn States>> {
        Ok(Box::new(Sums(Vec::new())))
    }
}

#[udf(aggregate, factory("long"))]
fn plain_sum(contract: &Contract) -> Completed {
    contract.aggregate(Type::Long, Type::Long, PlainSum)
}

struct SlidingSums(Vec<i64>);

impl States for SlidingSums {
    required_methods!();

    fn retract(&mut self, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
        Ok(longs(batch)?.into_iter().for_each(|(row, number)| add(&mut self.0[groups.of(row)], number.wrapping_neg())))
    }

    fn update_row(&mut self, row: Row<'_>, group: usize) -> Result<()> {
        row.as_batch(|batch| self.update(batch, Groups::One(group)))
    }

    fn retract_row(&mut self, row: Row<'_>, group: usize) -> Result<()> {
        row.as_batch(|batch| self.retract(batch, Groups::One(group)))
    }

    fn finish_row(&self, group: usize) -> Result<Value<'static>> {
        Ok(self.0[group].into())
    }

    fn combine(&mut self, into: usize, source: Option<&dyn States>, from: usize) -> Result<()> {
        let source = source.map_or(Some(&*self), |source| (source as &dyn std::any::Any).downcast_ref());
        let sum = source.ok_or("other states")?.0[from];
        Ok(add(&mut self.0[into], sum))
    }
}

struct SlidingSum;

impl AggregateKernel for SlidingSum {
    fn states(self: Arc<Self>) -> Result<Box<dyn States>> {
        Ok(Box::new(SlidingSums(Vec::new())))
    }

    fn retracts(&self) -> bool {
        true
    }
}

#[udf(aggregate, factory("long"))]
fn sliding_sum(contract: &Contract) -> Completed {
    contract.aggregate(Field::named("sum", Type::Long), Type::Long, SlidingSum)
}

struct Twice;

struct Pending(std::vec::IntoIter<(usize, i64)>);

impl TableKernel for Twice {
    fn open(self: Arc<Self>, batch: &Batch<'_>) -> Result<Box<dyn RowStream>> {
        Ok(Box::new(Pending(longs(batch)?.into_iter().flat_map(|row| [row; 2]).collect::<Vec<_>>().into_iter())))
    }
}

impl RowStream for Pending {
    fn next(&mut self, most: usize) -> Result<Option<TableChunk>> {
        let (sources, numbers): (Vec<usize>, Vec<i64>) = self.0.by_ref().take(most).unzip();
        Ok((!sources.is_empty()).then(|| TableChunk::new(sources, Arc::new(Int64Array::from(numbers)))))
    }
}

#[udf(table, factory("long"))]
fn twice(contract: &Contract) -> Completed {
    contract.table(Type::Long, Twice)
}
