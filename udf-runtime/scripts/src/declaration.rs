//! A function as its worker lists it, and the overloads that it becomes.

use std::sync::{Arc, Mutex};

use udf_runtime::{
    Completed, Contract, Error, Field, FuncSpec, FunctionKind, Overload, ParseError, Properties, Result, Schema,
    Signature, Type, Value,
};

use crate::kernels::{Aggregate, BoundFunction, Scalar, Table};
use crate::schema;
use crate::wire::{Item, Reply, Request};
use crate::worker::Pool;

pub(crate) struct Declaration {
    pub(crate) pool: Arc<Pool>,
    /// Its place in the worker's list, by which requests name it.
    pub(crate) number: usize,
    pub(crate) name: String,
    pub(crate) location: String,
    /// As `udf list` shows it: `engine:name`, then ` on ` and the interpreter if there was a choice of them.
    implementation: String,
    /// Whether it was registered for Jython or JRuby.
    pub(crate) is_pigs: bool,
    kind: FunctionKind,
    parameters: Vec<Parameter>,
    /// How many of the parameters have no default.
    required: usize,
    /// Whether the last parameter takes any number of arguments.
    is_variadic: bool,
    pub(crate) is_volatile: bool,
    pub(crate) properties: Properties,
    /// A worker keeps to an `async` function's concurrency, so only one at a time may run it.
    pub(crate) turn: Mutex<()>,
    docs: String,
    output: Output,
}

struct Parameter {
    name: String,
    ty: Type,
    is_strict: bool,
    /// For a call that names a later argument. The script fills in the last ones itself.
    default: Option<Value<'static>>,
}

enum Output {
    Stated(Schema),
    /// By a schema function, for each call.
    Computed,
    /// Why the function cannot be called.
    Faulty(String),
}

impl Declaration {
    pub(crate) fn all(pool: &Arc<Pool>, listing: &Reply, interpreter: Option<&str>) -> Result<Vec<Arc<Self>>, Error> {
        let read = || {
            let [functions] = listing.items()?;
            let functions = functions.into_list()?.into_iter().enumerate();
            functions
                .map(|(number, function)| Self::read(pool, number, &function, interpreter).map(Arc::new))
                .collect::<Result<_, _>>()
        };
        read().map_err(|why| pool.malformed(why))
    }

    fn read(
        pool: &Arc<Pool>,
        number: usize,
        function: &Item<'_>,
        interpreter: Option<&str>,
    ) -> Result<Self, &'static str> {
        let Item::Map(entries) = function else { return Err("a function is not a map") };
        let entry = |key: &str| entries.iter().find(|(name, _)| name.text() == Some(key)).map(|(_, value)| value);
        let text = |key: &str| entry(key).and_then(Item::text);
        let flag = |key: &str| entry(key).is_some_and(Item::is_true);
        let location = match entry("line").and_then(Item::index) {
            Some(line) => format!("{}:{line}", pool.script_name()),
            None => pool.script_name().to_owned(),
        };

