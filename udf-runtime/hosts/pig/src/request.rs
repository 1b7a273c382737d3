//! Answers what `Request.java` asks: a question, the function's class, DEFINE's texts and the arguments' fields.

use udf_jvm::Plan;
use udf_runtime::host::{Layout, Planned, linked, with_type_names};
use udf_runtime::{Argument, Error, Function, FunctionKind, Result, Type, Value};

use crate::resolve::{Resolved, resolve};
use crate::table::table;
use crate::types::{cast_name, held, is_spelled};
use crate::words::{self, Words};

struct Request {
    function: Function,
    defined: Vec<String>,
    given: Vec<Type>,
}

pub(crate) fn describe(text: &str) -> Result<String> {
    let mut words = Words::of(text);
    let (question, request) = (words.word()?, Request::read(&mut words)?);
    if question == "table" {
        return Ok(table(&request.function, &request.defined));
    }
    let (plan, appended) = request.plan()?;
    let (call, function) = (plan.planned.call(), &request.function);
    // A table function's name is that of its column, and not of its bag.
    let output = call.overload().output().filter(|_| function.kind() != FunctionKind::Table).map(|it| it.to_field());
    let result = words::field(output.and_then(|field| field.name).as_deref(), &held(plan.planned.result()));
    Ok(format!("{} {} {result}", function.is_try(), hex::encode(appended)))
}

pub(crate) fn to_run(text: &str) -> Result<Plan> {
    Ok(Request::read(&mut Words::of(text))?.plan()?.0)
}

impl Request {
    fn read(words: &mut Words<'_>) -> Result<Self> {
        let class = words.word()?;
        let named = linked()?.host_names(|_| true).into_iter().find(|host| host.names[0] == class);
        let function = named.ok_or_else(|| format!("the library has no function {class}"))?.function;
        let (defined, fields) = (words.list(Words::text)?, words.list(Words::field)?);
        let given = fields.into_iter().map(|field| field.ty).collect();
        Ok(Self { function: with_type_names(&function, cast_name), defined, given })
    }

    /// The plan, and the bytes of those of DEFINE's texts that Java must put after each row.
    fn plan(&self) -> Result<(Plan, Vec<u8>), Error> {
        if self.function.is_ordered() {
            // Pig does not tell a function whether a nested ORDER made its bag.
            let name = self.function.qualified_name();
            let why = format!("a bag gives no order; call {name}_by, with the key to sort by as the bag's first field");
            return Err(Error::planning(why).of_function(&self.function));
        }
        let Resolved { call, arguments } = resolve(&self.function, &self.given, &self.defined)?;
        let is_bound = call.missing_constant().is_none();
        let passed = if is_bound { call.contract().row_arguments().len() } else { arguments.len() };
        let (appended, known) = arguments[self.given.len()..].split_at(passed - self.given.len());
        let (appended, constants) = (bytes_of(appended)?, is_bound.then(|| bytes_of(known)).transpose()?);

        let laid_out = |(position, argument): (usize, Argument)| {
            let layout = Layout::cast(self.given.get(position).unwrap_or(argument.ty()), argument.ty())?;
            Ok((argument, layout))
        };
        let arguments = arguments.into_iter().enumerate().map(laid_out).collect::<Result<_, Error>>()?;
        let planned = Planned::of(call)?;
        let result = Layout::of(&held(planned.result())).map_err(|error| error.of_function(&self.function))?;
        let spells_times = planned.result().has(&is_spelled);
        Ok((Plan { planned, arguments, constants, result, gives_rows: false, spells_times }, appended))
    }
}

fn bytes_of(constants: &[Argument]) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    for constant in constants {
        Layout::of(constant.ty())?.write(constant.value().unwrap_or(&Value::Null), &mut bytes)?;
    }
    Ok(bytes)
}
