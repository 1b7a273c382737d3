//! Merges stored states. A group's first state says which call of the aggregate to bind.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};

use arrow_array::ArrayRef;
use arrow_array::cast::AsArray;
use lru::LruCache;
use udf_schema::Type;

use super::stored::{Header, Storing, opened};
use crate::contract::{AggregateKernel, Batch, Completed, Groups, Kernel, States, only_value};
use crate::error::{Contained, Error, Result, guard};
use crate::types::{closed, same};
use crate::value::Value;

const ONLY: Groups<'static> = Groups::One(0);
const MOST_BINDINGS: NonZeroUsize = NonZeroUsize::new(16).unwrap();

/// Binds the call that a header describes, and names its implementation.
type Bind = dyn Fn(&Header) -> Result<(Completed, String), Error> + Send + Sync;

pub(crate) struct Merging {
    bind: Arc<Bind>,
    /// The type of the aggregate's result, or `None` to give the merged state.
    result: Option<Type>,
    bindings: Mutex<LruCache<Vec<u8>, Arc<Binding>>>,
}

struct Binding {
    header: Header,
    implementation: String,
    storing: Storing,
    kernel: Arc<dyn AggregateKernel>,
    output: Type,
}

impl Merging {
    pub(crate) fn new(bind: Arc<Bind>, result: Option<Type>) -> Self {
        Self { bind, result, bindings: Mutex::new(LruCache::new(MOST_BINDINGS)) }
    }

    fn binding(&self, bytes: &[u8]) -> Result<Arc<Binding>, Error> {
        let bindings = || self.bindings.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = bindings().get(bytes) {
            return Ok(known.clone());
        }
        let header = Header::from_bytes(bytes).ok_or_else(malformed)?;
        let (Completed { kernel: Kernel::Aggregate(kernel, partial), output, .. }, implementation) =
            (self.bind)(&header)?
        else {
            return Err(Error::planning("its factory did not complete the contract of an aggregate"));
        };
        let partial = closed(&partial.to_field().ty);
        if !same(&header.partial, &partial) {
            let why = format!("the state of {header} was stored as {}, but is now {partial}", header.partial);
            return Err(Error::bad_row(why));
        }
        let (storing, output) = (Storing::new(&header)?, closed(&output.ty));
        let binding = Arc::new(Binding { header, implementation, storing, kernel, output });
        bindings().put(bytes.to_vec(), binding.clone());
        Ok(binding)
    }
}

fn malformed() -> Error {
    Error::bad_row("the stored state is malformed")
}

impl AggregateKernel for Merging {
    fn states(self: Arc<Self>) -> Result<Box<dyn States>> {
        Ok(Box::new(Merged { kernel: self, groups: Vec::new(), bytes: 0 }))
    }
}

struct Group {
    binding: Arc<Binding>,
    state: Contained<Box<dyn States>>,
    bytes: usize,
}

impl Group {
    fn new(binding: Arc<Binding>) -> Result<Self> {
        let mut state = Contained::new(Arc::clone(&binding.kernel).states()?);
        state.resize(1)?;
        Ok(Self { binding, state, bytes: 0 })
    }

    fn add(&mut self, mut bytes: &[u8]) -> Result<()> {
        let Binding { storing, header, .. } = &*self.binding;
        let partial = storing.partial.read(&mut bytes).ok().filter(|_| bytes.is_empty()).ok_or_else(malformed)?;
        self.state.merge(&Value::to_array(&[partial], &header.partial)?, ONLY)?;
        self.bytes = self.state.size()?;
        Ok(())
    }

    fn partial(&self) -> Result<Value<'static>> {
        only_value(&self.state.partials(ONLY)?)
    }

    /// An engine with no static types can only guess those of a group of nulls, so such a state's types do not count.
    fn has_no_rows(&self) -> Result<bool> {
        Ok(self.partial()? == Self::new(self.binding.clone())?.partial()?)
    }

    fn result(&self, wanted: &Type) -> Result<Value<'static>> {
        let Binding { header, output, .. } = &*self.binding;
        if !same(output, wanted) && !self.has_no_rows()? {
            return Err(Error::bad_row(format!("the state of {header} gives '{output}', not '{wanted}'")).into());
        }
        self.state.finish_row(0)
    }
}

