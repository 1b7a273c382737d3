//! Runs statements in DataFusion.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use datafusion::arrow::array::RecordBatch;
use datafusion::catalog::TableProvider;
use datafusion::common::TableReference;
use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::datasource::source_as_provider;
use datafusion::error::DataFusionError;
use datafusion::execution::memory_pool::FairSpillPool;
use datafusion::execution::runtime_env::RuntimeEnvBuilder;
use datafusion::execution::{SendableRecordBatchStream, SessionState, SessionStateBuilder};
use datafusion::logical_expr::{self, LogicalPlan};
use datafusion::physical_plan::stream::RecordBatchReceiverStream;
use datafusion::prelude::{DataFrame, SessionConfig, SessionContext};
use datafusion::sql::parser;
use futures::TryStreamExt;
use tempfile::TempDir;
use udf_runtime::{Function, Registry};
use udf_scripts::Script;

use super::names::{self, Headings, Mentions, Spellings};
use super::output::Output;
use super::register::{Code, Register};
use super::statements::{Action, Source, Statement};
use super::{Options, calls, errors};
use crate::files::{self, StreamedTable};
use crate::functions;
use crate::terminal::{self, Progress};

const MEMORY_PER_THREAD: usize = 512 << 20;
/// For a second attempt, after memory ran out.
const FRUGAL_BATCH_ROWS: &str = "512";

pub struct Session<'a> {
    options: &'a Options,
    context: SessionContext,
    /// The functions of the command line, then of each `REGISTER`.
    libraries: Registry,
    scripts: Vec<(Register, Registry)>,
    registry: Registry,
    /// Bare names that reach a built-in, until the user has been told.
    shadowed: Vec<(String, Function)>,
    spellings: Spellings,
    /// How many scans of DataFusion's table functions have been planned. A view keeps its own.
    scans: u64,
    _spill: TempDir,
}

impl<'a> Session<'a> {
    pub fn new(options: &'a Options, libraries: Registry) -> Result<Self> {
        let spill = TempDir::with_prefix("udf-").context("cannot make a temporary folder; set TMPDIR")?;
        udf_package::staged::remove_on_signal(spill.path());
        let mut config = SessionConfig::new().with_information_schema(true);
        config.options_mut().sql_parser.collect_spans = true;
        let threads = options.threads.map_or(config.target_partitions(), Into::into);
        let memory = options.memory_limit.unwrap_or(threads.saturating_mul(MEMORY_PER_THREAD));
        // Each sort on each thread sets this aside, which must leave room for rows.
        let reserve = config.options().execution.sort_spill_reservation_bytes.min(memory / threads / 16);
        let config = config.with_target_partitions(threads).with_sort_spill_reservation_bytes(reserve);
        let runtime = RuntimeEnvBuilder::new()
            .with_memory_pool(Arc::new(FairSpillPool::new(memory)))
            .with_temp_file_path(spill.path())
            .with_max_temp_directory_size(u64::MAX)
            // An unlimited merge takes all the memory that is free, and starves the query's other sorts.
            .with_max_spill_merge_fan_in(8)
            // A folder's files may change between two statements.
            .with_object_list_cache_limit(0)
            .build_arc()?;
        let mut session = Self {
            options,
            context: SessionContext::new_with_config_rt(config, runtime),
            libraries,
            scripts: Vec::new(),
            registry: Registry::new(),
            shadowed: Vec::new(),
            spellings: Spellings::default(),
            scans: 0,
            _spill: spill,
        };
        session.install(Vec::new())?;
        Ok(session)
    }

    pub fn threads(&self) -> usize {
        self.context.copied_config().target_partitions()
    }

    pub async fn run(&mut self, source: &Source, statements: Vec<Statement>, output: &mut Output) -> Result<()> {
        for Statement { line, action } in statements {
            let _progress = Progress::start();
            let outcome = match action {
                Action::Register(register) => self.register(register),
                Action::Sql(statement) => self.sql(*statement, output).await,
            };
            outcome.map_err(|error| errors::in_statement(source, line, error))?;
        }
        Ok(())
    }

