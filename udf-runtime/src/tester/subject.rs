//! One bound call under test, and the one way in which a batch is run through it.

use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;
use udf_schema::Type;

use super::encode::Encoder;
use crate::bound::{Aggregate, GroupStates, Scalar, Table};
use crate::contract::{Groups, Input};
use crate::error::Error;
use crate::registry::FunctionKind;
use crate::resolve::{Argument, Call};
use crate::value::{Value, abridged};

/// A value for each row argument.
pub(super) type Row = Vec<Value<'static>>;

/// A table function may never end, so no more rows than this are read for one input.
pub(super) const MOST_YIELDED: usize = 300;

#[allow(clippy::large_enum_variant, reason = "there is one for each call")]
pub(super) enum BoundCall {
    Scalar(Scalar),
    Aggregate(Aggregate),
    Table(Table),
}

impl BoundCall {
    pub(super) fn new(call: &Call) -> Result<Self, Error> {
        Ok(match call.function().kind() {
            FunctionKind::Scalar => Self::Scalar(call.scalar()?),
            FunctionKind::Aggregate => Self::Aggregate(call.aggregate()?),
            FunctionKind::Table => Self::Table(call.table()?),
        })
    }

    pub(super) fn output(&self) -> &Type {
        match self {
            Self::Scalar(scalar) => &scalar.output().ty,
            Self::Aggregate(aggregate) => &aggregate.output().ty,
            Self::Table(table) => &table.output().ty,
        }
    }

    /// A result for each row, which for a table function is a bag; or an aggregate's one result.
    pub(super) fn run(&self, inputs: &[Input], rows: usize) -> Result<Vec<Value<'static>>, Error> {
        match self {
            Self::Scalar(scalar) => read(&scalar.call(inputs, rows)?, scalar.data_type()),
            Self::Table(table) => yielded(table, inputs, rows, MOST_YIELDED),
            Self::Aggregate(aggregate) => {
                let mut states = aggregate.states(1)?;
                states.update(inputs, rows, Groups::One(0), None)?;
                finished(&states, Groups::One(0))
            }
        }
    }
}

/// Each row's rows as a bag, up to the first bag that is cut short.
pub(super) fn yielded(
    table: &Table,
    inputs: &[Input],
    rows: usize,
    chunk_rows: usize,
) -> Result<Vec<Value<'static>>, Error> {
    let (mut bags, mut stream) = (vec![Vec::new(); rows], table.open(inputs, rows)?);
    let mut latest = 0;
    'stream: while let Some(chunk) = stream.next_chunk(chunk_rows)? {
        for (row, value) in chunk.source_rows.into_iter().zip(read(&chunk.values, table.data_type())?) {
            if row < latest {
                return Err(Error::execution("a chunk goes back to an earlier source row"));
            }
            latest = row;
            bags[row].push(value);
            if bags[row].len() == MOST_YIELDED {
                bags.truncate(row + 1);
                break 'stream;
            }
        }
    }
    Ok(bags.into_iter().map(Value::Bag).collect())
}

pub(super) fn finished(states: &GroupStates, groups: Groups<'_>) -> Result<Vec<Value<'static>>, Error> {
    read(&states.finish(groups)?, states.aggregate().data_type())
}

/// Hosts trust a result's buffers and its type.
pub(super) fn read(array: &ArrayRef, planned: &DataType) -> Result<Vec<Value<'static>>, Error> {
    array.to_data().validate_full().map_err(|error| Error::execution(format!("its array is not valid: {error}")))?;
    if array.data_type() != planned {
        return Err(Error::execution(format!("it planned {planned} but gave {}", array.data_type())));
    }
    Value::from_array(array).map_err(|error| Error::execution(format!("its array cannot be read: {error}")))
}

pub(super) struct Subject {
    pub(super) call: Call,
    /// Columns, then constants.
    pub(super) arguments: Vec<Argument>,
    pub(super) bound: BoundCall,
    /// A scalar's `try_` form or a table function's bag form.
    pub(super) other_form: Option<Scalar>,
}

impl Subject {
    pub(super) fn new(call: Call, arguments: Vec<Argument>) -> Result<Self, Error> {
        let bound = BoundCall::new(&call)?;
        let other_form = match (&bound, call.function().try_form()) {
            (BoundCall::Table(_), _) => Some(call.scalar()?),
            (_, Some(function)) => Some(function.resolve(&arguments)?.scalar()?),
            _ => None,
        };
        Ok(Self { call, arguments, bound, other_form })
    }

    /// The types of the row arguments.
    pub(super) fn types(&self) -> impl ExactSizeIterator<Item = &Type> {
        self.arguments[..self.call.contract().row_arguments().len()].iter().map(Argument::ty)
    }

    /// Whether the row reaches the function's body.
    pub(super) fn is_live(&self, row: &Row) -> bool {
        !row.iter().enumerate().any(|(position, value)| value.is_null() && self.call.overload().is_strict(position))
    }

    pub(super) fn plain(&self, rows: &[&Row]) -> Result<Vec<Input>, Error> {
        self.columns(rows, Value::to_array)
    }

    pub(super) fn encoded(&self, rows: &[&Row], mut encoder: Encoder<'_>) -> Result<Vec<Input>, Error> {
        self.columns(rows, |values, ty| encoder.array(values, ty))
    }

    fn columns(
        &self,
        rows: &[&Row],
        mut array: impl FnMut(&[Value<'static>], &Type) -> Result<ArrayRef, Error>,
    ) -> Result<Vec<Input>, Error> {
        let column = |(position, ty): (usize, &Type)| {
            array(&rows.iter().map(|row| row[position].clone()).collect::<Vec<_>>(), ty).map(Input::Column)
        };
        self.types().enumerate().map(column).collect()
    }

    pub(super) fn run_plain(&self, rows: &[&Row]) -> Result<Vec<Value<'static>>, Error> {
        self.bound.run(&self.plain(rows)?, rows.len())
    }
}

/// `name(chararray, '^a')`: the types of the columns and the values of the constants.
pub(super) fn spelled(call: &Call, arguments: &[Argument]) -> String {
    let shown = |argument: &Argument| argument.value().map_or_else(|| argument.ty().to_string(), abridged);
    format!("{}({})", call.function().name(), arguments.iter().map(shown).collect::<Vec<_>>().join(", "))
}
