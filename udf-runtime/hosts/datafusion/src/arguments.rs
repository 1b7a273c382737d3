//! DataFusion's types and values as the resolver and the kernels take them.

use datafusion::arrow::datatypes::DataType;
use datafusion::common::{DFSchema, ScalarValue};
use datafusion::error::Result;
use datafusion::logical_expr::Expr;
use datafusion::logical_expr::simplify::SimplifyContext;
use datafusion::optimizer::simplify_expressions::ExprSimplifier;
use udf_runtime::host::{AsText, Planned};
use udf_runtime::{Argument, Call, Function, Input, Type, Value, from_arrow};

use crate::host_error;

/// What planning knows of each argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Arguments(pub(crate) Vec<(DataType, Option<ScalarValue>)>);

impl Arguments {
    pub(crate) fn resolve(&self, function: &Function) -> Result<Call> {
        function.resolve(&self.known(function)?).map_err(host_error)
    }

    /// DataFusion asks for a call's type before it folds `[0.5, 1]` to a constant, which would fit a bag of floats. So a
    /// list is given the chance of one here. If it proves to be a column, the call is refused when it is simplified.
    pub(crate) fn with_lists_as_literals(&self, function: &Function) -> Option<Planned> {
        let literal = |argument: Argument| match (argument.value(), example(argument.ty())) {
            (None, Some(value)) if argument.ty().is_container() => Argument::constant(argument.ty().clone(), value),
            _ => argument,
        };
        let known = self.known(function).ok()?;
        let call = function.resolve(&Vec::from_iter(known.iter().cloned().map(literal))).ok()?;
        // No factory may see an example, so the call is made again with only the types that it chose.
        let retyped =
            |(argument, ty): (Argument, &Type)| if argument.value().is_none() { ty.clone().into() } else { argument };
        Planned::new(function, &Vec::from_iter(known.into_iter().zip(call.contract().arguments()).map(retyped))).ok()
    }

    fn known(&self, function: &Function) -> Result<Vec<Argument>> {
        let argument = |(position, (data_type, constant)): (usize, &(DataType, Option<ScalarValue>))| {
            let argument = match constant {
                Some(constant) => Argument::of(&Input::Constant(constant.to_array()?)),
                None => from_arrow(data_type).map(Argument::column),
            };
            argument.map_err(|error| host_error(error.of_argument(function, position)))
        };
        self.0.iter().enumerate().map(argument).collect()
    }
}

/// A value that the narrowest types of its sort hold.
fn example(ty: &Type) -> Option<Value<'static>> {
    Some(match ty {
        Type::Long => 1_i64.into(),
        Type::Double => 0.5.into(),
        Type::Bag(_) => Value::Bag(vec![example(&ty.element()?).unwrap_or_default()]),
        Type::Tuple(schema) => {
            Value::Tuple(schema.fields().iter().map(|field| example(&field.ty).unwrap_or_default()).collect())
        }
        _ => return None,
    })
}

/// DataFusion has no UUID. Its own `uuid()` gives text.
pub(crate) fn shown(result: &Type) -> AsText {
    AsText::new(result, &[Type::Uuid])
}

/// The type that DataFusion sees for a call.
pub(crate) fn result_type(planned: &Planned) -> Result<DataType> {
    shown(planned.result()).data_type(planned.data_type()).map_err(host_error)
}

/// A type as DataFusion's `CAST` takes it.
pub(crate) fn sql_type(ty: &Type) -> Option<String> {
    let name = match ty {
        Type::Boolean => "BOOLEAN",
        Type::TinyInt => "TINYINT",
        Type::SmallInt => "SMALLINT",
        Type::Int => "INT",
        Type::Long => "BIGINT",
        Type::UTinyInt => "TINYINT UNSIGNED",
        Type::USmallInt => "SMALLINT UNSIGNED",
        Type::UInt => "INT UNSIGNED",
        Type::ULong => "BIGINT UNSIGNED",
        Type::Float => "REAL",
        Type::Double => "DOUBLE",
        Type::BigInteger => "DECIMAL(38, 0)",
        Type::BigDecimal(None) => "DECIMAL(38, 10)",
        Type::CharArray | Type::Json | Type::Enum(_) | Type::Uuid => "VARCHAR",
        Type::ByteArray => "BYTEA",
        Type::Date => "DATE",
        Type::Time(_) => "TIME",
        Type::DateTime(_) => "TIMESTAMP",
        Type::Duration(_) | Type::Interval => "INTERVAL",
        Type::BigDecimal(Some(decimal)) => {
            return Some(format!("DECIMAL({}, {})", decimal.precision(), decimal.scale()));
        }
        Type::KeyedMap(key, value) => return Some(format!("MAP({}, {})", sql_type(key)?, sql_type(value)?)),
        Type::Bag(_) | Type::Vector(..) => return Some(format!("{}[]", sql_type(&ty.element()?)?)),
        Type::Map(_) => return Some(format!("MAP(VARCHAR, {})", sql_type(&ty.element()?)?)),
        // DataFusion casts fields by their names.
        Type::Tuple(schema) if !schema.fields().is_empty() => {
            let field = |field: &udf_runtime::Field| {
                Some(format!("\"{}\" {}", field.name.as_ref()?.replace('"', "\"\""), sql_type(&field.ty)?))
            };
            let fields = schema.fields().iter().map(field).collect::<Option<Vec<_>>>()?;
            return Some(format!("STRUCT<{}>", fields.join(", ")));
        }
        _ => return None,
    };
    Some(name.to_owned())
}

/// The value of an expression that is constant.
pub(crate) fn folded(expression: &Expr) -> Option<ScalarValue> {
    if expression.any_column_refs() {
        return None;
    }
    let simplifier = ExprSimplifier::new(SimplifyContext::builder().build());
    let coerced = simplifier.coerce(expression.clone().unalias_nested().data, &DFSchema::empty()).ok()?;
    simplifier.simplify(coerced).ok()?.as_literal().cloned()
}
