//! Plans aggregates.

use std::any::Any;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use datafusion::arrow::compute::SortOptions;
use datafusion::arrow::datatypes::{DataType, Field, FieldRef};
use datafusion::common::{ScalarValue, plan_err};
use datafusion::error::Result;
use datafusion::logical_expr::expr::{AggregateFunctionParams, Sort};
use datafusion::logical_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion::logical_expr::utils::{AggregateOrderSensitivity, format_state_name};
use datafusion::logical_expr::{Accumulator, AggregateUDF, AggregateUDFImpl, Expr, GroupsAccumulator, Signature};
use datafusion::physical_expr::expressions::Literal;
use udf_runtime::host::{Planned, sorted};
use udf_runtime::{Aggregate, ErrorKind, Function, Value, to_arrow};

use crate::accumulators::{Feed, Grouped, Single, Sliding, scalar};
use crate::arguments::{Arguments, folded, result_type};
use crate::callee::Callee;
use crate::host_error;

/// Each call in a plan gets one of its own, since DataFusion tells an aggregate too little of the call.
#[derive(Debug)]
pub(crate) struct AggregateFunction {
    pub(crate) callee: Callee,
    /// For each argument of the call, its value if it is constant. The registered function has no such list.
    constants: Option<Vec<Option<ScalarValue>>>,
    /// The arguments as DataFusion last showed them, for `default_value`.
    latest: Mutex<Option<Arguments>>,
}

impl AggregateFunction {
    pub(crate) fn new(callee: Callee) -> Self {
        Self { callee, constants: None, latest: Mutex::default() }
    }

    pub(crate) fn of(function: &AggregateUDF) -> Option<&Self> {
        (function.inner().as_ref() as &dyn Any).downcast_ref()
    }

    /// The function for a call with these arguments.
    pub(crate) fn called(&self, callee: Callee, arguments: &[Expr]) -> Arc<AggregateUDF> {
        let constants = Some(self.own(arguments).iter().map(folded).collect());
        Arc::new(Self { constants, ..Self::new(callee) }.into())
    }

    /// The function for a call outside a window. Its ORDER BY becomes its first arguments, so that any number of
    /// partitions can share its rows.
    pub(crate) fn in_order(&self, call: &mut AggregateFunctionParams) -> Result<Arc<AggregateUDF>> {
        if call.order_by.is_empty() && !self.callee.function.is_ordered() {
            return Ok(self.called(self.callee.for_run(), &call.args));
        }
        let (keys, arguments) = (std::mem::take(&mut call.order_by), self.own(&call.args));
        let sorted = self.sorted(&keys)?;
        if call.distinct && !keys.iter().all(|key| arguments.contains(&key.expr)) {
            return plan_err!("{} has DISTINCT, so it can be ordered only by its own arguments", self.name());
        }
        call.args = keys.into_iter().map(|key| key.expr).chain(arguments.iter().cloned()).collect();
        let callee = Callee::new(sorted).named(self.callee.name.clone(), Vec::new());
        Ok(Self::new(callee.clone()).called(callee.for_run(), &call.args))
    }

    pub(crate) fn check_window(&self, order: &[Sort]) -> Result<()> {
        let has_order = order.iter().any(|key| key.expr.as_literal().is_none());
        if self.callee.function.is_ordered() && !has_order { self.sorted(&[]).map(drop) } else { Ok(()) }
    }

    fn sorted(&self, keys: &[Sort]) -> Result<Function> {
        let options = keys.iter().map(|key| SortOptions { descending: !key.asc, nulls_first: key.nulls_first });
        sorted(&self.callee.function, &Vec::from_iter(options)).map_err(host_error)
    }

    /// Leaves out the argument that stands in for none.
    fn own<'a, T>(&self, arguments: &'a [T]) -> &'a [T] {
        if self.constants.as_ref().is_some_and(Vec::is_empty) { &[] } else { arguments }
    }

    fn arguments(&self, fields: &[FieldRef], literal: impl Fn(usize) -> Option<ScalarValue>) -> Arguments {
        let known = |position: usize| self.constants.as_ref()?.get(position)?.clone();
        let argument = |(position, field): (usize, &FieldRef)| {
            (field.data_type().clone(), known(position).or_else(|| literal(position)))
        };
        let arguments = Arguments(self.own(fields).iter().enumerate().map(argument).collect());
        *self.latest() = Some(arguments.clone());
        arguments
    }

    fn latest(&self) -> MutexGuard<'_, Option<Arguments>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn bind(&self, arguments: Arguments, planned: &DataType, is_distinct: bool) -> Result<Aggregate> {
        let bound = self.callee.bind(arguments)?;
        bound.confirm(result_type(&bound)? == *planned).map_err(host_error)?;
        aggregate(&bound, is_distinct)
    }

    fn feed(&self, call: &AccumulatorArgs<'_>) -> Result<Feed> {
        let literal =
            |position: usize| call.exprs[position].downcast_ref::<Literal>().map(|literal| literal.value().clone());
        let arguments = self.arguments(call.expr_fields, literal);
        let is_constant: Vec<bool> = arguments.0.iter().map(|(_, constant)| constant.is_some()).collect();
        let aggregate = self.bind(arguments, call.return_type(), call.is_distinct)?;
        let resolved = aggregate.resolved();
        let takes_nulls = |position| !resolved.overload().is_strict(position);
        if call.ignore_nulls && (0..resolved.contract().row_arguments().len()).any(takes_nulls) {
            return plan_err!(
                "{} is given nulls, so it cannot have IGNORE NULLS; write FILTER (WHERE .. IS NOT NULL)",
                self.name()
            );
        }
        Ok(Feed { aggregate, is_constant })
    }
}

