//! One call from Python: which of its arguments are columns, its binding, and its result.

use std::sync::LazyLock;

use serde_pickle::Value as Pickled;
use udf_runtime::arrow::array::{ArrayRef, new_empty_array};
use udf_runtime::arrow::schema::DataType;
use udf_runtime::host::arrays::{concat, recode};
use udf_runtime::host::{Calls, Layout, Planned, is_closed, linked, omitting};
use udf_runtime::{
    Argument, Error, Function, FunctionKind, Groups, Overload, Result, RowBuffer, Type, Value, to_arrow,
};

use super::reply::Reply;
use super::results::Held;
use super::source::Source;
use crate::constants::MALFORMED;
use crate::interrupt::watching_signal;
use crate::request::Mode;
use crate::runner::{BATCH_ROWS, Runner};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    /// The result: a value, unless an argument is an array. Arrays come in chunks.
    Result,
    /// The result as one array, whatever the arguments are.
    Array,
    /// An aggregate's result after each row.
    Running,
    /// An aggregate's partial state.
    Partial,
    /// An empty array of the result's type. A column may stand for a constant that is not known yet.
    Type,
    /// How many of such arguments are for the rows, and not constants.
    Rows,
    /// An empty array for each parameter, or `None` if calls can differ in their types.
    Parameters,
}

impl Step {
    pub(super) fn named(name: &str) -> Result<Self> {
        Ok(match name {
            "result" => Self::Result,
            "array" => Self::Array,
            "running" => Self::Running,
            "partial" => Self::Partial,
            "type" => Self::Type,
            "rows" => Self::Rows,
            "parameters" => Self::Parameters,
            _ => return Err(MALFORMED.into()),
        })
    }
}

pub(super) struct Call<'a> {
    whole: &'static Function,
    /// Without the parameters that the call leaves out.
    function: Function,
    omitted: Vec<usize>,
    sources: Vec<Source<'a>>,
}

/// All that tells one binding from another: the function's address, what is left out, the types and the constants.
type BindingKey = (usize, Vec<usize>, Vec<Type>, Vec<u8>);

static BINDINGS: LazyLock<Calls<BindingKey, Planned>> = LazyLock::new(Calls::default);

/// Each choice of readings is resolved, so their number must stay small.
const MOST_READ_TWO_WAYS: usize = 6;

impl<'a> Call<'a> {
    /// # Safety
    /// As for [`Source::read`].
    pub(super) unsafe fn read(function: &str, omitted: &[Pickled], arguments: &'a [Pickled]) -> Result<Self> {
        let whole = linked()?.function(function)?;
        let position = |item: &Pickled| if let Pickled::I64(at) = item { usize::try_from(*at).ok() } else { None };
        let omitted: Vec<usize> = omitted.iter().filter_map(position).collect();
        let source = |(position, argument)| {
            // SAFETY: the addresses in the arguments are valid.
            unsafe { Source::read(argument) }.map_err(|why| Error::planning(why).of_argument(whole, position))
        };
        let sources = arguments.iter().enumerate().map(source).collect::<Result<_, _>>()?;
        Ok(Self { whole, function: omitting(whole, &omitted)?, omitted, sources })
    }

