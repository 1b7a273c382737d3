//! Table functions in a FROM clause, where DataFusion allows only constants.

use std::sync::Arc;

use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::{Schema, SchemaRef};
use datafusion::catalog::streaming::StreamingTable;
use datafusion::catalog::{TableFunctionArgs, TableFunctionImpl, TableProvider};
use datafusion::common::plan_datafusion_err;
use datafusion::error::Result;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::PartitionStream;
use udf_runtime::{Function, Input, Table};

use crate::arguments::{Arguments, readable};
use crate::host_error;

#[derive(Debug)]
pub(crate) struct TableFunction(pub(crate) Function);

impl TableFunctionImpl for TableFunction {
    fn call_with_args(&self, call: TableFunctionArgs<'_, '_>) -> Result<Arc<dyn TableProvider>> {
        let (mut arguments, mut inputs) = (Vec::new(), Vec::new());
        for expression in call.exprs() {
            let name = self.0.qualified_name();
            let constant = expression.as_literal().ok_or_else(|| {
                plan_datafusion_err!(
                    "{name} takes only constants in a FROM clause; for a column, select unnest({name}(..))"
                )
            })?;
            let array = readable(constant.to_array()?).map_err(|error| host_error(error.in_function(&self.0)))?;
            inputs.push(Input::Constant(array));
            arguments.push((constant.data_type(), Some(constant.clone())));
        }
        let table = Arguments(arguments).resolve(&self.0)?.table().map_err(host_error)?;
        let schema = Arc::new(Schema::new(table.columns()));
        Ok(Arc::new(StreamingTable::try_new(schema.clone(), vec![Arc::new(Scan { table, inputs, schema })])?))
    }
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
