//! One call in a query, as one thread runs it.

use udf_runtime::host::dynamic::Cell;
use udf_runtime::host::{Deferred, Layout, Planned, spelled};
use udf_runtime::{Argument, Error, Function, FunctionKind, Scalar, Type, Value};

use crate::aggregate::AggregateCall;
use crate::scalar::ScalarCall;
use crate::table::TableCall;
use crate::words::WordsCall;

/// A call keeps no more memory than this from one result to the next.
const KEPT_BYTES: usize = 1 << 20;

/// The steps of `NativeCall.java`.
pub(crate) const EVALUATE: i32 = 0;
pub(crate) const COMPACT: i32 = 1;
pub(crate) const MORE_ROWS: i32 = 2;
pub(crate) const START_WORDS: i32 = 3;
pub(crate) const UPDATE_WORDS: i32 = 4;
pub(crate) const MERGE_WORDS: i32 = 5;
pub(crate) const FINISH_WORDS: i32 = 6;

/// A planned call, and the layouts in which its values cross JNI.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The call.
    pub planned: Planned,
    /// Each argument as it was planned, and how Java writes it.
    pub arguments: Vec<(Argument, Layout)>,
    /// The bytes of the constant parameters, if planning knew them all. If not, they follow the other arguments.
    pub constants: Option<Vec<u8>>,
    /// How Java reads the result.
    pub result: Layout,
    /// Whether a table function gives its rows as tuples, a few at a time, and not as a bag.
    pub gives_rows: bool,
    /// Whether Java reads the result's dates, times, durations and intervals as text.
    pub spells_times: bool,
}

impl Plan {
    /// The arguments that are no constant parameters.
    #[inline(always)]
    pub(crate) fn rows(&self) -> &[(Argument, Layout)] {
        &self.arguments[..self.planned.call().contract().row_arguments().len()]
    }

    pub(crate) fn function(&self) -> &Function {
        self.planned.call().function()
    }

    pub(crate) fn deferred<T>(&self) -> Deferred<T> {
        let (rows, constants) = self.arguments.split_at(self.rows().len());
        let constant =
            |(argument, layout): &(Argument, Layout)| -> (Type, Layout) { (argument.ty().clone(), layout.clone()) };
        let rows = rows.iter().map(|(argument, _)| argument.clone()).collect();
        Deferred::new(self.planned.clone(), rows, constants.iter().map(constant).collect())
    }
}

/// Runs `work` on the cells of a short row, if they are all that `input` holds.
#[inline(always)]
pub(crate) fn with_cells<'a, T>(
    layouts: &[(Argument, Layout)],
    mut input: &'a [u8],
    work: impl FnOnce(&[Cell<&'a [u8]>]) -> T,
) -> Option<T> {
    let mut room = [Cell::Null; 4];
    // The loop has a fixed length, so that it is unrolled.
    for (position, cell) in room.iter_mut().enumerate() {
        let Some((_, layout)) = layouts.get(position) else { break };
        *cell = layout.read_cell(&mut input)?;
    }
    if input.is_empty() { Some(work(room.get(..layouts.len())?)) } else { None }
}

/// The bytes that Java reads after a step.
pub(crate) struct Output {
    pub(crate) bytes: Vec<u8>,
    pub(crate) limit: Limit,
}

/// The most bytes that the JVM takes at once, and its own words for that.
pub(crate) struct Limit(pub(crate) usize, pub(crate) String);

impl Limit {
    #[inline(always)]
    pub(crate) fn allow(&self, length: usize) -> Result<(), Error> {
        if length <= self.0 { Ok(()) } else { Err(Error::execution(&self.1)) }
    }
}

impl Output {
    #[inline(always)]
    pub(crate) fn put_result(&mut self, plan: &Plan, value: &Value<'_>) -> Result<(), Error> {
        let allow = |length| self.limit.allow(length);
        let written = if plan.spells_times {
            with_times_spelled(value).and_then(|value| plan.result.write_within(&value, &mut self.bytes, &allow))
        } else {
            plan.result.write_within(value, &mut self.bytes, &allow)
        };
        written.map_err(|error| error.of_function(plan.function()))
    }
}

fn with_times_spelled<'a>(value: &'a Value<'_>) -> Result<Value<'a>, Error> {
    let each = |values: &'a [Value<'_>]| values.iter().map(with_times_spelled).collect::<Result<_, _>>();
    Ok(match value {
        Value::Date(_) | Value::Time(_) | Value::Duration(_) | Value::Interval(_) => spelled::print(value)?.into(),
        Value::Tuple(fields) => Value::Tuple(each(fields)?),
        Value::Bag(elements) => Value::Bag(each(elements)?),
        Value::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| Ok((key.as_ref().into(), with_times_spelled(value)?)));
            Value::Map(entries.collect::<Result<_, Error>>()?)
        }
        other => other.borrowed(),
    })
}

/// What Java holds as a handle.
pub(crate) struct NativeCall {
    kind: Kind,
    output: Output,
    /// Whether it may be a scalar that is no row loop, such as a batch function or a script's.
    pub(crate) may_wait: bool,
}

#[expect(clippy::large_enum_variant, reason = "there is one for a task, and a box would be one more load for each row")]
enum Kind {
    Scalar(ScalarCall),
    Aggregate(AggregateCall),
    Words(WordsCall),
    Table(TableCall),
}

impl NativeCall {
    pub(crate) fn new(plan: Plan, limit: Limit) -> Self {
        let is_scalar = plan.function().kind() == FunctionKind::Scalar;
        let may_wait = is_scalar && plan.planned.scalar().map_or(true, Scalar::may_keep_inputs);
        let kind = match plan.function().kind() {
            FunctionKind::Aggregate => Kind::Aggregate(AggregateCall::new(plan)),
            FunctionKind::Table if plan.gives_rows => Kind::Table(TableCall::new(plan)),
            _ => Kind::Scalar(ScalarCall::new(plan)),
        };
        Self { kind, output: Output { bytes: Vec::new(), limit }, may_wait }
    }

    /// Gives the step's output.
    #[inline(always)]
    pub(crate) fn run(&mut self, step: i32, input: &[u8]) -> Result<&[u8], Error> {
        let output = &mut self.output;
        output.bytes.clear();
        output.bytes.shrink_to(KEPT_BYTES);
        match (&mut self.kind, step) {
            (Kind::Scalar(call), _) => call.evaluate(input, output),
            (Kind::Aggregate(call), EVALUATE) => call.finish(input, output),
            (Kind::Aggregate(call), COMPACT) => call.compact(input, output),
            (Kind::Aggregate(call), START_WORDS) => {
                let words = WordsCall::new(&call.plan, output);
                words.map(|words| words.into_iter().for_each(|words| self.kind = Kind::Words(words)))
            }
            (Kind::Words(call), UPDATE_WORDS) => call.update(input),
            (Kind::Words(call), MERGE_WORDS) => call.state.merge(),
            (Kind::Words(call), FINISH_WORDS) => output.put_result(&call.plan, &call.state.finish()?),
            (Kind::Table(call), EVALUATE) => call.first_rows(input, output),
            (Kind::Table(call), MORE_ROWS) => call.more_rows(input, output),
            _ => Err(Error::execution(format!("this kind of function has no step {step}"))),
        }?;
        Ok(&output.bytes)
    }
}