    /// # Safety
    /// `partials` is `None`, or as for [`Source::read`].
    pub(super) unsafe fn run_step(&self, step: Step, partials: &Pickled, reply: &mut Reply) -> Result<()> {
        if step == Step::Parameters {
            return self.parameters(reply);
        }
        let kind = self.function.kind();
        if step == Step::Result
            && let Some(row) = self.exact_row()
        {
            let types = Vec::from_iter(row.iter().map(Value::ty));
            let key = (std::ptr::from_ref(self.whole).addr(), Vec::new(), types, vec![0; row.len()]);
            let bind = |key: &BindingKey| {
                Planned::new(self.whole, &Vec::from_iter(key.2.iter().cloned().map(Argument::column)))
            };
            return on_row(&BINDINGS.get(key, bind)?, &row, reply);
        }
        let (call, arguments) = self.resolve(step)?;
        if step == Step::Rows {
            return reply.value(&Value::Long(call.contract().row_arguments().len() as i64), &Type::Long);
        }
        let is_column = |argument: &Argument| argument.value().is_none();
        if step == Step::Result && kind != FunctionKind::Aggregate && !arguments.iter().any(is_column) {
            return self.on_values(call, &arguments, reply);
        }
        let runner = Runner::new(self.bind(call, &arguments, false)?, &arguments)?;
        let plain = |ty: DataType| if ty == DataType::Utf8View { DataType::Utf8 } else { ty };
        let data_type = plain(runner.data_type()?);
        let may_keep_inputs = match kind {
            _ if step == Step::Type => return Held::reply_all([new_empty_array(&data_type)], false, reply),
            FunctionKind::Aggregate => runner.planned.aggregate()?.may_keep_inputs(),
            _ => runner.planned.scalar()?.may_keep_inputs(),
        };
        let columns = self.columns(&arguments, may_keep_inputs)?;
        let chunks = match (kind, step) {
            (FunctionKind::Aggregate, Step::Result | Step::Array | Step::Partial) => {
                let mut states = runner.planned.aggregate()?.states(1)?;
                if *partials != Pickled::None {
                    // SAFETY: the addresses in `partials` are valid.
                    let earlier = unsafe { Source::read(partials) }?.column(&Type::Any, true)?;
                    earlier.iter().try_for_each(|partials| states.merge(partials, Groups::One(0)))?;
                }
                runner.update(&mut states, 0, &columns)?;
                if step == Step::Partial {
                    return Held::reply_all([states.partials(Groups::One(0))?], true, reply);
                }
                vec![runner.shown(states.finish(Groups::One(0))?)?]
            }
            _ => {
                // Numbers are written where they stay, since joining chunks would copy them again.
                let most = if data_type.is_primitive() && !may_keep_inputs { usize::MAX } else { BATCH_ROWS };
                runner.run(if step == Step::Running { Mode::Running } else { Mode::Plain }, &columns, most)?
            }
        };
        let mut chunks = chunks.iter().map(|chunk| recode(chunk, &data_type)).collect::<Result<Vec<_>, _>>()?;
        if step == Step::Array {
            chunks = vec![concat(&chunks)?];
        }
        let has_array = self.sources.iter().zip(&arguments).any(|(source, read)| source.is_array() && is_column(read));
        if step == Step::Array || has_array {
            return Held::reply_all(chunks, may_keep_inputs, reply);
        }
        let mut values = chunks.iter().map(Value::from_array).collect::<Result<Vec<_>, _>>()?.concat();
        match (kind, step) {
            (FunctionKind::Aggregate, Step::Result) => reply.value(&values.remove(0), runner.planned.result()),
            _ => reply.list(&values, runner.planned.result()),
        }
    }

