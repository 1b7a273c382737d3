//! One place in one query where a function is called. It binds the call when the first row comes.

use std::rc::Rc;

use udf_runtime::host::{Calls, Instance, linked, omitting, sorted, with_type_names, zone_name};
use udf_runtime::{Argument, Call, DecimalType, Error, Function, FunctionKind, Type, Value};

use crate::binding::{Binding, Reading};
use crate::builtin::cast_name;
use crate::choice::{Given, choose};
use crate::entry::Failure;
use crate::plan::{Plan, tight};
use crate::protocol::{self, NullableDatum, Oid, Source};
use crate::server;
use crate::values::{Shape, read};

/// What an argument that a call leaves out has for its type.
const VOID: Oid = 2278;
/// The runtime keeps a block of copies of a constant, which rows never use.
const MOST_COPIED_BYTES: usize = 4096;
/// A group's rows share one type, though a `numeric` column need have no scale.
const GROUP_DECIMAL: Option<DecimalType> = DecimalType::new(38, 18);

/// A scalar, an aggregate or a table function.
pub(crate) trait FromCall: Sized {
    fn new(call: &Call, instance: &Instance, result: Option<&Shape>) -> Result<Self, Error>;
}

pub(crate) struct Site<T> {
    /// The binding of every row, once that is known.
    pub(crate) only: Option<Rc<Binding<T>>>,
    pub(crate) function: Function,
    /// An aggregate's steps have none.
    pub(crate) result: Option<Shape>,
    inputs: Vec<Input>,
    may_read_zone: bool,
    /// The session's time zone when the plan was made.
    zone: usize,
    plan: Option<Plan>,
    bindings: Calls<Instance, Rc<Binding<T>>>,
}

struct Input {
    position: usize,
    shape: Shape,
    source: Source,
    /// It lasts as long as the site.
    constant: NullableDatum,
}

impl<T: FromCall> Site<T> {
    /// # Safety
    /// The shim made it, during this call.
    pub(crate) unsafe fn open(call: &protocol::Call, has_result: bool) -> Result<Self, Error> {
        // SAFETY: it has a name and that many arguments.
        let (name, arguments) = unsafe { (server::text(call.function)?, server::slice(call.arguments, call.count)) };
        let whole = with_type_names(linked()?.function(name)?, cast_name);
        if whole.is_ordered() && !call.has_order {
            sorted(&whole, &[])?;
        }
        // Those at the end only make it a shorter call.
        let count = arguments.iter().rposition(|argument| argument.ty != VOID).map_or(0, |last| last + 1);
        let omitted: Vec<usize> = (0..count).filter(|position| arguments[*position].ty == VOID).collect();
        let input = |(position, argument): (usize, &protocol::Argument)| {
            let shape =
                Shape::of(argument.ty, argument.modifier).map_err(|error| error.of_argument(&whole, position))?;
            Ok(Input { position, shape, source: argument.source, constant: argument.constant })
        };
        let inputs = arguments.iter().enumerate().filter(|(_, argument)| argument.ty != VOID).map(input);
        let result = has_result.then(|| Shape::of(call.result, call.result_modifier)).transpose();
        Ok(Self {
            only: None,
            inputs: inputs.collect::<Result<_, Error>>()?,
            result: result.map_err(|error| error.of_function(&whole))?,
            function: omitting(&whole, &omitted)?,
            may_read_zone: call.may_read_zone,
            zone: 0,
            plan: None,
            bindings: Calls::default(),
        })
    }

    /// The binding for a row.
    ///
    /// # Safety
    /// These are the call's arguments.
    pub(crate) unsafe fn binding(&mut self, arguments: *const NullableDatum) -> Result<Rc<Binding<T>>, Failure> {
        if let Some(only) = &self.only {
            return Ok(only.clone());
        }
        for input in self.inputs.iter_mut().filter(|input| input.shape.has_record()) {
            // SAFETY: the call has an argument of that shape there.
            let learned = unsafe {
                let datum = *arguments.add(input.position);
                if datum.is_null { Ok(false) } else { input.shape.learn(datum.value, 0) }
            };
            if learned.map_err(|error| error.of_argument(&self.function, input.position))? {
                (self.plan, self.bindings) = (None, Calls::default());
            }
        }
        // SAFETY: each reading is made for this call.
        self.bind(|reading, function| unsafe { reading.read(arguments, function) })
    }

    /// The binding for a group of no rows, unless its constants would have come with one.
    pub(crate) fn binding_without_row(&mut self) -> Result<Result<Rc<Binding<T>>, Call>, Failure> {
        if let Some(only) = &self.only {
            return Ok(Ok(only.clone()));
        }
        let (call, readings) = self.choose()?;
        if readings[call.contract().row_arguments().len()..].iter().any(|reading| reading.constant.is_none()) {
            return Ok(Err(call));
        }
        self.bind(|reading, _| Ok(reading.constant.clone().unwrap_or_default())).map(Ok)
    }

