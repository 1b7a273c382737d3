//! DISTINCT, as an aggregate around any other.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use arrow_array::ArrayRef;
use udf_schema::{Field, Type};

use crate::column::Column;
use crate::contract::{AggregateKernel, Batch, Groups, Input, Row, States};
use crate::error::{Error, Result};
use crate::types::Shape;
use crate::value::Value;

pub(super) struct Distinct {
    inner: Arc<dyn AggregateKernel>,
    types: Vec<Type>,
    /// A bag of each different row, after the number of times that it was seen.
    pub(super) partial: Type,
}

impl Distinct {
    pub(super) fn new(inner: Arc<dyn AggregateKernel>, types: &[Type]) -> Self {
        let fields = [Field::named("times", Type::Long)].into_iter().chain(types.iter().cloned().map(Field::from));
        Self { inner, types: types.to_vec(), partial: Type::Bag(fields.collect()) }
    }
}

impl AggregateKernel for Distinct {
    fn states(self: Arc<Self>) -> Result<Box<dyn States>> {
        let inner = RefCell::new(Arc::clone(&self.inner).states()?);
        Ok(Box::new(Sets { kernel: self, inner, sets: Vec::new(), bytes: 0 }))
    }

    fn retracts(&self) -> bool {
        true
    }
}

type DistinctRow = Vec<Value<'static>>;

#[derive(Default)]
struct Set {
    /// Ordered, so that a sum of floats does not depend on a hasher's seed.
    times: BTreeMap<DistinctRow, i64>,
    /// The inner state holds a row that has left, or lacks one.
    is_stale: Cell<bool>,
    is_running: Cell<bool>,
}

struct Sets {
    kernel: Arc<Distinct>,
    inner: RefCell<Box<dyn States>>,
    sets: Vec<Set>,
    bytes: usize,
}

fn weight(key: &DistinctRow) -> usize {
    2 * size_of::<(DistinctRow, i64)>() + key.iter().map(|value| size_of_val(value) + value.heap_size()).sum::<usize>()
}

impl Sets {
    fn count(&mut self, key: DistinctRow, change: i64, group: usize) -> Result<()> {
        let set = &mut self.sets[group];
        match set.times.get_mut(&key) {
            Some(times) if times.saturating_add(change) > 0 => *times = times.saturating_add(change),
            Some(_) => {
                set.times.remove(&key);
                set.is_stale.set(true);
                self.bytes -= weight(&key);
            }
            None if change > 0 => {
                // Only a running window, which has asked for a result before, gains by keeping up with each row.
                if set.is_running.get() && !set.is_stale.get() {
                    self.inner.get_mut().update_row(Row { values: &key, types: &self.kernel.types }, group)?;
                } else {
                    set.is_stale.set(true);
                }
                self.bytes += weight(&key);
                set.times.insert(key, change);
            }
            None => {}
        }
        Ok(())
    }

    fn count_batch(&mut self, batch: &Batch<'_>, change: i64, groups: Groups<'_>) -> Result<()> {
        let columns =
            batch.inputs.iter().map(|input| Column::new(input.array(), &Shape::ANY)).collect::<Result<Vec<_>, _>>()?;
        for row in (0..batch.rows).filter(|row| batch.live().is_none_or(|live| live.is_valid(*row))) {
            let value = |(column, input): (&Column, &Input)| {
                column.value(if matches!(input, Input::Column(_)) { row } else { 0 }).into_owned()
            };
            self.count(columns.iter().zip(batch.inputs).map(value).collect(), change, groups.of(row))?;
        }
        Ok(())
    }

    fn refresh(&self, group: usize) -> Result<()> {
        let (set, mut inner) = (&self.sets[group], self.inner.borrow_mut());
        set.is_running.set(true);
        if set.is_stale.get() {
            inner.reset(group)?;
            let types = &self.kernel.types;
            let column = |(position, ty)| {
                Value::to_array(
                    &set.times.keys().map(|key: &DistinctRow| Value::borrowed(&key[position])).collect::<Vec<_>>(),
                    ty,
                )
            };
            let inputs = types
                .iter()
                .enumerate()
                .map(column)
                .map(|array| array.map(Input::Column))
                .collect::<Result<Vec<_>, _>>()?;
            let batch = Batch::of(&inputs, types, set.times.len());
            if batch.rows > 0 {
                inner.update(&batch, Groups::One(group))?;
            }
            set.is_stale.set(false);
        }
        Ok(())
    }

    fn release(bytes: &mut usize, sets: impl Iterator<Item = Set>) {
        sets.for_each(|set| *bytes -= set.times.keys().map(weight).sum::<usize>());
    }
}

impl States for Sets {
    fn resize(&mut self, groups: usize) -> Result<()> {
        Self::release(&mut self.bytes, self.sets.drain(groups.min(self.sets.len())..));
        self.sets.resize_with(groups, Set::default);
        self.inner.get_mut().resize(groups)
    }

    fn discard(&mut self, groups: usize) -> Result<()> {
        Self::release(&mut self.bytes, self.sets.drain(..groups));
        self.sets.shrink_to(self.sets.len() * 2);
        self.inner.get_mut().discard(groups)
    }

    fn reset(&mut self, group: usize) -> Result<()> {
        Self::release(&mut self.bytes, [std::mem::take(&mut self.sets[group])].into_iter());
        self.inner.get_mut().reset(group)
    }

    fn update(&mut self, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
        self.count_batch(batch, 1, groups)
    }

    fn retract(&mut self, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
        self.count_batch(batch, -1, groups)
    }

    fn merge(&mut self, partials: &ArrayRef, groups: Groups<'_>) -> Result<()> {
        let malformed = || Error::execution("a partial state is malformed: it is not a set of counted rows");
        let column = Column::new(partials, &Shape::ANY)?;
        for row in 0..column.len() {
            let Value::Bag(elements) = column.value(row).into_owned() else { return Err(malformed().into()) };
            for element in elements {
                let mut key = match element {
                    Value::Tuple(fields) => fields,
                    only => vec![only],
                };
                let Value::Long(times @ 1..) = key.remove(0) else { return Err(malformed().into()) };
                self.count(key, times, groups.of(row))?;
            }
        }
        Ok(())
    }

    fn partials(&self, groups: Groups<'_>) -> Result<ArrayRef> {
        fn element<'a>((key, times): (&'a DistinctRow, &i64)) -> Value<'a> {
            let fields = [Value::Long(*times)].into_iter().chain(key.iter().map(Value::borrowed));
            if key.is_empty() { Value::Long(*times) } else { Value::Tuple(fields.collect()) }
        }
        let bags: Vec<_> =
            groups.iter().map(|group| Value::Bag(self.sets[group].times.iter().map(element).collect())).collect();
        Ok(Value::to_array(&bags, &self.kernel.partial)?)
    }

    fn finish(&self, groups: Groups<'_>) -> Result<ArrayRef> {
        groups.iter().try_for_each(|group| self.refresh(group))?;
        self.inner.borrow().finish(groups)
    }

    fn size(&self) -> Result<usize> {
        Ok(self.bytes + self.sets.capacity() * size_of::<Set>() + self.inner.borrow().size()?)
    }
}
