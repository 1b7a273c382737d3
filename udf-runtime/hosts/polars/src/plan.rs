//! One call, bound to the types of its columns and the values of its constants.

use udf_runtime::arrow::array::cast::AsArray;
use udf_runtime::arrow::array::ffi::FFI_ArrowArray;
use udf_runtime::arrow::array::{Array, ArrayRef, new_empty_array};
use udf_runtime::arrow::schema::ffi::FFI_ArrowSchema;
use udf_runtime::arrow::schema::{DataType, Field};
use udf_runtime::host::arrays::recode;
use udf_runtime::host::{AsText, Planned, omitting};
use udf_runtime::{Argument, Error, FunctionKind, GroupStates, Groups, Input, Type, Value, from_arrow};

use crate::batches::each_batch;
use crate::request::{Mode, Request};
use crate::{interrupt, series, types};

pub(crate) struct Plan {
    pub(crate) planned: Planned,
    /// Of each series. There may be one more than the arguments use, which counts only for its length.
    data_types: Vec<DataType>,
    mode: Mode,
    as_text: AsText,
    /// What Polars is told of the result, but for its name.
    result: Field,
    /// For each row parameter: its constant, or `None` for the next series.
    constants: Vec<Option<ArrayRef>>,
}

/// The most rows in a batch, and so in a chunk of the result. The allocator reuses blocks of this size, but maps a whole
/// column's afresh, and the page faults then cost several times what a simple function does.
const BATCH_ROWS: usize = 1 << 17;

/// The most groups whose states are kept at once.
const BATCH_GROUPS: usize = 1 << 10;

impl Plan {
    pub(crate) fn new(request: Request, data_types: Vec<DataType>) -> Result<Self, Error> {
        let function = omitting(&request.function, &request.omitted)?;
        let refuse = |error: Error| Error::planning(error).of_function(&function);
        let mode = request.mode;
        let mut columns = data_types.iter().map(|data_type| match data_type {
            DataType::LargeList(item) if mode == Mode::Imploded => item.data_type(),
            _ => data_type,
        });
        let mut arguments = Vec::new();
        for constant in &request.arguments {
            arguments.push(match constant {
                Some(constant) => Argument::constant(constant.ty.clone(), constant.value.borrowed()),
                None => {
                    let data_type = columns.next().ok_or_else(|| Error::planning("a column is missing"));
                    Argument::column(data_type.and_then(from_arrow).map_err(refuse)?)
                }
            });
        }
        let planned = Planned::new(&function, &arguments)?;
        // Polars has no parameters, so a constant that is missing now will never come.
        if function.kind() == FunctionKind::Aggregate {
            planned.aggregate().map(drop)
        } else {
            planned.scalar().map(drop)
        }?;
        types::check_output(planned.result()).map_err(refuse)?;
        let array = |argument: &Argument| {
            argument.value().map(|value| Value::to_array(std::slice::from_ref(value), argument.ty())).transpose()
        };
        let constants = arguments[..planned.call().contract().row_arguments().len()].iter().map(array);
        let constants = constants.collect::<Result<_, _>>().map_err(refuse)?;
        let as_text = AsText::new(planned.result(), &[Type::Uuid, Type::Interval]);
        let result =
            types::with_enums(&Field::new("", as_text.data_type(planned.data_type())?, true), planned.result());
        Ok(Self { planned, data_types, mode, as_text, result, constants })
    }

    /// The output's field. As with Polars' own expressions, it takes the name of the first input.
    pub(crate) fn field(&self, inputs: &[&FFI_ArrowSchema]) -> Result<FFI_ArrowSchema, Error> {
        let name = inputs.first().and_then(|first| first.name()).unwrap_or_default();
        Ok(FFI_ArrowSchema::try_from(self.result.clone().with_name(name))?)
    }

    /// The chunks of the result, never none, from the chunks of each series.
    pub(crate) fn run(&self, inputs: Vec<Vec<FFI_ArrowArray>>) -> Result<Vec<ArrayRef>, Error> {
        let column = |(chunks, data_type): (Vec<FFI_ArrowArray>, &DataType)| {
            chunks.into_iter().filter(|chunk| !chunk.is_empty()).map(|chunk| series::import(chunk, data_type)).collect()
        };
        let columns = inputs.into_iter().zip(&self.data_types).map(column).collect::<Result<Vec<_>, _>>()?;
        let (function, mut chunks) = (self.planned.call().function(), Vec::new());
        match (function.kind(), self.mode) {
            (FunctionKind::Aggregate, Mode::Plain) => {
                let mut states = self.planned.aggregate()?.states(1)?;
                self.update(&mut states, 0, &columns)?;
                chunks.push(states.finish(Groups::One(0))?);
            }
            (FunctionKind::Aggregate, Mode::Imploded) => {
                each_batch(function, &columns, BATCH_GROUPS, |series, groups| {
                    self.aggregate(&series, groups).map(|results| chunks.push(results))
                })?
            }
            (FunctionKind::Aggregate, Mode::Running) => {
                let mut states = self.planned.aggregate()?.states(1)?;
                each_batch(function, &columns, BATCH_ROWS, |series, rows| {
                    states.running(&self.with_constants(series), rows, 0).map(|results| chunks.push(results))
                })?;
            }
            _ => {
                let scalar = self.planned.scalar()?;
                let mut call = || {
                    each_batch(function, &columns, BATCH_ROWS, |series, rows| {
                        scalar.call(&self.with_constants(series), rows).map(|results| chunks.push(results))
                    })
                };
                // Only a kernel that is not a row loop can wait.
                if scalar.may_keep_inputs() { interrupt::watching_signal(call) } else { call() }?;
            }
        }
        if chunks.is_empty() {
            return Ok(vec![new_empty_array(self.result.data_type())]);
        }
        let shown = |chunk: ArrayRef| match self.as_text.array(chunk)? {
            same if same.data_type() == self.result.data_type() => Ok(same),
            with_enums => recode(&with_enums, self.result.data_type()),
        };
        chunks.into_iter().map(shown).collect()
    }

    fn with_constants(&self, series: Vec<Input>) -> Vec<Input> {
        let mut series = series.into_iter();
        let input = |constant: &Option<ArrayRef>| constant.clone().map(Input::Constant).or_else(|| series.next());
        self.constants.iter().filter_map(input).collect()
    }

    fn update(&self, states: &mut GroupStates, group: usize, columns: &[Vec<ArrayRef>]) -> Result<(), Error> {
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
