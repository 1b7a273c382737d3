//! Runs a bound call on whole columns.

use udf_runtime::arrow::array::cast::AsArray;
use udf_runtime::arrow::array::{Array, ArrayRef, new_empty_array};
use udf_runtime::arrow::schema::DataType;
use udf_runtime::host::{AsText, Planned};
use udf_runtime::{Argument, Error, FunctionKind, GroupStates, Groups, Input, Type, Value};

use crate::batches::each_batch;
use crate::interrupt;
use crate::request::Mode;

pub(crate) struct Runner {
    pub(crate) planned: Planned,
    as_text: AsText,
    /// For each row parameter: its constant, or `None` for the next series.
    constants: Vec<Option<ArrayRef>>,
}

/// The most rows in a batch, and so in a chunk of the result. The allocator reuses blocks of this size, but maps a whole
/// column's afresh, and the page faults then cost several times what a simple function does.
pub(crate) const BATCH_ROWS: usize = 1 << 17;

/// The most groups whose states are kept at once.
const BATCH_GROUPS: usize = 1 << 10;

impl Runner {
    /// For the call that was planned with these arguments.
    pub(crate) fn new(planned: Planned, arguments: &[Argument]) -> Result<Self, Error> {
        let array = |argument: &Argument| {
            argument.value().map(|value| Value::to_array(std::slice::from_ref(value), argument.ty())).transpose()
        };
        let constants = arguments[..planned.call().contract().row_arguments().len()].iter().map(array);
        let refuse = |error: Error| Error::planning(error).of_function(planned.call().function());
        let constants = constants.collect::<Result<_, _>>().map_err(refuse)?;
        Ok(Self { as_text: AsText::new(planned.result(), &[Type::Uuid, Type::Interval]), constants, planned })
    }

    /// That of the results.
    pub(crate) fn data_type(&self) -> Result<DataType, Error> {
        self.as_text.data_type(self.planned.data_type())
    }

    /// The chunks of the result, never none, from the chunks of each column. A scalar takes `most` rows at a time.
    pub(crate) fn run(&self, mode: Mode, columns: &[Vec<ArrayRef>], most: usize) -> Result<Vec<ArrayRef>, Error> {
        let (function, mut chunks) = (self.planned.call().function(), Vec::new());
        match (function.kind(), mode) {
            (FunctionKind::Aggregate, Mode::Plain) => {
                let mut states = self.planned.aggregate()?.states(1)?;
                self.update(&mut states, 0, columns)?;
                chunks.push(states.finish(Groups::One(0))?);
            }
            (FunctionKind::Aggregate, Mode::Imploded) => {
                each_batch(function, columns, BATCH_GROUPS, |series, groups| {
                    self.aggregate(&series, groups).map(|results| chunks.push(results))
                })?
            }
            (FunctionKind::Aggregate, Mode::Running) => {
                let mut states = self.planned.aggregate()?.states(1)?;
                each_batch(function, columns, BATCH_ROWS, |series, rows| {
                    states.running(&self.with_constants(series), rows, 0).map(|results| chunks.push(results))
                })?;
            }
            _ => {
                let scalar = self.planned.scalar()?;
                let mut call = || {
                    each_batch(function, columns, most, |series, rows| {
                        scalar.call(&self.with_constants(series), rows).map(|results| chunks.push(results))
                    })
                };
                // Only a kernel that is not a row loop can wait.
                if scalar.may_keep_inputs() { interrupt::watching_signal(call) } else { call() }?;
            }
        }
        if chunks.is_empty() {
            return Ok(vec![new_empty_array(&self.data_type()?)]);
        }
        chunks.into_iter().map(|chunk| self.shown(chunk)).collect()
    }

    /// Results with the types that Python's libraries lack as text.
    pub(crate) fn shown(&self, results: ArrayRef) -> Result<ArrayRef, Error> {
        self.as_text.array(results)
    }

    fn with_constants(&self, series: Vec<Input>) -> Vec<Input> {
        let mut series = series.into_iter();
        let input = |constant: &Option<ArrayRef>| constant.clone().map(Input::Constant).or_else(|| series.next());
        self.constants.iter().filter_map(input).collect()
    }

    pub(crate) fn update(
        &self,
        states: &mut GroupStates,
        group: usize,
        columns: &[Vec<ArrayRef>],
    ) -> Result<(), Error> {
        each_batch(self.planned.call().function(), columns, BATCH_ROWS, |series, rows| {
            states.update(&self.with_constants(series), rows, Groups::One(group), None)
        })
    }

    /// The result for each of the groups, from series that have a list of each one's rows.
    fn aggregate(&self, series: &[Input], groups: usize) -> Result<ArrayRef, Error> {
        let mut states = self.planned.aggregate()?.states(groups)?;
        if let Some((columns, numbers)) = together(series, groups) {
            states.update(&self.with_constants(columns), numbers.len(), Groups::Each(&numbers), None)?;
            return states.finish(Groups::Range(0..groups));
        }
        for group in 0..groups {
            let rows = |lists: &Input| {
                let list =
                    lists.array().as_list::<i64>().value(if matches!(lists, Input::Column(_)) { group } else { 0 });
                Vec::from_iter((!list.is_empty()).then_some(list))
            };
            self.update(&mut states, group, &Vec::from_iter(series.iter().map(rows)))?;
        }
        states.finish(Groups::Range(0..groups))
    }
}

/// The rows of all the groups as one batch, with each row's group, if the groups are small and the series line up.
fn together(series: &[Input], groups: usize) -> Option<(Vec<Input>, Vec<usize>)> {
    let lists: Vec<_> = series.iter().map(|lists| lists.array().as_list::<i64>()).collect();
    let lengths = || lists[0].offsets().lengths();
    let rows: usize = lengths().sum();
    let is_aligned = lists.iter().all(|list| list.len() == groups && list.offsets().lengths().eq(lengths()));
    (is_aligned && rows <= BATCH_ROWS * groups / BATCH_GROUPS).then(|| {
        let mut numbers = Vec::with_capacity(rows);
        lengths().enumerate().for_each(|(group, length)| numbers.extend(std::iter::repeat_n(group, length)));
        (lists.iter().map(|list| list.values().slice(list.offsets()[0] as usize, rows).into()).collect(), numbers)
    })
}
