//! Table functions in a FROM clause, where DataFusion allows only constants.

use std::sync::Arc;

use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::{Field, FieldRef, Schema, SchemaRef};
use datafusion::catalog::streaming::StreamingTable;
use datafusion::catalog::{TableFunctionArgs, TableFunctionImpl, TableProvider};
use datafusion::common::{ScalarValue, plan_datafusion_err};
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::Expr;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::PartitionStream;
use udf_runtime::host::{AsText, place};
use udf_runtime::{Argument, Error, Function, Input, Table, Type};

use crate::arguments::{Arguments, folded, shown};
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
    let known = |constant: &ScalarValue| {
        Argument::of(&Input::Constant(constant.to_array()?)).map_err(|error| host_error(error.of_function(function)))
    };
    let arguments = constants.iter().map(known).collect::<Result<Vec<_>>>()?;
    let names: Vec<_> = names.iter().map(Option::as_deref).collect();
    let placing = place(function, &names, &arguments).map_err(host_error)?;
    scan(&placing.function, placing.order.iter().map(|position| constants[*position].clone()).collect())
}

fn not_constant(function: &Function) -> DataFusionError {
    let name = function.qualified_name();
    plan_datafusion_err!("{name} takes only constants in a FROM clause; for a column, select unnest({name}(..))")
}

fn scan(function: &Function, constants: Vec<ScalarValue>) -> Result<Arc<dyn TableProvider>> {
    let inputs = constants.iter().map(|constant| constant.to_array().map(Input::Constant)).collect::<Result<_>>()?;
    let arguments = Arguments(constants.into_iter().map(|constant| (constant.data_type(), Some(constant))).collect());
    let table = arguments.resolve(function)?.table().map_err(host_error)?;
    let row = &table.output().ty;
    let shown: Vec<_> =
        if matches!(row, Type::Tuple(_)) { row.inside() } else { vec![row] }.into_iter().map(shown).collect();
    let field = |(field, shown): (&FieldRef, &AsText)| {
        Ok(Field::clone(field).with_data_type(shown.data_type(field.data_type())?))
    };
    let fields = table.columns().iter().zip(&shown).map(field).collect::<Result<Vec<_>, Error>>();
    let schema = Arc::new(Schema::new(fields.map_err(host_error)?));
    Ok(Arc::new(StreamingTable::try_new(schema.clone(), vec![Arc::new(Scan { table, inputs, shown, schema })])?))
}

#[derive(Debug)]
struct Scan {
    table: Table,
    inputs: Vec<Input>,
    /// For each column.
    shown: Vec<AsText>,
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
        let shown = self.shown.clone();
        let batches = chunks.map(move |chunk| {
            let columns = chunk.and_then(|chunk| {
                chunk.columns()?.into_iter().zip(&shown).map(|(column, shown)| shown.array(column)).collect()
            });
            Ok(RecordBatch::try_new(schema.clone(), columns.map_err(host_error)?)?)
        });
        Box::pin(RecordBatchStreamAdapter::new(self.schema.clone(), futures::stream::iter(batches)))
    }
}
