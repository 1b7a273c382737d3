//! What all three kinds of function do to arguments on the way in, and to errors on the way out.

use std::borrow::Cow;
use std::cell::Cell;

use arrow_array::{Array, ArrayRef};
use arrow_buffer::NullBuffer;
use udf_schema::Type;

use super::convert::Conversion;
use crate::column::{BLOCK, layout};
use crate::contract::{Batch, Input, Row};
use crate::error::{Error, ErrorKind, FunctionName, Result, guard};
use crate::registry::FunctionKind;
use crate::resolve::{Call, listed};
use crate::value::{self, Value, abridged, widen};

/// One place in a query where a function is called.
pub(super) struct Site {
    pub(super) call: Call,
    parameters: Vec<Parameter>,
    is_try: bool,
    pub(super) is_generated: bool,
    pub(super) has_conversion: bool,
}

struct Parameter {
    is_strict: bool,
    conversion: Conversion,
    /// What a column is converted to.
    target: Type,
    /// A block of copies of a constant that planning knew.
    block: Option<ArrayRef>,
}

impl Site {
    pub(super) fn new(call: &Call, is_generated: bool) -> Result<Self, Error> {
        let mut parameters = Vec::new();
        for (position, ty) in call.contract.row_arguments().iter().enumerate() {
            let constant =
                call.contract.constant(position).map(|value| Value::to_array(std::slice::from_ref(value), ty));
            // A large container is not worth keeping 64 copies of.
            let small = constant
                .and_then(Result::ok)
                .filter(|array| !ty.is_container() || array.get_buffer_memory_size() < 1 << 16);
            let block = small.map(|array| layout::repeated(&array, BLOCK)).transpose()?;
            // The Rust types check these as they read them, so the column need not be copied.
            let is_checked_later =
                |ty: &Type| is_generated && matches!(ty, Type::Json | Type::Enum(_) | Type::Vector(..));
            let [given, target] = [&call.given[position], ty]
                .map(|ty| ty.replaced(&|ty| is_checked_later(ty).then(|| ty.storage().into_owned())));
            let is_blob = given.has(&|ty| *ty == Type::ByteArray) && ty.has(&|ty| matches!(ty, Type::Vector(..)));
            let target = if is_blob { ty.clone() } else { target };
            let conversion = Conversion::between(&given, &target);
            parameters.push(Parameter { is_strict: call.overload().is_strict(position), conversion, target, block });
        }
        let has_conversion = parameters.iter().any(|parameter| parameter.conversion != Conversion::None);
        Ok(Self { call: call.clone(), parameters, is_try: call.function().is_try(), is_generated, has_conversion })
    }

    pub(super) fn is_strict(&self, position: usize) -> bool {
        self.parameters[position].is_strict
    }

    #[inline]
    pub(super) fn types(&self) -> &[Type] {
        self.call.contract.row_arguments()
    }

