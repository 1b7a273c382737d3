//! Gives DataFusion a text file's rows, a batch at a time from a thread of their own.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Once};

use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::{Field, Schema, SchemaRef};
use datafusion::catalog::{Session, TableProvider};
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::{Expr, TableType};
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::stream::RecordBatchReceiverStream;
use datafusion::physical_plan::streaming::{PartitionStream, StreamingTableExec};

use crate::terminal;

/// A batch ends early once it has taken this much of the file, so that long rows do not fill memory.
pub const BATCH_BYTES: usize = 8 << 20;

/// Takes a batch, and says whether more are wanted.
pub type Sink<'a> = &'a dyn Fn(RecordBatch) -> bool;

/// What to read of a file.
pub struct Request {
    pub columns: Vec<usize>,
    /// The fields of `columns`.
    pub schema: SchemaRef,
    pub batch_rows: usize,
}

pub trait Source: Send + Sync + 'static {
    /// Each column, and any doubt about how it is read.
    fn columns(&self) -> Vec<(Field, Option<String>)>;
    fn read(&self, request: &Request, sink: Sink) -> anyhow::Result<()>;
}

#[derive(Clone)]
pub struct StreamedTable {
    name: String,
    source: Arc<dyn Source>,
    schema: SchemaRef,
    /// Said once, and only of the columns that a query uses.
    doubts: Arc<[(Option<String>, Once)]>,
}

impl StreamedTable {
    pub fn new(path: &Path, source: impl Source) -> Self {
        let (fields, doubts): (Vec<_>, Vec<_>) = source.columns().into_iter().unzip();
        Self {
            name: path.display().to_string(),
            source: Arc::new(source),
            schema: Arc::new(Schema::new(fields)),
            doubts: doubts.into_iter().map(|doubt| (doubt, Once::new())).collect(),
        }
    }

    fn warn_about(&self, column: usize) {
        if let (Some(doubt), once) = &self.doubts[column] {
            let name = super::quoted(self.schema.field(column).name());
            once.call_once(|| terminal::warn(format_args!("{}: column {name} {doubt}", self.name)));
        }
    }

    /// For a query that could not be planned, which a column's type may explain.
    pub fn warn_about_named(&self, is_named: impl Fn(&str) -> bool) {
        let named = self.schema.fields().iter().enumerate().filter(|(_, field)| is_named(field.name()));
        named.for_each(|(column, _)| self.warn_about(column));
    }
}

impl fmt::Debug for StreamedTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

#[async_trait::async_trait]
impl TableProvider for StreamedTable {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    async fn scan(
        &self,
        _state: &dyn Session,
        projection: Option<&[usize]>,
        _filters: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let columns = projection.map_or_else(|| (0..self.schema.fields().len()).collect(), <[usize]>::to_vec);
        columns.iter().for_each(|column| self.warn_about(*column));
        let schema = Arc::new(self.schema.project(&columns)?);
        let scan = Scan { table: self.clone(), columns, schema: schema.clone() };
        Ok(Arc::new(StreamingTableExec::try_new(schema, vec![Arc::new(scan)], None, [], false, limit)?))
    }
}

#[derive(Debug)]
struct Scan {
    table: StreamedTable,
    columns: Vec<usize>,
    schema: SchemaRef,
}

impl PartitionStream for Scan {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    fn execute(&self, context: Arc<TaskContext>) -> SendableRecordBatchStream {
        let batch_rows = context.session_config().batch_size();
        let request = Request { columns: self.columns.clone(), schema: self.schema.clone(), batch_rows };
        let mut stream = RecordBatchReceiverStream::builder(self.schema.clone(), 2);
        let (table, sender) = (self.table.clone(), stream.tx());
        stream.spawn_blocking(move || {
            let read = table.source.read(&request, &|batch| sender.blocking_send(Ok(batch)).is_ok());
            read.map_err(|error| DataFusionError::Execution(format!("{}: {error:#}", table.name)))
        });
        stream.build()
    }
}
