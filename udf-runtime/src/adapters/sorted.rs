//! An ordered aggregate whose first arguments give the order. It keeps each group's rows, and sorts them to finish.

use std::cmp::Ordering;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::cast::AsArray;
use arrow_schema::SortOptions;
use udf_schema::{Field, Type};

use super::replayed::Inner;
use super::wrapped::same_kind;
use crate::column::{Builder, reserve};
use crate::contract::{AggregateKernel, Batch, Completed, Contract, Groups, Row, RowCodec, States};
use crate::error::{Error, Result};
use crate::value::Value;

/// How the other arguments break a tie.
const RISING: SortOptions = SortOptions { descending: false, nulls_first: false };

pub(crate) struct Sorted {
    inner: Inner,
    keys: Arc<[SortOptions]>,
    rows: RowCodec,
}

impl Sorted {
    pub(crate) fn partial() -> Field {
        Field::named("rows", Type::ByteArray)
    }

    /// `contract` has the keys before the arguments that `inner` was completed for.
    pub(crate) fn complete(contract: &Contract, keys: Arc<[SortOptions]>, inner: Completed) -> Result<Completed> {
        let (output, types) = (inner.output.clone(), contract.row_arguments());
        let kernel = Self { inner: Inner::new(inner, &types[keys.len()..])?, rows: RowCodec::new(types)?, keys };
        Ok(contract.aggregate(Self::partial(), output, kernel).generated())
    }

    /// Rows that still tie, as `0.0` and `-0.0` do, go by their bytes, so that their arrival decides nothing.
    fn sort<'a>(&self, mut log: &'a [u8]) -> Result<Vec<(u64, &'a [u8])>, Error> {
        let (mut rows, mut values) = (Vec::new(), Vec::new());
        while !log.is_empty() {
            let before = log;
            self.rows.read(&mut log, &mut values)?;
            reserve(&mut rows, 1)?;
            rows.push((prefix(&values[0], self.keys[0]), &before[..before.len() - log.len()]));
        }
        rows.sort_unstable_by_key(|(prefix, _)| *prefix);
        let (width, mut tied) = (values.len(), Vec::new());
        for alike in rows.chunk_by_mut(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1) {
            tied.clear();
            reserve(&mut tied, alike.len() * width)?;
            for (number, row) in alike.iter_mut().enumerate() {
                self.rows.read(&mut { row.1 }, &mut values)?;
                tied.append(&mut values);
                // The prefix has done its work, and gives its place to where the row's values lie.
                row.0 = (number * width) as u64;
            }
            alike.sort_unstable_by(|(ours, our_bytes), (theirs, their_bytes)| {
                let pairs = tied[*ours as usize..].iter().zip(&tied[*theirs as usize..][..width]);
                let options = self.keys.iter().copied().chain(std::iter::repeat(RISING));
                let mut orders = pairs.zip(options).map(|((a, b), options)| compare(a, b, options));
                orders.find(|order| order.is_ne()).unwrap_or_else(|| our_bytes.cmp(their_bytes))
            });
        }
        Ok(rows)
    }
}

fn prefix(key: &Value<'_>, options: SortOptions) -> u64 {
    match key {
        Value::Null if options.nulls_first => 0,
        Value::Null => u64::MAX,
        Value::Tuple(fields) if let Some(first) = fields.first() => prefix(first, options),
        _ if options.descending => !key.sort_prefix(),
        _ => key.sort_prefix(),
    }
}

fn compare(a: &Value<'_>, b: &Value<'_>, options: SortOptions) -> Ordering {
    match (a, b) {
        (Value::Null, _) | (_, Value::Null) if options.nulls_first => b.is_null().cmp(&a.is_null()),
        (Value::Null, _) | (_, Value::Null) => a.is_null().cmp(&b.is_null()),
        (Value::Tuple(a), Value::Tuple(b)) => {
            let mut orders = a.iter().zip(b).map(|(a, b)| compare(a, b, options));
            orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
        }
        _ if options.descending => b.cmp(a),
        _ => a.cmp(b),
    }
}

impl AggregateKernel for Sorted {
    fn states(self: Arc<Self>) -> Result<Box<dyn States>> {
        Ok(Box::new(Logs { kernel: self, logs: Vec::new(), bytes: 0 }))
    }
}

struct Logs {
    kernel: Arc<Sorted>,
    /// Each group's rows, as they came.
    logs: Vec<Vec<u8>>,
    bytes: usize,
}

impl Logs {
    fn append(&mut self, group: usize, rows: &[u8]) -> Result<(), Error> {
        let log = &mut self.logs[group];
        let before = log.capacity();
        reserve(log, rows.len())?;
        log.extend_from_slice(rows);
        self.bytes += log.capacity() - before;
        Ok(())
    }

    fn remove(&mut self, groups: std::ops::Range<usize>) {
        self.bytes -= self.logs.drain(groups).map(|log| log.capacity()).sum::<usize>();
    }
}

impl States for Logs {
    fn resize(&mut self, groups: usize) -> Result<()> {
        self.remove(groups.min(self.logs.len())..self.logs.len());
        self.logs.resize_with(groups, Vec::new);
        Ok(())
    }

    fn discard(&mut self, groups: usize) -> Result<()> {
        self.remove(0..groups);
        Ok(())
    }

    fn reset(&mut self, group: usize) -> Result<()> {
        self.bytes -= std::mem::take(&mut self.logs[group]).capacity();
        Ok(())
    }

    fn update(&mut self, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
        Ok(Arc::clone(&self.kernel).rows.each_row(batch, |row, bytes| self.append(groups.of(row), bytes))?)
    }

    fn update_row(&mut self, row: Row<'_>, group: usize) -> Result<()> {
        let mut bytes = Vec::new();
        self.kernel.rows.write(row.values, &mut bytes)?;
        Ok(self.append(group, &bytes)?)
    }

    fn merge(&mut self, partials: &ArrayRef, groups: Groups<'_>) -> Result<()> {
        for (row, log) in partials.as_binary::<i32>().iter().enumerate() {
            self.append(groups.of(row), log.unwrap_or_default())?;
        }
        Ok(())
    }

    fn combine(&mut self, into: usize, source: Option<&dyn States>, from: usize) -> Result<()> {
        match source {
            Some(source) => self.append(into, &same_kind::<Self>(source)?.logs[from])?,
            None => {
                let mut copy = Vec::new();
                reserve(&mut copy, self.logs[from].len())?;
                copy.extend_from_slice(&self.logs[from]);
                self.append(into, &copy)?;
            }
        }
        Ok(())
    }

    fn partials(&self, groups: Groups<'_>) -> Result<ArrayRef> {
        let mut builder = Builder::new(&Type::ByteArray, groups.iter().len())?;
        groups.iter().try_for_each(|group| builder.push_bytes(&self.logs[group]))?;
        Ok(builder.finish()?)
    }

    fn finish(&self, groups: Groups<'_>) -> Result<ArrayRef> {
        let Sorted { inner, rows, .. } = &*self.kernel;
        let mut states = inner.states(groups.iter().len())?;
        for (place, group) in groups.iter().enumerate() {
            let sorted = self.kernel.sort(&self.logs[group])?;
            inner.replay(&mut **states, place, rows, sorted.into_iter().map(|(_, row)| row))?;
        }
        states.finish(Groups::Range(0..groups.iter().len()))
    }

    fn size(&self) -> Result<usize> {
        Ok(self.bytes + self.logs.capacity() * size_of::<Vec<u8>>())
    }
}
