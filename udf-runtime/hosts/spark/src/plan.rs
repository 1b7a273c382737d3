//! A call as analysis sees it: a function, the types of its arguments and the values of those that are constants.

use serde::Deserialize;
use serde_json::{Value as Json, json};
use udf_jvm::Plan;
use udf_runtime::arrow::schema::SortOptions;
use udf_runtime::host::dynamic::as_unsigned;
use udf_runtime::host::{self, Layout, Placing, Planned, linked, place, sorted, with_type_names, zone_name};
use udf_runtime::{Argument, Call, Error, Function, FunctionKind, Result, Type, Value, from_arrow};

use crate::types::{Session, sql_name};

/// The runtime keeps a block of copies of a constant, which rows never use.
const MOST_COPIED_BYTES: usize = 4096;

/// The driver sends one to analyse a call, and each task sends it again with the result's type.
#[derive(Deserialize)]
pub(crate) struct Request {
    function: String,
    zone: String,
    nanos: bool,
    variant: bool,
    rows: bool,
    arguments: Vec<SparkArgument>,
    /// For WITHIN GROUP, whether each key falls and whether its nulls come first. The keys are the first arguments.
    #[serde(default)]
    keys: Vec<(bool, bool)>,
    result: Option<Json>,
}

#[derive(Deserialize)]
struct SparkArgument {
    name: Option<String>,
    r#type: Json,
    /// Its bytes in hexadecimal.
    constant: Option<String>,
}

/// An argument's type, and its bytes if it is a constant.
#[derive(Clone)]
struct Given(Type, Option<Vec<u8>>);

pub(crate) fn to_run(request: &str) -> Result<Plan> {
    let request: Request = serde_json::from_str(request)?;
    let (plan, _, result) = request.plan()?;
    plan.planned.confirm(request.result == Some(result))?;
    Ok(plan)
}

impl Request {
    /// What the Java class `Planner` needs to know.
    pub(crate) fn describe(&self) -> Result<Json> {
        let (plan, order, result) = self.plan()?;
        let (call, overload) = (plan.planned.call(), plan.planned.call().overload());
        let (all, rows) = (order.len(), call.contract().row_arguments().len());
        // A null for a constant is left to the runtime, since a table function's factory may refuse it.
        let strict = (0..all).map(|position| position < rows && overload.is_strict(position));
        let row = self.rows.then(|| call.planned_output()).transpose()?;
        Ok(json!({
            "order": order,
            "passed": if plan.constants.is_some() { rows } else { all },
            "strict": strict.collect::<Json>(),
            "result": result,
            "column": row.filter(|row| !matches!(row.ty, Type::Tuple(_))).and_then(|row| row.name),
            "aggregate": overload.kind() == FunctionKind::Aggregate,
            "volatile": overload.is_volatile(),
            "unordered": call.function().is_ordered().then(|| sorted(call.function(), &[]).err().map(|why| why.to_string())),
        }))
    }

    /// The plan, the position in the call of each parameter's argument, and the result's type in Spark.
    fn plan(&self) -> Result<(Plan, Vec<usize>, Json)> {
        let zone = zone_name(&self.zone).unwrap_or(&self.zone).into();
        let session = Session { zone, has_nanosecond_timestamps: self.nanos, has_variant: self.variant };
        let function = with_type_names(linked()?.function(&self.function)?, sql_name);
        let keys: Vec<_> =
            self.keys.iter().map(|(descending, nulls_first)| SortOptions::new(*descending, *nulls_first)).collect();
        let function = if keys.is_empty() { function } else { sorted(&function, &keys)? };
        let mut given = Vec::new();
        for (position, argument) in self.arguments.iter().enumerate() {
            given.push(argument.read(&session).map_err(|why| Error::planning(why).of_argument(&function, position))?);
        }
        let names: Vec<_> = self.arguments.iter().map(|argument| argument.name.as_deref()).collect();
        let (as_given, _) = arguments_as(&given, given.iter().map(|given| &given.0))?;
        let Placing { function, order, .. } = place(&function, &names, &as_given)?;
        let given: Vec<_> = order.iter().map(|position| given[*position].clone()).collect();
        let (call, arguments) = resolve(&function, &given)?;

        let constants = given[call.contract().row_arguments().len()..].iter().flat_map(|given| &given.1);
        let constants = call.missing_constant().is_none().then(|| constants.flatten().copied().collect());
        let planned = Planned::of(call)?;
        let output = match planned.result() {
            Type::Bag(columns) if self.rows => Type::Tuple(columns.clone()),
            other => other.clone(),
        };
        let spark = session.result(&output);
        let spark = spark.map_err(|why| Error::planning(format!("its result: {why}")).of_function(&function))?;
        let result = Layout::of(&from_arrow(&session.argument(&spark)?)?)?;
        Ok((Plan { planned, arguments, constants, result, gives_rows: self.rows, spells_times: false }, order, spark))
    }
}

impl SparkArgument {
    fn read(&self, session: &Session) -> Result<Given> {
        Ok(Given(from_arrow(&session.argument(&self.r#type)?)?, self.constant.as_ref().map(hex::decode).transpose()?))
    }
}

/// The arguments as these types. A constant that cannot be read is a column, and so fails as a row does.
fn arguments_as<'a>(
    given: &[Given],
    types: impl Iterator<Item = &'a Type>,
) -> Result<(Vec<Argument>, Vec<Layout>), Error> {
    let read = |(Given(from, bytes), ty): (&Given, &Type)| {
        let layout = Layout::cast(from, ty)?;
        let argument = match bytes.as_deref().map(|mut bytes| (bytes.len(), layout.read(&mut bytes))) {
            Some((MOST_COPIED_BYTES.., Ok(long @ (Value::CharArray(_) | Value::ByteArray(_))))) => {
                Argument::sample(long)
            }
            Some((_, Ok(value))) => Argument::constant(ty.clone(), value),
            _ => Argument::column(ty.clone()),
        };
        Ok((argument, layout))
    };
    given.iter().zip(types).map(read).collect()
}

/// The overload for these arguments, and the cheapest way to read them for it.
fn resolve(function: &Function, given: &[Given]) -> Result<(Call, Vec<(Argument, Layout)>), Error> {
    let attempt = |types: &[&Type]| {
        let (arguments, layouts) = arguments_as(given, types.iter().copied())?;
        Ok::<_, Error>((function.resolve(&arguments)?, arguments.into_iter().zip(layouts).collect::<Vec<_>>()))
    };
    // Spark has no unsigned types, so no cast in a query could reach such a parameter.
    let unsigned = || {
        let (arguments, _) = arguments_as(given, given.iter().map(|given| &given.0)).ok()?;
        Some(attempt(&as_unsigned(function, &arguments)?.iter().map(Argument::ty).collect::<Vec<_>>()))
    };
    // It also goes before a `long` that may be too small.
    let narrows =
        |(given, wanted): (&Given, &Type)| matches!((given, wanted), (Given(Type::BigInteger, None), Type::Long));
    let (call, arguments) = match attempt(&given.iter().map(|given| &given.0).collect::<Vec<_>>()) {
        Ok(fit) if !given.iter().zip(fit.0.contract().arguments()).any(narrows) => fit,
        outcome => unsigned().unwrap_or(outcome)?,
    };
    let wider =
        arguments.iter().zip(call.contract().arguments()).map(|((given, _), wanted)| host::read_as(given.ty(), wanted));
    Ok(match attempt(&wider.collect::<Vec<_>>()) {
        Ok(direct) if direct.0.overload().signature() == call.overload().signature() => direct,
        _ => (call, arguments),
    })
}
