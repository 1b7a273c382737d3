//! Plans aggregates.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

use datafusion::arrow::datatypes::{DataType, Field, FieldRef};
use datafusion::common::ScalarValue;
use datafusion::error::Result;
use datafusion::logical_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion::logical_expr::utils::{AggregateOrderSensitivity, format_state_name};
use datafusion::logical_expr::{Accumulator, AggregateUDFImpl, GroupsAccumulator, Signature};
use datafusion::physical_expr::expressions::Literal;
use udf_runtime::{Aggregate, ErrorKind, Function, Groups, to_arrow};

use crate::accumulators::{Feed, Grouped, Single, Sliding};
use crate::arguments::Arguments;
use crate::host_error;
use crate::scalar::open_signature;

#[derive(Debug)]
pub(crate) struct AggregateFunction {
    function: Function,
    name: String,
    aliases: Vec<String>,
    signature: Signature,
    /// For each argument of one call in SQL, its value if it is constant. A call built by hand has no such list.
    constants: Option<Vec<Option<ScalarValue>>>,
    /// The latest call for each type of result. `default_value` is told nothing else of the call.
    bound: Mutex<HashMap<DataType, (Arguments, Aggregate)>>,
}

impl AggregateFunction {
    pub(crate) fn new(function: Function, name: String, aliases: Vec<String>) -> Self {
        Self { signature: open_signature(&function), function, name, aliases, constants: None, bound: Mutex::default() }
    }

    pub(crate) fn with_constants(&self, constants: Vec<Option<ScalarValue>>) -> Self {
        Self { constants: Some(constants), ..Self::new(self.function.clone(), self.name.clone(), self.aliases.clone()) }
    }

    pub(crate) fn has_constants(&self) -> bool {
        self.constants.is_some()
    }

    pub(crate) fn function(&self) -> &Function {
        &self.function
    }

    fn arguments(&self, fields: &[FieldRef], literal: impl Fn(usize) -> Option<ScalarValue>) -> Arguments {
        let count = self.constants.as_ref().map_or(fields.len(), Vec::len);
        let constant = |position: usize| {
            self.constants.as_ref().and_then(|known| known[position].clone()).or_else(|| literal(position))
        };
        Arguments(
            fields
                .iter()
                .take(count)
                .enumerate()
                .map(|(position, field)| (field.data_type().clone(), constant(position)))
                .collect(),
        )
    }

    fn bind(&self, arguments: &Arguments, is_distinct: bool) -> Result<Aggregate> {
        let mut bound = self.bound.lock().unwrap_or_else(PoisonError::into_inner);
        let aggregate = match bound.values().find(|(earlier, _)| earlier == arguments) {
            Some((_, aggregate)) => aggregate.clone(),
            None => arguments.resolve(&self.function)?.aggregate().map_err(host_error)?,
        };
        bound.insert(aggregate.data_type().clone(), (arguments.clone(), aggregate.clone()));
        if is_distinct { aggregate.distinct().map_err(host_error) } else { Ok(aggregate) }
    }

    fn feed(&self, call: &AccumulatorArgs<'_>) -> Result<Feed> {
        let literal =
            |position: usize| call.exprs[position].downcast_ref::<Literal>().map(|literal| literal.value().clone());
        let arguments = self.arguments(call.expr_fields, literal);
        let is_constant = arguments.0.iter().map(|(_, constant)| constant.is_some()).collect();
        Ok(Feed { aggregate: self.bind(&arguments, call.is_distinct)?, is_constant })
    }
}

impl PartialEq for AggregateFunction {
    fn eq(&self, other: &Self) -> bool {
        (&self.function, &self.name, &self.constants) == (&other.function, &other.name, &other.constants)
    }
}

impl Eq for AggregateFunction {}

impl Hash for AggregateFunction {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.name, &self.constants).hash(state);
    }
}

impl AggregateUDFImpl for AggregateFunction {
    fn name(&self) -> &str {
        &self.name
    }

    fn aliases(&self) -> &[String] {
        &self.aliases
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn coerce_types(&self, types: &[DataType]) -> Result<Vec<DataType>> {
        Ok(types.to_vec())
    }

    fn return_type(&self, types: &[DataType]) -> Result<DataType> {
        let fields: Vec<_> = types.iter().map(|data_type| Arc::new(Field::new("", data_type.clone(), true))).collect();
        Ok(self.return_field(&fields)?.data_type().clone())
    }

    fn return_field(&self, fields: &[FieldRef]) -> Result<FieldRef> {
        let arguments = self.arguments(fields, |_| None);
        let call = arguments.resolve(&self.function)?;
        let data_type = match call.missing_constant() {
            Some(_) => call.planned_output().and_then(|output| to_arrow(&output.ty)).map_err(host_error)?,
            None => self.bind(&arguments, false)?.data_type().clone(),
        };
        Ok(Arc::new(Field::new(&self.name, data_type, true)))
    }

    fn state_fields(&self, call: StateFieldsArgs<'_>) -> Result<Vec<FieldRef>> {
        let arguments = self.arguments(call.input_fields, |_| None);
        let resolved = arguments.resolve(&self.function)?;
        let data_type = match resolved.missing_constant() {
            Some(_) if !call.is_distinct => {
                resolved.planned_partial().and_then(|partial| to_arrow(&partial.to_field().ty)).map_err(host_error)?
            }
            _ => self.bind(&arguments, call.is_distinct)?.partial_data_type().clone(),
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
        let bound = self.bound.lock().unwrap_or_else(PoisonError::into_inner);
        let Some((_, aggregate)) = bound.get(data_type) else { return ScalarValue::try_from(data_type) };
        match aggregate.states(1).and_then(|states| states.finish(Groups::One(0))) {
            // Planning asks for this whether or not any group will be empty.
            Err(error) if error.kind() == ErrorKind::Row => ScalarValue::try_from(data_type),
            result => ScalarValue::try_from_array(&result.map_err(host_error)?, 0),
        }
    }
}