    /// The arguments, if they are single values of exactly a scalar's parameters. Such a call needs no resolving.
    fn exact_row(&self) -> Option<Vec<Value<'_>>> {
        let takes = |overload: &Overload| {
            let (signature, given) =
                (overload.signature(), self.sources.iter().map(|source| source.plain().map(|it| &it.ty)));
            signature.rest().is_none() && signature.fixed().iter().map(Some).eq(given) && overload.constant_count() == 0
        };
        let is_exact = self.omitted.is_empty() && self.whole.kind() == FunctionKind::Scalar;
        self.whole
            .overloads()
            .iter()
            .find(|overload| is_exact && takes(overload))
            .filter(|overload| !overload.is_volatile())?;
        self.sources.iter().map(|source| source.plain().map(|given| given.value.borrowed())).collect()
    }

    /// A list is one value or a column, and a NumPy array a column or one value: the first reading that fits is meant.
    fn resolve(&self, step: Step) -> Result<(udf_runtime::Call, Vec<Argument>)> {
        let is_aggregate = self.function.kind() == FunctionKind::Aggregate;
        let two_ways: Vec<usize> = (0..self.sources.len()).filter(|at| self.sources[*at].reads_two_ways()).collect();
        let attempt = |flips: usize, narrows: bool| -> Result<_> {
            let argument = |(position, source): (usize, &Source<'_>)| {
                let place = two_ways.iter().position(|at| *at == position);
                let is_flipped = place.is_some_and(|place| flips >> place.min(MOST_READ_TWO_WAYS - 1) & 1 == 1);
                let is_column = (source.is_array() || (is_aggregate && place.is_some())) != is_flipped;
                source
                    .argument(is_column, narrows)
                    .map_err(|why| Error::planning(why).of_argument(self.whole, position))
            };
            let mut arguments = self.sources.iter().enumerate().map(argument).collect::<Result<Vec<_>, _>>()?;
            let call = self.function.resolve(&arguments)?;
            if !narrows {
                return Ok((call, arguments));
            }
            // Each sample of a list has shown the type that its items are to be cast to.
            for (position, ty) in call.contract().row_arguments().iter().enumerate() {
                if two_ways.contains(&position) && arguments[position].ty() != &self.sources[position].value_type() {
                    arguments[position] = Argument::column(ty.clone());
                }
            }
            Ok((self.function.resolve(&arguments)?, arguments))
        };
        let is_whole =
            |call: &udf_runtime::Call| matches!(step, Step::Type | Step::Rows) || call.missing_constant().is_none();
        let first = attempt(0, false);
        if two_ways.is_empty() || first.as_ref().is_ok_and(|(call, _)| is_whole(call)) {
            return first;
        }
        let mut choices = Vec::from_iter(0..1_usize << two_ways.len().min(MOST_READ_TWO_WAYS));
        choices.sort_by_key(|flips| flips.count_ones());
        let others = [false, true].into_iter().flat_map(|narrows| choices.iter().map(move |flips| (*flips, narrows)));
        let found =
            others.skip(1).filter_map(|(flips, narrows)| attempt(flips, narrows).ok()).find(|(call, _)| is_whole(call));
        found.map_or(first, Ok)
    }

    /// With `as_columns`, the binding serves every call with the same types and constant parameters.
    fn bind(&self, call: udf_runtime::Call, arguments: &[Argument], as_columns: bool) -> Result<Planned> {
        const MOST_KEY_BYTES: usize = 1 << 16;
        let rows = if as_columns { call.contract().row_arguments() } else { &[] };
        let shared = rows.iter().cloned().map(Argument::column).chain(arguments[rows.len()..].iter().cloned());
        let shared: Vec<Argument> = shared.collect();
        let mut constants = Vec::new();
        for argument in &shared {
            constants.push(u8::from(argument.value().is_some()));
            argument.value().map(|value| Layout::of(argument.ty())?.write(value, &mut constants)).transpose()?;
        }
        let bind = || Planned::new(&self.function, &shared);
        if call.overload().is_volatile() || constants.len() > MOST_KEY_BYTES {
            return Ok(bind()?);
        }
        let types = shared.iter().map(|argument| argument.ty().clone()).collect();
        Ok(BINDINGS.get((std::ptr::from_ref(self.whole).addr(), self.omitted.clone(), types, constants), |_| bind())?)
    }

    fn on_values(&self, call: udf_runtime::Call, arguments: &[Argument], reply: &mut Reply) -> Result<()> {
        let contract = call.contract();
        let row = (0..contract.row_arguments().len()).map(|position| contract.constant(position).cloned());
        // Text that cannot be read has no value there, and a null has no type to choose an overload by.
        let Some(row) = row.collect::<Option<Vec<_>>>().filter(|_| !contract.row_arguments().contains(&Type::Null))
        else {
            let runner = Runner::new(self.bind(call, arguments, false)?, arguments)?;
            let result = runner.run(Mode::Plain, &[], 1)?.remove(0);
            return reply.value(&Value::from_array(&result)?.remove(0), runner.planned.result());
        };
        on_row(&self.bind(call, arguments, true)?, &row, reply)
    }

    fn columns(&self, arguments: &[Argument], must_own: bool) -> Result<Vec<Vec<ArrayRef>>> {
        let read =
            self.sources.iter().zip(arguments).enumerate().filter(|(_, (_, argument))| argument.value().is_none());
        let column = |(position, (source, argument)): (usize, (&Source<'_>, &Argument))| {
            source.column(argument.ty(), must_own).map_err(|why| Error::bad_row(why).of_argument(self.whole, position))
        };
        let columns = read.map(column).collect::<Result<Vec<_>, _>>()?;
        let lengths: Vec<usize> = columns.iter().map(|chunks| chunks.iter().map(|chunk| chunk.len()).sum()).collect();
        if let Some([a, b]) = lengths.array_windows().find(|[a, b]| a != b) {
            return Err(Error::bad_row(format!("its arguments have different lengths: {a} and {b}"))
                .of_function(self.whole)
                .into());
        }
        Ok(columns)
    }

    fn parameters(&self, reply: &mut Reply) -> Result<()> {
        let mut declared = self.function.overloads().iter().filter(|overload| !overload.is_shortened());
        match (declared.next().map(|only| only.signature()), declared.next()) {
            (Some(only), None) if only.rest().is_none() && only.fixed().iter().all(is_closed) => {
                let given =
                    |ty: &Type| ty.replaced(&|ty| matches!(ty, Type::Uuid | Type::Interval).then_some(Type::CharArray));
                let empty = only.fixed().iter().map(|ty| Ok(new_empty_array(&to_arrow(&given(ty))?)));
                Held::reply_all(empty.collect::<Result<Vec<_>>>()?, false, reply)
            }
            _ => reply.value(&Value::Null, &Type::Null),
        }
    }
}

fn on_row(planned: &Planned, row: &[Value<'_>], reply: &mut Reply) -> Result<()> {
    let (scalar, mut buffer) = (planned.scalar()?, RowBuffer::default());
    let mut call = || reply.value(&scalar.call_row(row, &mut buffer)?, planned.result());
    if scalar.may_keep_inputs() { watching_signal(call) } else { call() }
}
