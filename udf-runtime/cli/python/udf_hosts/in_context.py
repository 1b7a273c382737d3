"""A context of datafusion-python. Each call has a new one, with its function's types fixed as it needs."""

# mypy: disable-error-code="import-untyped"

from dataclasses import replace
from typing import Any

import datafusion
import pyarrow as pa

from .host import QueryFailed, python_name
from .in_datafusion import Unnesting
from .query import Call, Column, Query


class Context(Unnesting):
    def run(self, query: Query) -> pa.Table:
        first, *others = [self.run_one(replace(query, calls=(call,))) for call in query.calls]
        columns = [*first.columns, *(other.columns[-1] for other in others)]
        return pa.table(columns, names=list(map(str, range(len(columns)))))

    def run_one(self, query: Query) -> pa.Table:
        context = datafusion.SessionContext(datafusion.SessionConfig().with_target_partitions(2))
        try:
            batches = query.table.to_batches(20_000) or [pa.RecordBatch.from_pylist([], query.table.schema)]
            context.register_record_batches("source", [batches])
            self.register(context, query.calls[0], query.table)
            rows = context.sql(self.sql(query, "source")).to_arrow_table()
            return rows.sort_by(query.key) if query.key else rows
        except Exception as error:
            # That is the class of DataFusion's own errors.
            raise QueryFailed(str(error).replace("\\'", "'")) from error

    def register(self, context: Any, call: Call, table: pa.Table) -> None:
        def fixed(argument: object) -> object:
            if isinstance(argument, Call):
                self.register(context, argument, table)
                return context.sql(f"SELECT {self.call(argument)} FROM source AS t").schema()[0].type
            return table[argument.name].type if isinstance(argument, Column) else argument

        types = [fixed(argument) for argument in (*call.arguments, *call.named.values())]
        self.packages.module.register(context, types={python_name(self.packages, call.function): types})
