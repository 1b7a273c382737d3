//! Calls as DuckDB plans and runs them, through either interface.

use std::ops::Range;

use udf_runtime::host::{Planned, call_reading};
use udf_runtime::{Argument, Call, Error, Function, FunctionKind, Input, Table, TableRows, Type};

use crate::sql_type::SqlType;
use crate::vector::{CHUNK_ROWS, Reader, Vector, in_parts, write};
use crate::{Result, nesting};

/// None for a column, and an error for a constant that could not be evaluated or read.
pub(crate) type Constant = Option<Result<Input>>;

/// What DuckDB's planner knows of a call's arguments.
pub(crate) struct Arguments {
    pub(crate) function: Function,
    given: Vec<(SqlType, Constant)>,
    /// A constant that fails counts as a column here, so that it fails only for rows that reach it.
    pub(crate) known: Vec<Argument>,
}

impl Arguments {
    /// `evaluate` is given each argument's position.
    pub(crate) fn new(
        function: &Function,
        types: &[SqlType],
        evaluate: impl Fn(usize) -> Result<Constant>,
    ) -> Result<Self> {
        let (mut given, mut known) = (Vec::new(), Vec::new());
        for (position, ty) in types.iter().enumerate() {
            let constant = evaluate(position)?;
            let logical = ty.logical().map_err(|error| error.of_argument(function, position))?;
            known.push(
                match constant.as_ref().and_then(|input| Argument::of(input.as_ref().ok()?).ok()?.value().cloned()) {
                    Some(value) => Argument::constant(logical, value),
                    None => Argument::column(logical),
                },
            );
            given.push((ty.clone(), constant));
        }
        Ok(Self { function: function.clone(), given, known })
    }

    pub(crate) fn resolve(&self) -> Result<Call> {
        let call = self.function.resolve(&self.known)?;
        if let Some(position) = call.missing_constant()
            && let Some(Err(error)) = self.given[position].1.clone().map(|input| Argument::of(&input?))
        {
            return Err(error.of_argument(&self.function, position));
        }
        Ok(call)
    }

    /// DuckDB plans again when a `?` gets its value, so a call that cannot be bound now is refused.
    pub(crate) fn bind(&self) -> Result<Planned> {
        let planned = Planned::of(self.resolve()?)?;
        match self.function.kind() {
            FunctionKind::Aggregate => planned.aggregate().map(drop)?,
            _ => planned.scalar().map(drop)?,
        }
        Ok(planned)
    }

    pub(crate) fn blame(&self, error: Error) -> Error {
        error.of_function(&self.function)
    }

    fn result_type(&self, ty: &Type) -> Result<SqlType> {
        SqlType::of_result(ty).map_err(|error| self.blame(error))
    }
}

/// A function at one place in an expression. A table function stands for its bag form.
pub(crate) struct ExpressionCall {
    pub(crate) arguments: Arguments,
    pub(crate) planned: Planned,
    pub(crate) result: SqlType,
    pub(crate) naming: Naming,
}

/// The names in a call, if it has any.
#[derive(Default, PartialEq)]
pub(crate) struct Naming {
    pub(crate) names: Vec<Option<String>>,
    /// For each of our arguments, its position among DuckDB's.
    pub(crate) order: Vec<usize>,
}

impl Naming {
    pub(crate) fn source(&self, position: usize) -> usize {
        *self.order.get(position).unwrap_or(&position)
    }
}

impl ExpressionCall {
    pub(crate) fn new(
        function: &Function,
        types: &[SqlType],
        evaluate: impl Fn(usize) -> Result<Constant>,
        bind: impl Fn(&Arguments) -> Result<Planned>,
    ) -> Result<Self> {
        let logical_types = || types.iter().map(SqlType::logical).collect();
        nesting::sparingly(function, logical_types, |is_needed| {
            let constant = |position| if is_needed(position) { evaluate(position) } else { Ok(None) };
            let arguments = Arguments::new(function, types, constant)?;
            let planned = bind(&arguments)?;
            Ok(Self { result: arguments.result_type(planned.result())?, arguments, planned, naming: Naming::default() })
        })
    }

    /// The row arguments. `vector` must give live vectors of the planned types, with these rows.
    pub(crate) unsafe fn inputs<V: Vector>(
        &self,
        reader: Reader,
        vector: impl Fn(usize) -> Result<V>,
        rows: Range<usize>,
    ) -> Result<Vec<Input>> {
        let input = |(position, (ty, constant)): (usize, &(SqlType, Constant))| match constant {
            Some(Ok(input)) => Ok(input.clone()),
            // SAFETY: the vector is live, of the type `ty`, and has these rows.
            _ => unsafe {
                reader.input(vector(self.naming.source(position))?, ty, rows.clone(), &self.arguments.function)
            },
        };
        let given = &self.arguments.given[..self.planned.call().contract().row_arguments().len()];
        given.iter().enumerate().map(input).collect()
    }

    /// Runs a scalar. The vectors must be those of one callback for this call.
    pub(crate) unsafe fn run<V: Vector>(
        &self,
        vector: impl Fn(usize) -> Result<V>,
        rows: usize,
        result: V,
    ) -> Result<()> {
        nesting::note_run();
        let scalar = self.planned.scalar()?;
        let reader = Reader::new(scalar.may_keep_inputs());
        // SAFETY: the vectors are of the types that were planned, and have all the rows.
        in_parts(0..rows, &mut |part| unsafe {
            let read =
                |rows: Range<usize>| self.inputs(reader, &vector, part.start + rows.start..part.start + rows.end);
            let array = call_reading(scalar, part.len(), read)?;
            write(result, &self.result, &array, part.start).map_err(|error| self.arguments.blame(error))
        })
    }
}

/// A table function in a FROM clause, where DuckDB allows only constants.
pub(crate) struct TableCall {
    arguments: Arguments,
    table: Table,
    pub(crate) columns: Vec<(String, SqlType)>,
}

impl TableCall {
    pub(crate) fn new(arguments: Arguments) -> Result<Self> {
        let table = arguments.resolve()?.table()?;
        let row = arguments.result_type(&table.output().ty)?;
        let types = if row.fields().is_empty() { vec![row] } else { row.children().to_vec() };
        let columns = table.columns().iter().map(|column| column.name().clone()).zip(types).collect();
        Ok(Self { arguments, table, columns })
    }

    pub(crate) fn open(&self) -> Result<TableRows> {
        let input = |(_, constant): &(SqlType, Constant)| {
            constant.clone().unwrap_or_else(|| Err(Error::planning("it takes only constants")))
        };
        let inputs = self.arguments.given.iter().map(input).collect::<Result<Vec<_>>>();
        self.table.open(&inputs.map_err(|error| self.arguments.blame(error))?, 1)
    }

    /// Writes the next chunk and gives its size, which is zero at the end. `vector` must give the output's columns.
    pub(crate) unsafe fn next<V: Vector>(
        &self,
        rows: &mut TableRows,
        vector: impl Fn(usize, usize) -> Result<V>,
    ) -> Result<usize> {
        let Some(chunk) = rows.next_chunk(CHUNK_ROWS)? else { return Ok(0) };
        for (position, (array, (_, ty))) in chunk.columns()?.iter().zip(&self.columns).enumerate() {
            // SAFETY: the vector is of the column's type, and a chunk has room for this many rows.
            unsafe { write(vector(position, array.len())?, ty, array, 0) }
                .map_err(|error| self.arguments.blame(error))?;
        }
        Ok(chunk.values.len())
    }
}
