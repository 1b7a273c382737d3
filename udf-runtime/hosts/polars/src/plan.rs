//! One call, bound to the types of its columns and the values of its constants.

use udf_runtime::arrow::array::ArrayRef;
use udf_runtime::arrow::array::ffi::FFI_ArrowArray;
use udf_runtime::arrow::schema::ffi::FFI_ArrowSchema;
use udf_runtime::arrow::schema::{DataType, Field};
use udf_runtime::host::arrays::recode;
use udf_runtime::host::{Planned, omitting};
use udf_runtime::{Argument, Error, FunctionKind, from_arrow};

use crate::request::{Mode, Request};
use crate::runner::{BATCH_ROWS, Runner};
use crate::{series, types};

pub(crate) struct Plan {
    runner: Runner,
    /// Of each series. There may be one more than the arguments use, which counts only for its length.
    data_types: Vec<DataType>,
    mode: Mode,
    /// What Polars is told of the result, but for its name.
    result: Field,
}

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
        let runner = Runner::new(planned, &arguments)?;
        let result = types::with_enums(&Field::new("", runner.data_type()?, true), runner.planned.result());
        Ok(Self { runner, data_types, mode, result })
    }

    pub(crate) fn planned(&self) -> &Planned {
        &self.runner.planned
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
        let with_enums = |chunk: &ArrayRef| recode(chunk, self.result.data_type());
        self.runner.run(self.mode, &columns, BATCH_ROWS)?.iter().map(with_enums).collect()
    }
}