    /// Whether a null tells nothing of this row's types, and keeps it from the function anyway.
    ///
    /// # Safety
    /// These are the call's arguments.
    pub(crate) unsafe fn is_skipped(&self, arguments: *const NullableDatum) -> bool {
        let is_strict = |position| self.function.overloads().iter().all(|overload| overload.is_strict(position));
        // SAFETY: the call has that argument.
        let is_null = |input: &Input| unsafe { *arguments.add(input.position) }.is_null;
        let is_null =
            |input: &Input| is_null(input) && (input.shape.has_record() || input.shape.ty("UTC") == Type::Json);
        let constants = self.function.overloads().iter().map(|overload| overload.constant_count()).max();
        let rows = &self.inputs[..self.inputs.len().saturating_sub(constants.unwrap_or(0))];
        self.only.is_none() && rows.iter().enumerate().any(|(position, input)| is_null(input) && is_strict(position))
    }

    fn reads_zone(&self) -> bool {
        self.may_read_zone && self.inputs.iter().any(|input| input.shape.has_zone())
    }

    fn bind(
        &mut self,
        read: impl for<'a> Fn(&'a Reading, &Function) -> Result<Value<'a>, Error>,
    ) -> Result<Rc<Binding<T>>, Failure> {
        if self.plan.is_none() || (self.reads_zone() && self.zone != server::zone_identity()) {
            (self.plan, self.zone) = (Some(self.make_plan()?), server::zone_identity());
        }
        let is_changeable = self.reads_zone() || self.inputs.iter().any(|input| input.shape.has_record());
        let (function, result) = (&self.function, self.result.as_ref());
        let plan = self.plan.as_ref().expect("it was just made");
        let of_row;
        let instance = match &plan.instance {
            Some(instance) => instance,
            None => {
                of_row = plan.instance_for(function, |reading| read(reading, function))?;
                &of_row
            }
        };
        let binding = self.bindings.get_mut(instance, || plan.bind(function, instance, result).map(Rc::new))?.clone();
        self.only = (plan.instance.is_some() && !is_changeable).then(|| binding.clone());
        Ok(binding)
    }

    fn make_plan(&self) -> Result<Plan, Failure> {
        let (call, readings) = self.choose()?;
        let mut plan = Plan { first_constant: call.contract().row_arguments().len(), readings, instance: None };
        if !plan.readings.iter().enumerate().any(|(position, reading)| plan.needs_row(position, reading)) {
            plan.instance = Some(plan.instance_for(&self.function, |_| Ok(Value::Null))?);
        }
        Ok(plan)
    }

    fn choose(&self) -> Result<(Call, Vec<Reading>), Failure> {
        let zone = if self.reads_zone() { server::zone()? } else { "UTC".to_owned() };
        let zone = zone_name(&zone).map_err(|error| error.of_function(&self.function))?;
        let constant = |input: &Input, ty: &Type| {
            // SAFETY: the plan's constants last as long as the site.
            (input.source == Source::Constant).then(|| unsafe { read(input.constant, &input.shape, ty) })
        };
        let given = |input: &Input| {
            let ty = input.shape.ty(zone);
            let argument = match constant(input, &ty).and_then(Result::ok) {
                Some(Value::Null) if matches!(input.shape, Shape::Literal) => Value::Null.into(),
                Some(value) if let Ok(ty) = tight(&value, &ty) => Argument::constant(ty, value),
                _ => Argument::column(ty),
            };
            Given { argument, is_guessed: input.source != Source::Column }
        };
        let given: Vec<Given> = self.inputs.iter().map(given).collect();
        let (call, types) = choose(&self.function, &given).map_err(Failure::no_overload)?;
        let reading = |(position, (input, ty)): (usize, (&Input, Type))| {
            let ty = match self.function.kind() == FunctionKind::Aggregate {
                true => ty.replaced(&|ty| (*ty == Type::BigDecimal(None)).then_some(Type::BigDecimal(GROUP_DECIMAL))),
                false => ty,
            };
            let is_copied = |value: &Value<'_>| match value {
                _ if position >= call.contract().row_arguments().len() => true,
                Value::CharArray(text) => text.len() <= MOST_COPIED_BYTES,
                Value::ByteArray(bytes) => bytes.len() <= MOST_COPIED_BYTES,
                _ => true,
            };
            // One that cannot be read fails as a row does, unless only a guess brought it to this overload.
            let constant = constant(input, &ty);
            if let (Some(Err(_)), Type::CharArray) = (&constant, given[position].argument.ty()) {
                self.function.resolve(&Vec::from_iter(given.iter().map(|given| given.argument.clone())))?;
            }
            let constant = constant.and_then(Result::ok).filter(is_copied).map(Value::into_owned);
            Ok(Reading { position: input.position, shape: input.shape.clone(), ty, constant })
        };
        let readings = self.inputs.iter().zip(types).enumerate().map(reading);
        let readings = readings.collect::<Result<_, Error>>().map_err(Failure::no_overload)?;
        Ok((call, readings))
    }
}
