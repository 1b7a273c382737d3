//! Table functions in a FROM clause, where DataFusion allows only constants.

use std::sync::Arc;

use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::{Schema, SchemaRef};
use datafusion::catalog::streaming::StreamingTable;
use datafusion::catalog::{TableFunctionArgs, TableFunctionImpl, TableProvider};
use datafusion::common::{ScalarValue, plan_datafusion_err};
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::Expr;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::PartitionStream;
use udf_runtime::host::place;
use udf_runtime::{Argument, Function, Input, Table};

use crate::arguments::{Arguments, folded, readable};
use crate::host_error;

#[derive(Debug)]
pub(crate) struct TableFunction(pub(crate) Function);

impl TableFunctionImpl for TableFunction {
    fn call_with_args(&self, call: TableFunctionArgs<'_, '_>) -> Result<Arc<dyn TableProvider>> {
        let constant = |expression: &Expr| expression.as_literal().cloned().ok_or_else(|| not_constant(&self.0));
        scan(&self.0, call.exprs().iter().map(constant).collect::<Result<_>>()?)
    }
}

/// DataFusion shows a table function no names, so such a call does not go through it.
pub(crate) fn named_scan(
    function: &Function,
    names: &[Option<String>],
    values: &[Expr],
) -> Result<Arc<dyn TableProvider>> {
    let constants = values.iter().map(|value| folded(value).ok_or_else(|| not_constant(function)));
    let constants = constants.collect::<Result<Vec<_>>>()?;
    let known =
        |constant| Argument::of(&input(function, constant)?).map_err(|error| host_error(error.in_function(function)));
    let arguments = constants.iter().map(known).collect::<Result<Vec<_>>>()?;
    let names: Vec<_> = names.iter().map(Option::as_deref).collect();
    let placing = place(function, &names, &arguments).map_err(host_error)?;
    scan(&placing.function, placing.order.iter().map(|position| constants[*position].clone()).collect())
}

fn not_constant(function: &Function) -> DataFusionError {
    let name = function.qualified_name();
    plan_datafusion_err!("{name} takes only constants in a FROM clause; for a column, select unnest({name}(..))")
}

fn input(function: &Function, constant: &ScalarValue) -> Result<Input> {
    readable(constant.to_array()?).map(Input::Constant).map_err(|error| host_error(error.in_function(function)))
}

fn scan(function: &Function, constants: Vec<ScalarValue>) -> Result<Arc<dyn TableProvider>> {
    let inputs = constants.iter().map(|constant| input(function, constant)).collect::<Result<_>>()?;
    let arguments = Arguments(constants.into_iter().map(|constant| (constant.data_type(), Some(constant))).collect());
    let table = arguments.resolve(function)?.table().map_err(host_error)?;
    let schema = Arc::new(Schema::new(table.columns()));
    Ok(Arc::new(StreamingTable::try_new(schema.clone(), vec![Arc::new(Scan { table, inputs, schema })])?))
}

#[derive(Debug)]
struct Scan {
    table: Table,
    inputs: Vec<Input>,
    schema: SchemaRef,
}

impl PartitionStream for Scan {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    fn execute(&self, task: Arc<TaskContext>) -> SendableRecordBatchStream {
        let (schema, most) = (self.schema.clone(), task.session_config().batch_size());
        // The plan of a view or a prepared statement runs many times.
        let call = self.table.resolved();
        let table = if call.function().is_volatile() { call.table() } else { Ok(self.table.clone()) };
        let mut opened = Some(table.and_then(|table| table.open(&self.inputs, 1)));
        let chunks = std::iter::from_fn(move || match opened.as_mut()? {
            Ok(rows) => rows.next_chunk(most).transpose(),
            Err(_) => opened.take()?.err().map(Err),
        });
        let batches = chunks.map(move |chunk| {
            let columns = chunk.and_then(|chunk| chunk.columns()).map_err(host_error)?;
            Ok(RecordBatch::try_new(schema.clone(), columns)?)
        });
        Box::pin(RecordBatchStreamAdapter::new(self.schema.clone(), futures::stream::iter(batches)))
    }
}
