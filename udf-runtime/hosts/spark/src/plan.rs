//! A call as analysis sees it: a function and the types of its arguments, but never their values.

use serde_json::{Value as Json, json};
use udf_runtime::{Argument, Call, Error, Function, FunctionKind, Result, Type, Value, from_arrow, to_arrow};

use crate::catalog::registry;
use crate::layout::Layout;
use crate::types::Session;
use crate::wire::{self, Reader};

/// The driver makes one to analyse a call, and each task makes it again from the same request.
pub(crate) struct Plan {
    call: Call,
    pub(crate) rows: Vec<Parameter>,
    pub(crate) constants: Vec<Parameter>,
    result: (Json, Layout),
}

/// One argument on its way from Spark.
#[derive(Clone)]
pub(crate) struct Parameter {
    pub(crate) ty: Type,
    layout: Layout,
    /// Whether Spark's signed values must each be checked against an unsigned `ty`.
    is_narrowed: bool,
}

impl Parameter {
    pub(crate) fn read<'a>(&self, reader: &mut Reader<'a>) -> Result<Value<'a>, Error> {
        let value = reader.value(&self.layout)?;
        if self.is_narrowed { value.cast(&self.ty) } else { Ok(value) }
    }

    /// As [`Reader::fill`] does.
    #[inline(always)]
    pub(crate) fn fill<'a>(&self, reader: &mut Reader<'a>, slot: &mut Value<'a>) -> Result<(), Error> {
        if self.is_narrowed { self.read(reader).map(|value| *slot = value) } else { reader.fill(&self.layout, slot) }
    }

    /// Every signed integer is one word on the wire, as is every float, so these casts cost nothing.
    fn widened(&self, wanted: &Type) -> Self {
        let is_whole = matches!(self.ty, Type::TinyInt | Type::SmallInt | Type::Int | Type::Long);
        let layout = match wanted {
            Type::Int if is_whole => Layout::Int,
            Type::Long if is_whole => Layout::Long,
            Type::Double if is_whole => Layout::WholeAsDouble,
            Type::Double if self.ty == Type::Float => Layout::Double,
            _ => return self.clone(),
        };
        Self { ty: wanted.clone(), layout, is_narrowed: false }
    }

    /// Spark has no unsigned types, so no cast in a query could reach such a parameter.
    fn narrowed(&self, wanted: Option<&Type>) -> Self {
        use Layout::{BigInteger, Decimal, Int, Long, SmallInt, TinyInt};
        match (&self.layout, wanted) {
            (
                TinyInt | SmallInt | Int | Long | BigInteger | Decimal { scale: 0 },
                Some(ty @ (Type::UTinyInt | Type::USmallInt | Type::UInt | Type::ULong)),
            ) => Self { ty: ty.clone(), layout: self.layout.clone(), is_narrowed: true },
            _ => self.clone(),
        }
    }
}

impl Plan {
    pub(crate) fn new(request: &str) -> Result<Self> {
        let request: Json = serde_json::from_str(request)?;
        let session = Session {
            zone: request["zone"].as_str().ok_or_else(wire::malformed)?.into(),
            has_nanosecond_timestamps: request["nanos"] == true,
        };
        let function = registry()?.function(request["function"].as_str().ok_or_else(wire::malformed)?)?;
        let parameter = |spark: &Json| -> Result<Parameter> {
            let arrow = session.argument(spark)?;
            Ok(Parameter { ty: from_arrow(&arrow)?, layout: Layout::of(&arrow)?, is_narrowed: false })
        };
        let given = request["arguments"].as_array().into_iter().flatten().enumerate().map(|(position, spark)| {
            parameter(spark).map_err(|why| Error::planning(why).in_argument(function, position))
        });
        let (call, mut rows) = choose(function, given.collect::<Result<_, _>>()?)?;
        let constants = rows.split_off(call.contract().row_arguments().len());

        let output = function.kind().result_type(call.planned_output()?.ty);
        let spark = session.result(&to_arrow(&output)?).map_err(|why| format!("{function}: its result: {why}"))?;
        if request.get("result").is_some_and(|analysed| *analysed != spark) {
            let why = "its result's type changed after it was planned; the type must depend only on the call";
            return Err(Error::execution(why).in_function(function).into());
        }
        let layout = Layout::of(&session.argument(&spark)?)?;
        Ok(Self { call, rows, constants, result: (spark, layout) })
    }

    pub(crate) fn function(&self) -> &Function {
        self.call.function()
    }

    /// What the Java class `Call` needs to know.
    pub(crate) fn describe(&self) -> Json {
        let overload = self.call.overload();
        let strict = (0..self.call.contract().arguments().len()).map(|position| overload.is_strict(position));
        json!({
            "result": self.result.0,
            "aggregate": overload.kind() == FunctionKind::Aggregate,
            "volatile": overload.is_volatile(),
            "strict": strict.collect::<Json>(),
        })
    }

    /// The call with the values of its constants, which the first row brings.
    pub(crate) fn with_constants(&self, constants: &[u8]) -> Result<Call, Error> {
        let mut arguments = columns(&self.rows);
        let mut reader = Reader(constants);
        for parameter in &self.constants {
            let value = parameter.read(&mut reader).map_err(|error| self.blame(&error))?;
            arguments.push(Argument::constant(parameter.ty.clone(), value));
        }
        self.function().resolve(&arguments)
    }

    #[inline(always)]
    pub(crate) fn write_result(&self, value: &Value<'_>, out: &mut Vec<u8>) -> Result<(), Error> {
        wire::write(value, &self.result.1, out).map_err(|error| self.blame(&error))
    }

    /// Names the function in an error from the wire.
    #[cold]
    pub(crate) fn blame(&self, error: &Error) -> Error {
        error.in_function(self.function())
    }

    #[cold]
    pub(crate) fn refuse(&self, why: &str) -> Error {
        self.blame(&Error::execution(why))
    }
}

fn columns(parameters: &[Parameter]) -> Vec<Argument> {
    parameters.iter().map(|parameter| Argument::column(parameter.ty.clone())).collect()
}

/// The overload for these arguments, and the cheapest way to read them for it.
fn choose(function: &Function, given: Vec<Parameter>) -> Result<(Call, Vec<Parameter>), Error> {
    let call = match function.resolve(&columns(&given)) {
        Ok(call) => call,
        Err(no_fit) => return choose_unsigned(function, &given).ok_or(no_fit),
    };
    let widened: Vec<_> = given.iter().zip(call.contract().arguments()).map(|(given, ty)| given.widened(ty)).collect();
    Ok(match function.resolve(&columns(&widened)) {
        Ok(direct) if direct.overload().signature() == call.overload().signature() => (direct, widened),
        _ => (call, given),
    })
}

/// Among overloads that fit once integers count as unsigned, the one whose unsigned types are widest.
fn choose_unsigned(function: &Function, given: &[Parameter]) -> Option<(Call, Vec<Parameter>)> {
    let fits = function.overloads().iter().filter_map(|overload| {
        let narrow = |(position, given): (usize, &Parameter)| given.narrowed(overload.signature().parameter(position));
        let narrowed: Vec<_> = given.iter().enumerate().map(narrow).collect();
        Some((function.resolve(&columns(&narrowed)).ok()?, narrowed))
    });
    let width = |parameter: &Parameter| {
        [Type::UTinyInt, Type::USmallInt, Type::UInt, Type::ULong].iter().position(|ty| *ty == parameter.ty)
    };
    fits.max_by_key(|(_, narrowed)| narrowed.iter().map(width).collect::<Vec<_>>())
}
