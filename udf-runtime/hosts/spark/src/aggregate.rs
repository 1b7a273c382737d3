//! Runs an aggregate over a group's log.
//!
//! Spark never says when it has done with a state, so none stays here. A group's state is a log of bytes on the Java
//! heap, which `Log.java` keeps. An entry is the byte 0, a row's arguments and the constants; or the byte 1, the
//! constants and a state in its partial schema. Each call here folds a log into a new state and drops that again.

use udf_runtime::{Aggregate, Error, GroupStates, Groups, Input, Type, Value, from_arrow};

use crate::bindings::Bindings;
use crate::layout::Layout;
use crate::plan::Plan;
use crate::wire::{self, Reader};

const GROUP: Groups<'_> = Groups::One(0);

pub(crate) struct AggregateSite {
    plan: Plan,
    bindings: Bindings<Bound>,
}

struct Bound {
    aggregate: Aggregate,
    partial: Type,
    layout: Layout,
}

/// A log's entries, sorted by kind.
struct Entries<'a> {
    constants: Option<&'a [u8]>,
    rows: usize,
    columns: Vec<Vec<Value<'a>>>,
    partials: Vec<Value<'a>>,
}

impl AggregateSite {
    pub(crate) fn new(plan: Plan) -> Self {
        Self { plan, bindings: Bindings::new() }
    }

    /// Writes, as a `bytearray`, a log of one entry that stands for all of this one.
    pub(crate) fn compact(&mut self, log: &[u8], output: &mut Vec<u8>) -> Result<(), Error> {
        let mut entry = Vec::new();
        if let Some((states, constants)) = self.fold(log)? {
            let partial = Value::from_array(&states.partials(GROUP)?)?.pop().unwrap_or_default();
            entry.push(1);
            entry.extend(constants);
            let layout = &bound(&mut self.bindings, &self.plan, constants)?.layout;
            wire::write(&partial, layout, &mut entry).map_err(|error| self.plan.blame(&error))?;
        }
        wire::write_bytes(&entry, output).map_err(|error| self.plan.blame(&error))
    }

    /// Writes the group's result.
    pub(crate) fn finish(&mut self, log: &[u8], output: &mut Vec<u8>) -> Result<(), Error> {
        // A null would be a wrong answer for a count.
        let why = "it has no result over no rows in Spark, since no row has brought its constant arguments";
        let (states, _) = self.fold(log)?.ok_or_else(|| self.plan.refuse(why))?;
        self.plan.write_result(&states.finish_row(0)?, output)
    }

    /// The log's state and constants; `None` if the call has constants and no row has brought them.
    fn fold<'a>(&mut self, log: &'a [u8]) -> Result<Option<(GroupStates, &'a [u8])>, Error> {
        let Entries { constants, rows, columns, partials } = self.entries(log)?;
        let Some(constants) = constants else { return Ok(None) };
        let Bound { aggregate, partial, .. } = bound(&mut self.bindings, &self.plan, constants)?;
        let array = |values: &[Value<'_>], ty| Value::to_array(values, ty).map_err(|error| self.plan.blame(&error));
        let mut states = aggregate.states(1)?;
        if !partials.is_empty() {
            states.merge(&array(&partials, partial)?, GROUP)?;
        }
        if rows > 0 {
            let inputs = columns.iter().zip(&self.plan.rows).map(|(values, parameter)| array(values, &parameter.ty));
            let inputs = inputs.map(|array| array.map(Input::Column)).collect::<Result<Vec<_>, _>>()?;
            states.update(&inputs, rows, GROUP, None)?;
        }
        Ok(Some((states, constants)))
    }

    fn entries<'a>(&mut self, log: &'a [u8]) -> Result<Entries<'a>, Error> {
        let plan = &self.plan;
        // Exact for numbers, and bounded for a log that is mostly one large state.
        let likely_rows = (log.len() / (1 + 9 * plan.rows.len())).min(1024);
        let mut entries = Entries {
            constants: plan.constants.is_empty().then_some(&[]),
            rows: 0,
            columns: plan.rows.iter().map(|_| Vec::with_capacity(likely_rows)).collect(),
            partials: Vec::new(),
        };
        let mut reader = Reader(log);
        while !reader.0.is_empty() {
            let is_partial = reader.flag()?;
            if !is_partial {
                for (parameter, column) in plan.rows.iter().zip(&mut entries.columns) {
                    let slot = column.push_mut(Value::Null);
                    parameter.fill(&mut reader, slot).map_err(|error| plan.blame(&error))?;
                }
                entries.rows += 1;
            }
            let constants = match entries.constants {
                Some(known @ []) => known,
                Some(known) => {
                    let varied = || plan.refuse("its constant arguments must be the same in every row of a group");
                    reader.0 = reader.0.strip_prefix(known).ok_or_else(varied)?;
                    known
                }
                None => {
                    let start = reader.0;
                    for parameter in &plan.constants {
                        parameter.read(&mut reader).map_err(|error| plan.blame(&error))?;
                    }
                    *entries.constants.insert(&start[..start.len() - reader.0.len()])
                }
            };
            if is_partial {
                let layout = &bound(&mut self.bindings, plan, constants)?.layout;
                entries.partials.push(reader.value(layout).map_err(|error| plan.blame(&error))?);
            }
        }
        Ok(entries)
    }
}

fn bound<'a>(bindings: &'a mut Bindings<Bound>, plan: &Plan, constants: &[u8]) -> Result<&'a Bound, Error> {
    bindings.get(constants, || {
        let aggregate = plan.with_constants(constants)?.aggregate()?;
        let (partial, layout) =
            (from_arrow(aggregate.partial_data_type())?, Layout::of(aggregate.partial_data_type())?);
        Ok(Bound { aggregate, partial, layout })
    })
}
