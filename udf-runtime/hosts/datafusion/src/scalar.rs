//! Scalar functions, and the bag form of table functions.

use std::hash::{Hash, Hasher};
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};

use datafusion::arrow::datatypes::{DataType, Field, FieldRef};
use datafusion::common::ScalarValue;
use datafusion::error::Result;
use datafusion::logical_expr::simplify::{ExprSimplifyResult, SimplifyContext};
use datafusion::logical_expr::{
    ColumnarValue, Expr, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDFImpl, Signature, Volatility,
};
use lru::LruCache;
use udf_runtime::{Function, Input, Scalar, to_arrow};

use crate::arguments::{Arguments, as_planned, readable};
use crate::host_error;

/// How many different calls of one function stay bound.
const BOUND_CALLS: NonZeroUsize = NonZeroUsize::new(256).unwrap();

#[derive(Clone, Debug)]
pub(crate) struct ScalarFunction {
    function: Function,
    name: String,
    aliases: Vec<String>,
    signature: Signature,
    /// DataFusion keeps nothing for a call between planning and each batch.
    bound: Arc<Mutex<LruCache<Arguments, Arc<Scalar>>>>,
}

/// Takes any types as they are, so that our resolver decides.
pub(crate) fn open_signature(function: &Function) -> Signature {
    Signature::user_defined(if function.is_volatile() { Volatility::Volatile } else { Volatility::Immutable })
}

impl ScalarFunction {
    pub(crate) fn new(function: Function) -> Self {
        let bound = Arc::new(Mutex::new(LruCache::sparse(BOUND_CALLS)));
        Self {
            name: function.qualified_name(),
            aliases: Vec::new(),
            signature: open_signature(&function),
            function,
            bound,
        }
    }

    pub(crate) fn named(&self, name: String, aliases: Vec<String>) -> Self {
        Self { name, aliases, ..self.clone() }
    }

    pub(crate) fn function(&self) -> &Function {
        &self.function
    }

    fn bind(&self, arguments: Arguments) -> Result<Arc<Scalar>> {
        let mut bound = self.bound.lock().unwrap_or_else(PoisonError::into_inner);
        let bind =
            |arguments: &Arguments| arguments.resolve(&self.function)?.scalar().map(Arc::new).map_err(host_error);
        bound.try_get_or_insert_with_key(arguments, bind).cloned()
    }

    fn planned_type(&self, arguments: Arguments) -> Result<DataType> {
        let call = arguments.resolve(&self.function)?;
        if call.missing_constant().is_none() {
            return Ok(self.bind(arguments)?.data_type().clone());
        }
        // An expression such as `1 + 1` is folded to a constant only later.
        let output = call.planned_output().map_err(host_error)?.ty;
        to_arrow(&self.function.kind().result_type(output)).map_err(host_error)
    }
}

impl PartialEq for ScalarFunction {
    fn eq(&self, other: &Self) -> bool {
        (&self.function, &self.name) == (&other.function, &other.name)
    }
}

impl Eq for ScalarFunction {}

impl Hash for ScalarFunction {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl ScalarUDFImpl for ScalarFunction {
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
        self.planned_type(Arguments(types.iter().map(|data_type| (data_type.clone(), None)).collect()))
    }

    fn return_field_from_args(&self, call: ReturnFieldArgs<'_>) -> Result<FieldRef> {
        let constant = |position: usize| call.scalar_arguments.get(position).copied().flatten().cloned();
        let arguments =
            call.arg_fields.iter().enumerate().map(|(position, field)| (field.data_type().clone(), constant(position)));
        Ok(Arc::new(Field::new(&self.name, self.planned_type(Arguments(arguments.collect()))?, true)))
    }

    /// By now constants are folded, so a column where one is needed is refused before any row is read.
    fn simplify(&self, expressions: Vec<Expr>, context: &SimplifyContext) -> Result<ExprSimplifyResult> {
        if self.function.overloads().iter().any(|overload| overload.constant_count() > 0) {
            let argument =
                |expression: &Expr| Ok((context.get_data_type(expression)?, expression.as_literal().cloned()));
            let call = Arguments(expressions.iter().map(argument).collect::<Result<_>>()?).resolve(&self.function)?;
            if call.missing_constant().is_some_and(|position| expressions[position].any_column_refs()) {
                call.scalar().map_err(host_error)?;
            }
        }
        Ok(ExprSimplifyResult::Original(expressions))
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let (mut arguments, mut inputs) = (Vec::with_capacity(call.args.len()), Vec::with_capacity(call.args.len()));
        for value in call.args {
            let data_type = value.data_type();
            let (constant, input) = match value {
                ColumnarValue::Array(column) => (None, Input::Column(readable(column)?)),
                ColumnarValue::Scalar(constant) => {
                    let input = Input::Constant(readable(constant.to_array()?)?);
                    (Some(constant), input)
                }
            };
            arguments.push((data_type, constant));
            inputs.push(input);
        }
        let is_constant = call.number_rows > 0
            && self.signature.volatility == Volatility::Immutable
            && arguments.iter().all(|(_, constant)| constant.is_some());
        let results = self.bind(Arguments(arguments))?.call(&inputs, if is_constant { 1 } else { call.number_rows });
        let results = as_planned(results.map_err(host_error)?, call.return_field.data_type())?;
        Ok(if is_constant {
            ColumnarValue::Scalar(ScalarValue::try_from_array(&results, 0)?)
        } else {
            ColumnarValue::Array(results)
        })
    }
}
