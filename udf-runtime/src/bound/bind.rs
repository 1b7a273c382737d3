//! Runs a call's factory.

use std::sync::Arc;

use udf_schema::{Field, Schema, Type};

use super::site::Site;
use super::table::BagForm;
use super::{Aggregate, Scalar, Table};
use crate::adapters::{Secret, wrapped};
use crate::contract::{Completed, Kernel};
use crate::error::{Error, Hush, guard};
use crate::registry::FunctionKind;
use crate::resolve::Call;
use crate::types::{closed, is_unknown};
use crate::value::Value;

impl Call {
    /// Binds a scalar function, or the form of a table function that gives each row's rows as a bag.
    ///
    /// # Errors
    /// The function is an aggregate, a constant is missing, or the factory rejects the call.
    pub fn scalar(&self) -> Result<Scalar, Error> {
        let is_strict_null = |position: usize| {
            self.overload().is_strict(position) && self.contract.constant(position).is_some_and(Value::is_null)
        };
        if self.function().kind() == FunctionKind::Scalar
            && (self.contract.row_arguments..self.given.len()).any(is_strict_null)
        {
            let output = self.stated_output().unwrap_or_else(|| Field::named(self.contract.name(), Type::Null));
            return Scalar::new(Site::new(self, false)?, output, None, false);
        }
        let Completed { output, kernel, has_text_views, is_generated } = self.complete()?;
        let site = Site::new(self, is_generated)?;
        match kernel {
            Kernel::Scalar(kernel) => Scalar::new(site, output, Some(kernel), has_text_views),
            Kernel::Table(kernel) => {
                let bag = Field { name: Some(self.contract.name().to_owned()), ty: Type::bag_of(output.ty.clone()) };
                Scalar::new(site, bag, Some(Box::new(BagForm { kernel, rows: output.ty })), false)
            }
            Kernel::Aggregate(..) => Err(self.wrong_kind(FunctionKind::Scalar)),
        }
    }

    /// Binds an aggregate.
    ///
    /// # Errors
    /// The function is of another kind, a constant is missing, or the factory rejects the call.
    pub fn aggregate(&self) -> Result<Aggregate, Error> {
        match self.complete()? {
            Completed { output, kernel: Kernel::Aggregate(kernel, partial), is_generated, .. } => Aggregate::new(
                Arc::new(Site::new(self, is_generated)?),
                partial,
                output,
                kernel,
                !self.overload().properties().lacks_merge,
            ),
            _ => Err(self.wrong_kind(FunctionKind::Aggregate)),
        }
    }

    /// Binds a table function.
    ///
    /// # Errors
    /// The function is of another kind, a constant is missing, or the factory rejects the call.
    pub fn table(&self) -> Result<Table, Error> {
        match self.complete()? {
            Completed { output, kernel: Kernel::Table(kernel), .. } => {
                Table::new(Site::new(self, false)?, output, kernel)
            }
            _ => Err(self.wrong_kind(FunctionKind::Table)),
        }
    }

    /// The output of a scalar or an aggregate, or the rows of a table function, for a host whose planning may hide
    /// constants. The factory runs only if they are all known.
    ///
    /// # Errors
    /// The type depends on a constant that is not known, or the factory rejects the call.
    pub fn planned_output(&self) -> Result<Field, Error> {
        match (self.missing_constant(), self.function().kind()) {
            (Some(position), _) => self.stated_output().ok_or_else(|| {
                self.needs_constant(position, " when the query is planned, since the output's type depends on it")
            }),
            (None, FunctionKind::Scalar) => Ok(self.scalar()?.output().clone()),
            (None, _) => Ok(self.complete()?.output),
        }
    }

    /// An aggregate's partial schema, as [`planned_output`](Self::planned_output) gives its output.
    ///
    /// # Errors
    /// As for `planned_output`.
    pub fn planned_partial(&self) -> Result<Schema, Error> {
        let Some(position) = self.missing_constant() else { return Ok(self.aggregate()?.partial().clone()) };
        self.stated_partial().ok_or_else(|| {
            self.needs_constant(position, " when the query is planned, since the state's type depends on it")
        })
    }

    pub(crate) fn stated_partial(&self) -> Option<Schema> {
        self.overload().plan(&self.contract).1
    }

    pub(crate) fn stated_output(&self) -> Option<Field> {
        self.overload().plan(&self.contract).0
    }

    pub(crate) fn complete(&self) -> Result<Completed, Error> {
        if let Some(position) = self.missing_constant() {
            return Err(self.needs_constant(position, ""));
        }
        self.run_factory().map_err(|error| self.refuse(error))
    }

    /// Its errors do not yet name the call.
    pub(crate) fn run_factory(&self) -> Result<Completed, Error> {
        let is_secret = self.overload().properties().is_secret;
        let hush = if is_secret { Hush::Message } else { Hush::current() };
        let completed = hush.during(|| guard(|| (self.overload().factory)(&self.contract)))?;
        let mut completed = if is_secret { wrapped(completed, Secret) } else { completed };
        let made = match completed.kernel {
            Kernel::Scalar(_) => FunctionKind::Scalar,
            Kernel::Aggregate(..) => FunctionKind::Aggregate,
            Kernel::Table(_) => FunctionKind::Table,
        };
        if made != self.function().kind() {
            let (made, is) = (made.with_article(), self.function().kind().with_article());
            return Err(Error::planning(format!("it is {is}, but its factory completed the contract of {made}")));
        }
        if is_unknown(&completed.output.ty) {
            return Err(Error::planning(format!("its factory left the output's type open: {}", completed.output.ty)));
        }
        completed.output.ty = closed(&completed.output.ty);
        Ok(completed)
    }

    pub(crate) fn needs_constant(&self, position: usize, when: &str) -> Error {
        let name = self.overload().parameter_name(position).map_or_else(String::new, |name| format!(" (`{name}`)"));
        Error::planning(format!("{}: argument {}{name} must be a constant{when}", self.shown(), position + 1))
    }

    pub(crate) fn wrong_kind(&self, wanted: FunctionKind) -> Error {
        Error::planning(format!(
            "{} is {}, not {}",
            self.function(),
            self.function().kind().with_article(),
            wanted.with_article()
        ))
    }
}
