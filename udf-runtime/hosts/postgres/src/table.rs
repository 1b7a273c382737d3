//! Table functions, which give a row at each call.

use std::ffi::c_void;
use std::rc::Rc;

use udf_runtime::host::declared::confirm;
use udf_runtime::host::{Instance, Rows};
use udf_runtime::{Call, Error, Table, Type, Value};

use crate::binding::Binding;
use crate::entry::{Failure, Opened, serve};
use crate::protocol::{self, NullableDatum, Outcome};
use crate::site::{FromCall, Site};
use crate::values::{Shape, write};

pub(crate) struct Scan {
    site: Site<Yielder>,
    current: Option<(Rc<Binding<Yielder>>, Rows)>,
}

struct Yielder {
    table: Table,
    result: Shape,
    /// That of the one column, if there are no more: PostgreSQL then wants no row around it.
    only_column: Option<Type>,
}

impl FromCall for Yielder {
    fn new(call: &Call, _: &Instance, result: Option<&Shape>) -> Result<Self, Error> {
        let (table, result) = (call.table()?, result.expect("a table function has a result").clone());
        let only_column = match &table.output().ty {
            Type::Tuple(columns) if let [only] = columns.fields() => Some(only.ty.clone()),
            Type::Tuple(_) => None,
            only => Some(only.clone()),
        };
        confirm(call.function(), result.holds(only_column.as_ref().unwrap_or(&table.output().ty)))?;
        Ok(Self { table, result, only_column })
    }
}

impl Scan {
    /// # Safety
    /// As for [`Site::open`].
    pub(crate) unsafe fn open(call: &protocol::Call) -> Result<Self, Error> {
        // SAFETY: the shim made it.
        Ok(Self { site: unsafe { Site::open(call, true) }?, current: None })
    }

    fn next_row(&mut self) -> Result<Outcome, Failure> {
        let Some((binding, rows)) = &mut self.current else { return Ok(Outcome::END) };
        let Some(row) = rows.next_row()? else {
            self.current = None;
            return Ok(Outcome::END);
        };
        let Yielder { table, result, only_column } = &binding.bound;
        let datum = match (&row, only_column) {
            (Value::Tuple(columns), Some(ty)) => write(&columns[0], ty, result),
            _ => write(&row, &table.output().ty, result),
        };
        Ok(datum.map_err(|error| error.of_function(&self.site.function))?.map_or(Outcome::NULL, Outcome::of))
    }
}

pub(crate) unsafe extern "C" fn first_row(site: *mut c_void, arguments: *const NullableDatum) -> Outcome {
    // SAFETY: the shim passes a table function's site, and the arguments of its call, which `Rows` copies.
    serve(|| unsafe {
        let scan = Opened::<Scan>::site(site);
        scan.current = None;
        let binding = scan.site.binding(arguments)?;
        let values = binding.values(arguments, &scan.site.function)?;
        let rows = Rows::open(&binding.bound.table, values.into_iter().zip(binding.types()))?;
        scan.current = Some((binding, rows));
        scan.next_row()
    })
}

pub(crate) unsafe extern "C" fn next_row(site: *mut c_void) -> Outcome {
    // SAFETY: the shim passes a table function's site.
    serve(|| unsafe { Opened::<Scan>::site(site) }.next_row())
}