struct Merged {
    kernel: Arc<Merging>,
    /// None until a group has a state.
    groups: Vec<Option<Group>>,
    bytes: usize,
}

impl Merged {
    fn add(&mut self, stored: &[u8], group: usize) -> Result<()> {
        let (header, partial) = opened(stored)?;
        let before = self.take(group);
        let after = match before {
            Some(mut ours) if ours.binding.storing.header == header => ours.add(partial).map(|()| ours)?,
            _ => {
                let mut theirs = Group::new(self.kernel.binding(header)?)?;
                theirs.add(partial)?;
                match before {
                    Some(ours) => reconciled(ours, theirs, partial)?,
                    None => theirs,
                }
            }
        };
        self.bytes += after.bytes;
        self.groups[group] = Some(after);
        Ok(())
    }

    fn take(&mut self, group: usize) -> Option<Group> {
        self.groups[group].take().inspect(|group| self.bytes -= group.bytes)
    }

    fn add_all(&mut self, states: &ArrayRef, is_live: impl Fn(usize) -> bool, groups: Groups<'_>) -> Result<()> {
        for (row, stored) in states.as_binary::<i32>().iter().enumerate().filter(|(row, _)| is_live(*row)) {
            guard(|| stored.map_or(Ok(()), |stored| self.add(stored, groups.of(row))))
                .map_err(|error| error.at_row(row))?;
        }
        Ok(())
    }

    fn each(
        &self,
        groups: Groups<'_>,
        ty: &Type,
        value: impl Fn(&Group) -> Result<Value<'static>>,
    ) -> Result<ArrayRef> {
        let values = groups.iter().map(|group| self.groups[group].as_ref().map_or(Ok(Value::Null), &value));
        Ok(Value::to_array(&values.collect::<Result<Vec<_>>>()?, ty)?)
    }
}

/// Merges two groups whose headers differ, if only in their spelling. `partial` is all that `theirs` holds.
fn reconciled(mut ours: Group, theirs: Group, partial: &[u8]) -> Result<Group> {
    let (a, b) = (ours.binding.clone(), theirs.binding.clone());
    let has_same_constants = a.header.given_constants() == b.header.given_constants();
    match has_same_constants {
        true if a.implementation == b.implementation && a.header.has_same_types(&b.header) => {
            ours.add(partial).map(|()| ours)
        }
        true if theirs.has_no_rows()? => Ok(ours),
        true if ours.has_no_rows()? => Ok(theirs),
        _ => {
            let what = if has_same_constants { "types" } else { "constants" };
            Err(Error::bad_row(format!("the states were made with other {what}: {} and {}", a.header, b.header)).into())
        }
    }
}

impl States for Merged {
    fn resize(&mut self, groups: usize) -> Result<()> {
        (groups..self.groups.len()).for_each(|group| _ = self.take(group));
        self.groups.resize_with(groups, || None);
        Ok(())
    }

    fn discard(&mut self, groups: usize) -> Result<()> {
        (0..groups).for_each(|group| _ = self.take(group));
        self.groups.drain(..groups);
        Ok(())
    }

    fn reset(&mut self, group: usize) -> Result<()> {
        self.take(group);
        Ok(())
    }

    fn update(&mut self, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
        self.add_all(&batch.column(0)?, |row| batch.live().is_none_or(|live| live.is_valid(row)), groups)
    }

    fn merge(&mut self, partials: &ArrayRef, groups: Groups<'_>) -> Result<()> {
        self.add_all(partials, |_| true, groups)
    }

    fn partials(&self, groups: Groups<'_>) -> Result<ArrayRef> {
        self.each(groups, &Type::ByteArray, |group| Ok(group.binding.storing.stored(&group.partial()?)?.into()))
    }

    fn finish(&self, groups: Groups<'_>) -> Result<ArrayRef> {
        match &self.kernel.result {
            Some(ty) => self.each(groups, ty, |group| group.result(ty)),
            None => self.partials(groups),
        }
    }

    fn size(&self) -> Result<usize> {
        Ok(self.bytes + self.groups.capacity() * size_of::<Option<Group>>())
    }
}