    fn register(&mut self, register: Register) -> Result<()> {
        let mut script = match &register.code {
            Code::File(path) => Script::file(path)?,
            Code::Inline(source) => Script::inline("inline", source.as_str()),
        };
        if let Some(engine) = &register.engine {
            script = script.using(engine)?;
        }
        if let Some(namespace) = &register.namespace {
            script = script.with_namespace(namespace);
        }
        let mut registry = Registry::new();
        functions::register(&mut registry, script)?;
        // The same statement again reloads the script.
        let others = self.scripts.iter().filter(|(earlier, _)| *earlier != register).cloned();
        self.install(others.chain([(register.clone(), registry)]).collect())
    }

    /// Starts from the built-ins again, since a new function can take a bare name from an old one.
    fn install(&mut self, scripts: Vec<(Register, Registry)>) -> Result<()> {
        let mut registry = self.libraries.clone();
        scripts.iter().try_for_each(|(_, script)| registry.extend(script))?;
        let old = self.context.state();
        let state = SessionStateBuilder::new_with_default_features()
            .with_config(old.config().clone().with_create_default_catalog_and_schema(false))
            .with_runtime_env(old.runtime_env().clone())
            .with_catalog_list(old.catalog_list().clone());
        let context = SessionContext::new_with_state(state.build());
        self.shadowed = udf_datafusion::register(&context, &registry)?.shadowed().to_vec();
        (self.context, self.scripts, self.registry) = (context, scripts, registry);
        Ok(())
    }

    async fn sql(&mut self, mut statement: parser::Statement, output: &mut Output) -> Result<()> {
        names::describe_by_query(&mut statement)?;
        names::check_depth(&mut statement)?;
        let headings = Headings::of(&statement);
        calls::normalise(&mut statement);
        let mentions = Mentions::of(&mut statement);
        for (name, function) in self.shadowed.extract_if(.., |(name, _)| mentions.functions.contains(name)) {
            let own = function.qualified_name();
            terminal::warn(format_args!("`{name}` is DataFusion's own function; to call {function}, write `{own}`"));
        }
        let mut tables = Vec::new();
        let mut texts = Vec::new();
        for name in &mentions.files {
            if !self.context.table_exist(TableReference::bare(name.as_str()))? {
                let fold = |table| self.spellings.fold(table);
                let table = files::open(&self.context, name, &self.options.reading, fold).await?;
                texts.extend(providers(table.logical_plan())?);
                tables.push((TableReference::bare(name.as_str()), table.into_view()));
            }
        }
        names::alias_files(&mut statement, &mentions);
        self.spellings.apply(&mut statement);

        let outcome = match self.plan(statement, tables).await {
            Ok(plan) => self.execute(plan, &headings, output).await,
            Err(error) => Err(self.explained(error, &mentions)),
        };
        if outcome.as_ref().is_err_and(|error| error.is::<DataFusionError>()) {
            for text in texts.iter().filter_map(|text| text.downcast_ref::<StreamedTable>()) {
                text.warn_about_named(|column| mentions.words.contains(&column.to_lowercase()));
            }
        }
        outcome
    }

    /// Files are tables only while their statement is planned, so that the next one sees them as they are then.
    async fn plan(
        &mut self,
        statement: parser::Statement,
        files: Vec<(TableReference, Arc<dyn TableProvider>)>,
    ) -> Result<LogicalPlan, DataFusionError> {
        for (name, table) in &files {
            self.context.register_table(name.clone(), table.clone())?;
        }
        let state = self.context.state();
        let plan = state.statement_to_plan(statement).await;
        for (name, _) in files {
            self.context.deregister_table(name)?;
        }
        calls::number_scans(plan?, &state, &mut self.scans)
    }