    /// The inputs for the row parameters. Hosts may pass the constants after them or leave them out.
    #[inline]
    pub(super) fn row_inputs<'a>(&self, inputs: &'a [Input], rows: usize) -> Result<&'a [Input], Error> {
        let fits = |input: &Input| match input {
            Input::Column(array) => array.len() == rows,
            Input::Constant(array) => !array.is_empty(),
        };
        match inputs.get(..self.parameters.len()) {
            Some(inputs) if inputs.iter().all(fits) => Ok(inputs),
            Some(_) => {
                Err(self.blame(Error::execution(format!("an argument does not have the batch's {rows} rows")), None))
            }
            None => Err(self.wrong_count(inputs.len())),
        }
    }

    #[cold]
    fn wrong_count(&self, count: usize) -> Error {
        self.blame(
            Error::execution(format!("it was bound to {} row arguments but given {count}", self.parameters.len())),
            None,
        )
    }

    /// Runs `work` on [`row_inputs`](Self::row_inputs) as a kernel wants them. Errors come back with their row, unnamed.
    #[inline]
    pub(super) fn with_batch<T>(
        &self,
        inputs: &[Input],
        rows: usize,
        wanted: Option<NullBuffer>,
        work: impl FnOnce(&Batch<'_>) -> Result<T>,
    ) -> Result<T, Error> {
        let (prepared, live) = guard(|| Ok(self.prepare(inputs, rows, wanted)?))?;
        let batch = Batch {
            inputs: &prepared,
            types: self.types(),
            rows,
            live,
            is_try: self.is_try,
            unwound_at: Cell::new(None),
        };
        guard(|| work(&batch)).map_err(|error| match batch.unwound_at.get() {
            Some(row) if error.row().is_none() => error.at_row(row),
            _ => error,
        })
    }

    /// Nulls are settled before casts, so that a row that gives null cannot fail.
    fn prepare<'a>(
        &self,
        inputs: &'a [Input],
        rows: usize,
        mut live: Option<NullBuffer>,
    ) -> Result<(Cow<'a, [Input]>, Option<NullBuffer>), Error> {
        for (input, _) in inputs.iter().zip(&self.parameters).filter(|(_, parameter)| parameter.is_strict) {
            match (input, input.array().logical_nulls().filter(|nulls| nulls.null_count() > 0)) {
                (Input::Column(_), Some(nulls)) => live = NullBuffer::union(live.as_ref(), Some(&nulls)),
                (Input::Constant(_), Some(nulls)) if nulls.is_null(0) => live = Some(NullBuffer::new_null(rows)),
                _ => {}
            }
        }
        let mut prepared = Cow::Borrowed(inputs);
        for (position, (input, parameter)) in inputs.iter().zip(&self.parameters).enumerate() {
            let types = (&self.call.given[position], &parameter.target);
            let replacement = match (input, &parameter.block) {
                (Input::Column(_), _) if parameter.conversion == Conversion::None => continue,
                (Input::Column(array), _) => {
                    Input::Column(parameter.conversion.apply(array, types, &mut live, self.is_try)?)
                }
                (Input::Constant(_), Some(block)) => Input::Constant(block.clone()),
                (Input::Constant(array), None) => {
                    let first_live = live.as_ref().map_or(Some(0), |live| live.valid_indices().next());
                    let mut only = first_live.is_none().then(|| NullBuffer::new_null(1));
                    let converted = parameter.conversion.apply(&array.slice(0, 1), types, &mut only, self.is_try);
                    let converted = converted.map_err(|error| error.at_row(first_live.unwrap_or(0)))?;
                    if only.is_some() {
                        live = Some(NullBuffer::new_null(rows));
                    }
                    Input::Constant(layout::repeated(&converted, rows.clamp(1, BLOCK))?)
                }
            };
            prepared.to_mut()[position] = replacement;
        }
        Ok((prepared, live))
    }

    /// The values for the row parameters, or `None` if one that is strict is null.
    #[inline(always)]
    pub(super) fn live_row<'a>(&self, values: &'a [Value<'a>]) -> Result<Option<&'a [Value<'a>]>, Error> {
        let values = values.get(..self.parameters.len()).ok_or_else(|| self.wrong_count(values.len()))?;
        let is_skipped =
            values.iter().zip(&self.parameters).any(|(value, parameter)| value.is_null() && parameter.is_strict);
        Ok((!is_skipped).then_some(values))
    }

    /// The row as a kernel wants it, where that takes no casts.
    #[inline(always)]
    pub(super) fn uncast<'a>(&'a self, values: &'a [Value<'a>]) -> Option<Row<'a>> {
        (!self.has_conversion).then(|| Row { values, types: self.types() })
    }

    /// Runs `work` on a [`live_row`](Self::live_row) as a kernel wants it.
    #[inline(never)]
    pub(super) fn with_row<T>(&self, values: &[Value<'_>], work: impl FnOnce(Row<'_>) -> Result<T>) -> Result<T> {
        const ON_STACK: usize = 4;
        if let Some(row) = self.uncast(values) {
            return work(row);
        }
        let types = self.types();
        let cast = |position: usize| match self.parameters[position].conversion {
            Conversion::None => Ok(values[position].borrowed()),
            _ => widen(values[position].borrowed(), &self.call.given[position], &types[position]),
        };
        if values.len() > ON_STACK {
            return work(Row { values: &(0..values.len()).map(cast).collect::<Result<Vec<_>, _>>()?, types });
        }
        let mut few = [const { Value::Null }; ON_STACK];
        for (position, slot) in few[..values.len()].iter_mut().enumerate() {
            *slot = cast(position)?;
        }
        work(Row { values: &few[..values.len()], types })
    }

    /// The row arguments that cells stood for, to name in a message.
    #[cold]
    pub(super) fn values_of<'a>(&self, cells: &[value::Cell<&'a [u8]>]) -> Vec<Value<'a>> {
        let value = |(cell, ty): (&value::Cell<&'a [u8]>, &Type)| match (cell, ty) {
            (value::Cell::Integer(whole), Type::Boolean) => Value::Boolean(*whole == 1),
            _ => cell.sample(),
        };
        cells.iter().zip(self.types()).map(value).collect()
    }

    /// Names the function and the arguments of the row that the error blames.
    #[cold]
    pub(super) fn blame_row(&self, error: Error, inputs: &[Input]) -> Error {
        let values = match error.row() {
            // The cause may repeat any row of the batch.
            _ if self.call.function().is_secret() => {
                let values = |array: &ArrayRef| Value::from_array(array).unwrap_or_default();
                let each_row =
                    |array: &ArrayRef| Vec::from_iter((0..array.len()).flat_map(|row| values(&array.slice(row, 1))));
                Some(
                    inputs
                        .iter()
                        .map(Input::array)
                        .flat_map(|array| Value::from_array(array).unwrap_or_else(|_| each_row(array)))
                        .collect(),
                )
            }
            Some(row) => guard(|| Ok(row_values(inputs, row)?)).ok(),
            None => None,
        };
        self.blame(error, values.as_deref())
    }

    #[cold]
    pub(super) fn blame(&self, error: Error, values: Option<&[Value<'_>]>) -> Error {
        let (function, contract) = (self.call.function(), &self.call.contract);
        let constants = contract.constants[contract.row_arguments..].iter().flatten().map(abridged);
        let argument = |(value, ty): (&Value<'_>, &Type)| match (value, ty) {
            (Value::ByteArray(bytes), Type::Uuid) if let Ok(text) = value::uuid_text(bytes) => abridged(&text.into()),
            _ => abridged(value),
        };
        let types = self.call.given.iter().chain(std::iter::repeat(&Type::Any));
        let shown =
            |values: &[Value<'_>]| format!("({})", listed(values.iter().zip(types).map(argument).chain(constants)));
        let arguments = values.filter(|_| !function.is_secret()).map_or_else(String::new, shown);
        let verb = if error.kind() == ErrorKind::Panic { "panicked" } else { "failed" };
        let may_repeat_state =
            function.kind() == FunctionKind::Aggregate && matches!(error.kind(), ErrorKind::Row | ErrorKind::Panic);
        let cause = match function.is_secret() && may_repeat_state {
            true => "the cause is left out, since it may repeat any row of a secret aggregate".to_owned(),
            false => self.call.cause(&error, values.unwrap_or_default()),
        };
        let named = Error::new(error.kind(), format!("{function}{arguments} {verb}: {cause}"));
        error.row().map_or(named.clone(), |row| named.at_row(row))
    }
}

pub(super) fn row_values(inputs: &[Input], row: usize) -> Result<Vec<Value<'static>>, Error> {
    let value = |input: &Input| {
        let row = if matches!(input, Input::Column(_)) { row } else { 0 };
        Ok(Value::from_array(&input.array().slice(row, 1))?.remove(0))
    };
    inputs.iter().map(value).collect()
}