        let mut problem = text("problem").map(str::to_owned);
        let mut parameters = Vec::new();
        for parameter in entry("parameters").cloned().map_or(Ok(Vec::new()), Item::into_list)? {
            let [name, ty, is_strict] = &parameter.into_list()?[..] else { return Err("a parameter has three items") };
            let ty = ty.text().ok_or("a parameter's type is not text")?;
            let ty = ty.parse().unwrap_or_else(|error| {
                problem = Some(malformed("a parameter's type", ty, &error));
                Type::Any
            });
            parameters.push(Parameter {
                name: name.text().unwrap_or_default().to_owned(),
                ty,
                is_strict: is_strict.is_true(),
                default: None,
            });
        }
        for default in entry("defaults").cloned().map_or(Ok(Vec::new()), Item::into_list)? {
            let [position, Item::Plain(value)] = &default.into_list()?[..] else {
                return Err("a default has two items");
            };
            let parameter =
                position.index().and_then(|at| parameters.get_mut(at)).ok_or("a default has no parameter")?;
            let fits = |cast: &Value<'_>| cast == value && !(cast.is_null() && parameter.is_strict);
            parameter.default = value.borrowed().cast(&parameter.ty).ok().filter(fits).map(Value::into_owned);
        }
        let mut properties = Properties::default();
        (properties.is_ordered, properties.lacks_merge) = (flag("ordered"), flag("lacks_merge"));
        (properties.is_secret, properties.is_innocuous) = (flag("secret"), flag("innocuous"));
        (properties.batch, properties.concurrency) = ["batch", "concurrency"].map(|key| entry(key)?.index()).into();
        (properties.is_unchecked, properties.deprecated) = (flag("skip"), text("deprecated").map(str::to_owned));
        properties.tolerance =
            if let Some(Item::Plain(fraction)) = entry("tolerance") { fraction.as_f64() } else { None };
        let is_variadic = flag("variadic") && !parameters.is_empty();
        let fixed = parameters.len() - usize::from(is_variadic);
        let output = match problem {
            Some(problem) => Err(problem),
            None if flag("computed") => Ok(Output::Computed),
            None => text("output")
                .map_or_else(|| parse_returned(text("returns").unwrap_or("bytearray")), parse_output)
                .map(Output::Stated),
        };
        let name = text("name").ok_or("a function has no name")?;
        let chosen = interpreter.map(|interpreter| format!(" on {interpreter}")).unwrap_or_default();
        Ok(Self {
            pool: pool.clone(),
            number,
            name: name.to_owned(),
            implementation: format!("{}:{name}{chosen}", pool.engine_name()),
            is_pigs: interpreter.is_some(),
            kind: match text("kind") {
                None | Some("scalar") => FunctionKind::Scalar,
                Some("aggregate") => FunctionKind::Aggregate,
                Some("table") => FunctionKind::Table,
                Some(_) => return Err("a function's kind is not `scalar`, `aggregate` or `table`"),
            },
            // Pig's scripts do not say so, but one with no parameters is most often a counter or a random number.
            is_volatile: flag("volatile") || (parameters.is_empty() && matches!(text("kind"), None | Some("scalar"))),
            parameters,
            required: entry("required").and_then(Item::index).map_or(fixed, |required| required.min(fixed)),
            is_variadic,
            properties,
            turn: Mutex::default(),
            docs: text("docs").unwrap_or_default().trim().to_owned(),
            output: output.unwrap_or_else(|problem| Output::Faulty(format!("{location}: {problem}"))),
            location,
        })
    }

    pub(crate) fn problem(&self) -> Option<&str> {
        if let Output::Faulty(problem) = &self.output { Some(problem) } else { None }
    }

    /// One for each number of arguments that the defaults allow.
    pub(crate) fn overloads(self: &Arc<Self>) -> impl Iterator<Item = Overload> {
        let fixed = self.parameters.len() - usize::from(self.is_variadic);
        (self.required..=fixed).map(move |count| {
            let rest = self.parameters.get(fixed).filter(|_| count == fixed);
            let parameters = || self.parameters[..count].iter().chain(rest);
            let types = self.parameters[..count].iter().map(|parameter| parameter.ty.clone()).collect();
            let signature = Signature::new(types, rest.map(|rest| rest.ty.clone()));
            let declaration = self.clone();
            let overload = Overload::new(self.kind, signature, move |contract| declaration.bind(contract))
                .with_strict(parameters().map(|parameter| parameter.is_strict))
                .with_parameter_names(parameters().map(|parameter| &parameter.name))
                .with_spec(FuncSpec::new(&self.implementation, Vec::new()))
                .with_docs(&self.docs)
                .with_location(&self.location)
                .with_volatile(self.is_volatile)
                .with_properties(self.properties.clone());
            let defaults = self.parameters[..count].iter().enumerate();
            let defaults = defaults.filter_map(|(position, parameter)| Some((position, parameter.default.clone()?)));
            let overload =
                defaults.fold(overload, |overload, (position, value)| overload.with_default(position, value));
            let overload = match self.kind {
                FunctionKind::Aggregate => overload.with_partial(Aggregate::partial_schema()),
                _ => overload,
            };
            match &self.output {
                Output::Stated(schema) => overload.with_output(self.result_of(schema)),
                _ => overload,
            }
        })
    }

    /// A table function may describe its rows as the bag that it would have returned in Pig.
    fn result_of(&self, schema: &Schema) -> Field {
        match schema.to_field() {
            Field { ty: Type::Bag(row), .. } if self.kind == FunctionKind::Table && !row.fields().is_empty() => {
                row.to_field()
            }
            field => field,
        }
    }

    fn bind(self: &Arc<Self>, contract: &Contract) -> Result<Completed> {
        let Field { name, ty } = match &self.output {
            Output::Stated(schema) => self.result_of(schema),
            Output::Computed => self.result_of(&self.computed_output(contract.arguments())?),
            Output::Faulty(problem) => return Err(problem.as_str().into()),
        };
        let ty = schema::close(&ty, contract.arguments()).map_err(|why| format!("{}: {why}", self.location))?;
        let output = Field { name, ty };
        let bound = BoundFunction::new(self.clone(), contract.arguments().to_vec(), output.clone());
        Ok(match self.kind {
            FunctionKind::Scalar => contract.scalar(output, Scalar(bound)),
            FunctionKind::Aggregate => contract.aggregate(Aggregate::partial_schema(), output, Aggregate(bound)),
            FunctionKind::Table => contract.table(output, Table(bound)),
        })
    }

    fn computed_output(&self, arguments: &[Type]) -> Result<Schema, Error> {
        let input: Schema = arguments.iter().cloned().collect();
        let mut request = Request::new("schema", 3);
        schema::write_fields(request.index(self.number).text(&input.to_string()), input.fields());
        let reply = self.pool.lease()?.send(request).map_err(|error| Error::planning(error.to_string()))?;
        let [output] = reply.items().map_err(|why| self.pool.malformed(why))?;
        let text = output.text().ok_or_else(|| format!("its schema function returned {output}, which is not a schema"));
        text.and_then(parse_output).map_err(|why| Error::planning(format!("{}: {why}", self.location)))
    }
}

fn parse_output(text: &str) -> Result<Schema, String> {
    text.parse().map_err(|error| malformed("the output schema", text, &error))
}

fn parse_returned(text: &str) -> Result<Schema, String> {
    text.parse::<Type>().map(Schema::from).map_err(|error| malformed("the result's type", text, &error))
}

fn malformed(what: &str, text: &str, error: &ParseError) -> String {
    format!("{what} is malformed at character {}: {error}", text[..error.position()].chars().count() + 1)
}