    /// DataFusion knows nothing of files or libraries, so its word on a missing name would mislead.
    fn explained(&self, error: DataFusionError, mentions: &Mentions) -> anyhow::Error {
        let message = error.find_root().message().into_owned();
        if message.starts_with("Invalid function") || message.starts_with("table function") {
            let name = message.split('\'').nth(1).unwrap_or_default();
            if self.registry.functions().len() == 0 {
                return anyhow::anyhow!(
                    "{}\nno functions of yours are loaded; pass --lib or --script",
                    message.trim_end()
                );
            }
            if let Err(ours) = self.registry.function(name)
                && ours.to_string().contains(';')
            {
                return ours.into();
            }
        }
        let unquoted = mentions.tables.iter().find(|table| Path::new(table).is_file());
        match unquoted.filter(|_| message.contains("not found") || message.contains("compound identifier")) {
            Some(file) => anyhow::anyhow!("there is no table `{file}`; to read the file, put it in quotes: '{file}'"),
            None => error.into(),
        }
    }

    async fn execute(&self, plan: LogicalPlan, headings: &Headings, output: &mut Output) -> Result<()> {
        if matches!(plan, LogicalPlan::Copy(_)) {
            bail!("COPY is not supported; write a result to a file with -o");
        }
        let has_result = match &plan {
            LogicalPlan::Statement(statement) => matches!(statement, logical_expr::Statement::Execute(_)),
            plan => !matches!(plan, LogicalPlan::Ddl(_) | LogicalPlan::Dml(_)),
        };
        let (mut state, plan) = self.context.execute_logical_plan(plan).await?.into_parts();
        if !has_result {
            return Ok(DataFrame::new(state, plan).collect().await.map(drop)?);
        }
        if !self.options.any_order && only_streams(&plan)? {
            state.config_mut().options_mut().execution.target_partitions = 1;
        }
        let (first, mut rest) = match start(&state, &plan).await {
            // A hash join holds one side in memory. Sorting both is slower, but spills.
            Err(error) if matches!(error.find_root(), DataFusionError::ResourcesExhausted(_)) => {
                let options = state.config_mut().options_mut();
                options.optimizer.prefer_hash_join = false;
                // DataFusion merges only when it has several partitions.
                options.execution.target_partitions = options.execution.target_partitions.max(2);
                options.set("datafusion.execution.batch_size", FRUGAL_BATCH_ROWS)?;
                start(&state, &plan).await?
            }
            started => started?,
        };
        let schema = rest.schema();
        let mut result = output.begin(&schema, self.spellings.headings(headings, &schema))?;
        let mut next = first;
        while let Some(batch) = next {
            result.write(&batch)?;
            next = rest.try_next().await?;
        }
        result.finish()
    }
}

type Started = (Option<RecordBatch>, SendableRecordBatchStream);

/// Runs a plan as far as its first batch. It runs on another thread than the one that writes.
async fn start(state: &SessionState, plan: &LogicalPlan) -> Result<Started, DataFusionError> {
    let mut batches = DataFrame::new(state.clone(), plan.clone()).execute_stream().await?;
    let mut relay = RecordBatchReceiverStream::builder(batches.schema(), 2);
    let sender = relay.tx();
    relay.spawn(async move {
        while let Some(batch) = batches.try_next().await?
            && sender.send(Ok(batch)).await.is_ok()
        {}
        Ok(())
    });
    let mut rest = relay.build();
    Ok((rest.try_next().await?, rest))
}

/// Whether each row passes through on its own, so that people expect the file's order.
fn only_streams(plan: &LogicalPlan) -> Result<bool, DataFusionError> {
    use LogicalPlan::{Aggregate, Distinct, Join, Sort, Window};
    Ok(!plan.exists(|node| Ok(matches!(node, Aggregate(_) | Distinct(_) | Join(_) | Sort(_) | Window(_))))?)
}

fn providers(plan: &LogicalPlan) -> Result<Vec<Arc<dyn TableProvider>>, DataFusionError> {
    let mut providers = Vec::new();
    plan.apply(|node| {
        if let LogicalPlan::TableScan(scan) = node {
            providers.push(source_as_provider(&scan.source)?);
        }
        Ok(TreeNodeRecursion::Continue)
    })?;
    Ok(providers)
}
