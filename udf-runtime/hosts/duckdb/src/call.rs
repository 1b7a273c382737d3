//! Calls as DuckDB plans and runs them, through either interface.

use std::ops::Range;

use udf_runtime::arrow::array::new_null_array;
use udf_runtime::{
    Argument, Call, Error, ErrorKind, Function, Input, Scalar, Table, TableRows, Type, Value, from_arrow,
};

use crate::Result;
use crate::sql_type::SqlType;
use crate::vector::{CHUNK_ROWS, Reader, Vector, write};

/// What DuckDB's planner knows of one argument.
pub(crate) struct Given {
    pub(crate) ty: SqlType,
    /// None for a column, and an error for a constant that could not be evaluated or read.
    pub(crate) constant: Option<Result<Input>>,
}

impl Given {
    fn value(&self) -> Option<Result<Argument>> {
        Some(self.constant.clone()?.and_then(|input| Argument::of(&input)))
    }

    /// A constant that fails counts as a column, so that it fails only for rows that reach it.
    fn argument(&self) -> Result<Argument> {
        self.value().and_then(Result::ok).map_or_else(|| from_arrow(&self.ty.arrow).map(Argument::column), Ok)
    }
}

/// A resolved call, and how to read its arguments.
pub(crate) struct Planned {
    pub(crate) call: Call,
    given: Vec<Given>,
}

impl Planned {
    pub(crate) fn new(function: &Function, given: Vec<Given>) -> Result<Self> {
        let argument = |(position, given): (usize, &Given)| {
            given.argument().map_err(|error| error.in_argument(function, position))
        };
        let call = function.resolve(&given.iter().enumerate().map(argument).collect::<Result<Vec<_>>>()?)?;
        if let Some(position) = call.missing_constant()
            && let Some(Err(error)) = given[position].value()
        {
            return Err(error.in_argument(function, position));
        }
        Ok(Self { call, given })
    }

    /// Whether both would run the same kernel on the same inputs.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let constant = |given: &Given| Some(given.constant.as_ref()?.as_ref().ok()?.array().clone());
        let is_same = |(ours, theirs): (&Given, &Given)| {
            ours.ty == theirs.ty && ours.ty.arrow == theirs.ty.arrow && constant(ours) == constant(theirs)
        };
        self.call.function() == other.call.function()
            && self.given.len() == other.given.len()
            && self.given.iter().zip(&other.given).all(is_same)
    }

    pub(crate) fn blame(&self, error: Error) -> Error {
        error.in_function(self.call.function())
    }

    pub(crate) fn result_type(&self, ty: &Type) -> Result<SqlType> {
        SqlType::of_result(ty).map_err(|error| self.blame(error))
    }

    /// The row arguments. `vector` must give live vectors of the planned types, with these rows.
    pub(crate) unsafe fn inputs<V: Vector>(
        &self,
        reader: Reader,
        vector: impl Fn(usize) -> Result<V>,
        rows: Range<usize>,
    ) -> Result<Vec<Input>> {
        let input = |(position, given): (usize, &Given)| match &given.constant {
            Some(Ok(input)) => Ok(input.clone()),
            // SAFETY: as the caller promises.
            _ => unsafe { reader.input(vector(position)?, &given.ty, rows.clone()) },
        };
        let given = &self.given[..self.call.contract().row_arguments().len()];
        given.iter().enumerate().map(input).collect::<Result<_>>().map_err(|error| self.blame(error))
    }
}

/// A scalar function, or a table function's bag form, at one place in a query.
pub(crate) struct ScalarCall {
    pub(crate) planned: Planned,
    pub(crate) scalar: Scalar,
    pub(crate) result: SqlType,
}

impl ScalarCall {
    pub(crate) fn new(planned: Planned) -> Result<Self> {
        let scalar = planned.call.scalar()?;
        Ok(Self { result: planned.result_type(&scalar.output().ty)?, scalar, planned })
    }

    /// The vectors must be those of one callback for this call.
    pub(crate) unsafe fn run<V: Vector>(
        &self,
        vector: &impl Fn(usize) -> Result<V>,
        rows: Range<usize>,
        result: V,
    ) -> Result<()> {
        // SAFETY: as the caller promises.
        unsafe {
            let array = match self.planned.inputs(Reader::new(self.scalar.may_keep_inputs()), vector, rows.clone()) {
                Ok(inputs) => self.scalar.call(&inputs, rows.len())?,
                Err(error) if error.kind() != ErrorKind::Row || !self.planned.call.function().is_try() => {
                    return Err(error);
                }
                Err(_) if rows.len() == 1 => new_null_array(self.scalar.data_type(), 1),
                Err(_) => return rows.into_iter().try_for_each(|row| self.run(vector, row..row + 1, result)),
            };
            write(result, &self.result, &array, rows.start).map_err(|error| self.planned.blame(error))
        }
    }
}

/// A table function in a FROM clause, where DuckDB allows only constants.
pub(crate) struct TableCall {
    planned: Planned,
    table: Table,
    pub(crate) columns: Vec<(String, SqlType)>,
}

impl TableCall {
    pub(crate) fn new(planned: Planned) -> Result<Self> {
        let table = planned.call.table()?;
        let row = planned.result_type(&table.output().ty)?;
        let types = if row.fields().is_empty() { vec![row] } else { row.children().to_vec() };
        let columns = table.columns().iter().map(|column| column.name().clone()).zip(types).collect();
        Ok(Self { planned, table, columns })
    }

    pub(crate) fn open(&self) -> Result<TableRows> {
        let input =
            |given: &Given| given.constant.clone().unwrap_or_else(|| Err(Error::planning("it takes only constants")));
        let inputs = self.planned.given.iter().map(input).collect::<Result<Vec<_>>>();
        self.table.open(&inputs.map_err(|error| self.planned.blame(error))?, 1)
    }

    /// Writes the next chunk and gives its size, which is zero at the end. `vector` must give the output's columns.
    pub(crate) unsafe fn next<V: Vector>(
        &self,
        rows: &mut TableRows,
        vector: impl Fn(usize, usize) -> Result<V>,
    ) -> Result<usize> {
        let Some(chunk) = rows.next_chunk(CHUNK_ROWS)? else { return Ok(0) };
        for (position, (array, (_, ty))) in chunk.columns()?.iter().zip(&self.columns).enumerate() {
            // SAFETY: as the caller promises.
            unsafe { write(vector(position, array.len())?, ty, array, 0) }
                .map_err(|error| self.planned.blame(error))?;
        }
        Ok(chunk.values.len())
    }
}

/// The values of a call's constant parameters.
pub(crate) fn constants(call: &Call) -> impl Iterator<Item = Option<&Value<'static>>> {
    let contract = call.contract();
    (contract.row_arguments().len()..contract.arguments().len()).map(|position| contract.constant(position))
}
