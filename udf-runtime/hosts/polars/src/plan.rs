//! One call, bound to the types of its columns and the values of its constants.

use udf_runtime::arrow::array::ffi::FFI_ArrowArray;
use udf_runtime::arrow::array::{ArrayRef, new_empty_array};
use udf_runtime::arrow::schema::DataType;
use udf_runtime::arrow::schema::ffi::{FFI_ArrowSchema, Flags};
use udf_runtime::host::{Planned, linked, with_type_names};
use udf_runtime::{Argument, Error, FunctionKind, Groups, Input, Value, from_arrow};

use crate::request::Request;
use crate::{series, types};

pub(crate) struct Plan {
    pub(crate) planned: Planned,
    /// Of each series. There may be one more than the arguments use, which counts only for its length.
    data_types: Vec<DataType>,
    /// For each row parameter: its constant, or `None` for the next series.
    constants: Vec<Option<ArrayRef>>,
}

/// The most rows in a batch, and so in a chunk of the result. The allocator reuses blocks of this size, but maps a whole
/// column's afresh, and the page faults then cost several times what a simple function does.
const BATCH_ROWS: usize = 1 << 17;

impl Plan {
    pub(crate) fn new(request: Request, data_types: Vec<DataType>) -> Result<Self, Error> {
        let function = with_type_names(linked()?.function(&request.function)?, types::cast_target);
        let refuse = |error: Error| Error::planning(error).in_function(&function);
        let mut columns = data_types.iter();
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
        Ok(Self { constants: constants.collect::<Result<_, _>>().map_err(refuse)?, planned, data_types })
    }

    /// The output's field. As with Polars' own expressions, it takes the name of the first input.
    pub(crate) fn field(&self, inputs: &[&FFI_ArrowSchema]) -> Result<FFI_ArrowSchema, Error> {
        let name = inputs.first().and_then(|first| first.name()).unwrap_or_default();
        Ok(FFI_ArrowSchema::try_from(self.planned.data_type())?.with_name(name)?.with_flags(Flags::NULLABLE)?)
    }

    /// The chunks of the result, never none, from the chunks of each series.
    pub(crate) fn run(&self, inputs: Vec<Vec<FFI_ArrowArray>>) -> Result<Vec<ArrayRef>, Error> {
        let column = |(chunks, data_type): (Vec<FFI_ArrowArray>, &DataType)| {
            chunks.into_iter().filter(|chunk| !chunk.is_empty()).map(|chunk| series::import(chunk, data_type)).collect()
        };
        let columns = inputs.into_iter().zip(&self.data_types).map(column).collect::<Result<Vec<_>, _>>()?;
        if self.planned.call().function().kind() == FunctionKind::Aggregate {
            let mut states = self.planned.aggregate()?.states(1)?;
            self.each_batch(&columns, |inputs, rows| states.update(inputs, rows, Groups::One(0), None))?;
            return Ok(vec![states.finish(Groups::One(0))?]);
        }
        let (scalar, mut chunks) = (self.planned.scalar()?, Vec::new());
        self.each_batch(&columns, |inputs, rows| scalar.call(inputs, rows).map(|chunk| chunks.push(chunk)))?;
        Ok(if chunks.is_empty() { vec![new_empty_array(scalar.data_type())] } else { chunks })
    }

    /// Cuts the columns wherever one of them starts a chunk. A column of one row stands for every row.
    fn each_batch(
        &self,
        columns: &[Vec<ArrayRef>],
        mut work: impl FnMut(&[Input], usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut left = self.rows(columns)?;
        let mut cursors: Vec<Cursor<'_>> = columns.iter().map(|chunks| Cursor::new(chunks, left)).collect();
        while left > 0 {
            let rows = cursors.iter().map(Cursor::in_chunk).fold(left.min(BATCH_ROWS), usize::min);
            let mut next = cursors.iter_mut().map(|cursor| cursor.take(rows));
            let input = |constant: &Option<ArrayRef>| constant.clone().map(Input::Constant).or_else(|| next.next());
            let inputs: Vec<Input> = self.constants.iter().filter_map(input).collect();
            next.for_each(drop);
            work(&inputs, rows)?;
            left -= rows;
        }
        Ok(())
    }

    fn rows(&self, columns: &[Vec<ArrayRef>]) -> Result<usize, Error> {
        let lengths = columns.iter().map(|chunks| chunks.iter().map(|chunk| chunk.len()).sum::<usize>());
        let mut lengths = lengths.filter(|length| *length != 1);
        let rows = lengths.next().unwrap_or(1);
        match lengths.find(|length| *length != rows) {
            None => Ok(rows),
            Some(other) => Err(Error::execution(format!("its arguments have different lengths: {rows} and {other}"))
                .in_function(self.planned.call().function())),
        }
    }
}

/// The rows of a column that are yet to be read.
struct Cursor<'a> {
    chunks: &'a [ArrayRef],
    offset: usize,
    is_constant: bool,
}

impl<'a> Cursor<'a> {
    fn new(chunks: &'a [ArrayRef], rows: usize) -> Self {
        Self { chunks, offset: 0, is_constant: rows > 1 && matches!(chunks, [only] if only.len() == 1) }
    }

    fn in_chunk(&self) -> usize {
        if self.is_constant { usize::MAX } else { self.chunks[0].len() - self.offset }
    }

    fn take(&mut self, rows: usize) -> Input {
        let chunk = &self.chunks[0];
        if self.is_constant {
            return Input::Constant(chunk.clone());
        }
        let taken = if rows == chunk.len() { chunk.clone() } else { chunk.slice(self.offset, rows) };
        self.offset += rows;
        if self.offset == chunk.len() {
            (self.chunks, self.offset) = (&self.chunks[1..], 0);
        }
        Input::Column(taken)
    }
}
