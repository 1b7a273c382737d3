//! The generated modules. Each has every function, for the columns of one kind of library.

use udf_runtime::{Function, FunctionKind};

use super::form::Form;
use super::names::string;

#[derive(Clone, Copy, PartialEq)]
pub enum Flavour {
    /// The package itself.
    Polars,
    Eager,
    Spark,
    Ibis,
}

impl Flavour {
    /// With the name that each has unless a function took it.
    pub const SUBMODULES: [(Self, &str); 3] = [(Self::Eager, "eager"), (Self::Spark, "spark"), (Self::Ibis, "ibis")];

    /// The module that its functions call.
    pub fn helper(self) -> &'static str {
        match self {
            Self::Polars => "_polars",
            Self::Eager => "_eager",
            Self::Spark => "_spark_columns",
            Self::Ibis => "_ibis",
        }
    }

    /// What its functions are, after "The functions of mine, ".
    pub fn about(self) -> &'static str {
        match self {
            Self::Polars => "as Polars expressions",
            Self::Eager => "computed at once on Python values, lists, NumPy arrays, pandas Series and Arrow arrays",
            Self::Spark => "as PySpark columns",
            Self::Ibis => "as Ibis expressions, for a backend that `register` has been given",
        }
    }

    /// The annotation of a column, in `_types.py`.
    pub fn column(self) -> &'static str {
        match self {
            Self::Polars => "_t.Column",
            Self::Eager => "_t.Data",
            Self::Spark => "_t.SparkColumn",
            Self::Ibis => "_t.Anything",
        }
    }

    pub fn result(self) -> &'static str {
        match self {
            Self::Polars => "_t.Expr",
            Self::Spark => "_t.SparkExpr",
            Self::Eager | Self::Ibis => "_t.Anything",
        }
    }

    /// Whether it has no running frames, and so has `cum_name`.
    pub fn has_running_forms(self) -> bool {
        matches!(self, Self::Polars | Self::Eager)
    }

    /// The expression that calls the function with a form's parameters, or with `args` if there is no form.
    pub fn call(self, function: &Function, form: Option<&Form>, is_running: bool) -> String {
        let flags = [
            ("aggregate", function.kind() == FunctionKind::Aggregate),
            ("volatile", function.is_volatile()),
            ("is_try", function.is_try()),
            ("running", is_running),
        ];
        let (arguments, options) = match self {
            Self::Eager => {
                (form.map(Form::all_arguments), if is_running { ", \"running\"".into() } else { String::new() })
            }
            Self::Polars => {
                let set = flags.iter().filter(|(_, is_set)| *is_set);
                (form.map(Form::arguments), set.map(|(flag, _)| format!(", {flag}=True")).collect())
            }
            Self::Spark | Self::Ibis => (form.map(Form::arguments), String::new()),
        };
        let arguments = arguments.as_deref().unwrap_or("args");
        format!("{}.call({}, {arguments}{options})", self.helper(), string(&function.to_string()))
    }
}