fn aggregate(planned: &Planned, is_distinct: bool) -> Result<Aggregate> {
    let aggregate = planned.aggregate().map_err(host_error)?;
    if is_distinct { aggregate.distinct().map_err(host_error) } else { Ok(aggregate.clone()) }
}

impl PartialEq for AggregateFunction {
    fn eq(&self, other: &Self) -> bool {
        (&self.callee, &self.constants) == (&other.callee, &other.constants)
    }
}

impl Eq for AggregateFunction {}

impl Hash for AggregateFunction {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.callee, &self.constants).hash(state);
    }
}

impl AggregateUDFImpl for AggregateFunction {
    fn name(&self) -> &str {
        &self.callee.name
    }

    fn aliases(&self) -> &[String] {
        &self.callee.aliases
    }

    fn signature(&self) -> &Signature {
        &self.callee.signature
    }

    fn coerce_types(&self, types: &[DataType]) -> Result<Vec<DataType>> {
        Ok(types.to_vec())
    }

    fn return_type(&self, types: &[DataType]) -> Result<DataType> {
        let fields: Vec<_> = types.iter().map(|data_type| Arc::new(Field::new("", data_type.clone(), true))).collect();
        Ok(self.return_field(&fields)?.data_type().clone())
    }

    fn return_field(&self, fields: &[FieldRef]) -> Result<FieldRef> {
        let planned = self.callee.plan(self.arguments(fields, |_| None))?;
        Ok(Arc::new(Field::new(self.name(), result_type(&planned)?, true)))
    }

    fn state_fields(&self, call: StateFieldsArgs<'_>) -> Result<Vec<FieldRef>> {
        let bound = self.callee.bind(self.arguments(call.input_fields, |_| None))?;
        let data_type = if bound.call().missing_constant().is_some() && !call.is_distinct {
            bound.call().planned_partial().and_then(|partial| to_arrow(&partial.to_field().ty)).map_err(host_error)?
        } else {
            aggregate(&bound, call.is_distinct)?.partial_data_type().clone()
        };
        Ok(vec![Arc::new(Field::new(format_state_name(call.name, "partial"), data_type, true))])
    }

    fn accumulator(&self, call: AccumulatorArgs<'_>) -> Result<Box<dyn Accumulator>> {
        Ok(Box::new(Single::new(self.feed(&call)?)?))
    }

    fn create_sliding_accumulator(&self, call: AccumulatorArgs<'_>) -> Result<Box<dyn Accumulator>> {
        Ok(Box::new(Sliding::new(self.feed(&call)?)?))
    }

    fn groups_accumulator_supported(&self, _: AccumulatorArgs<'_>) -> bool {
        true
    }

    fn groups_accumulator_supported_for_types(&self, _: &[DataType], _: bool) -> Option<bool> {
        Some(true)
    }

    fn create_groups_accumulator(&self, call: AccumulatorArgs<'_>) -> Result<Box<dyn GroupsAccumulator>> {
        Ok(Box::new(Grouped::new(self.feed(&call)?)?))
    }

    fn order_sensitivity(&self) -> AggregateOrderSensitivity {
        AggregateOrderSensitivity::Insensitive
    }

    /// The result for an empty frame, or for a correlated subquery with no rows.
    fn default_value(&self, data_type: &DataType) -> Result<ScalarValue> {
        if self.callee.is_provisional {
            return plan_err!("{} is volatile, so PREPARE cannot settle its result for no rows", self.name());
        }
        let Some(arguments) = self.latest().clone() else { return ScalarValue::try_from(data_type) };
        let aggregate = self.bind(arguments, data_type, false)?;
        match aggregate.states(1).and_then(|states| states.finish_row(0).map(Value::into_owned)) {
            // Planning asks for this whether or not any group will be empty.
            Err(error) if error.kind() == ErrorKind::Row => ScalarValue::try_from(data_type),
            result => scalar(result, &aggregate),
        }
    }
}
