//! One result a row.

use udf_runtime::arrow::array::{ArrayRef, UInt64Array};
use udf_runtime::host::arrays::take;
use udf_runtime::{Batch, Error, Result, Row, RowBuffer, ScalarKernel, Value};

use super::BoundFunction;
use crate::wire::{Reply, Request};

pub(crate) struct Scalar(pub(crate) BoundFunction);

impl Scalar {
    fn send(&self, request: Request) -> Result<Reply, Error> {
        let function = &self.0.function;
        let _turn = function.properties.concurrency.map(|_| function.turn.lock());
        self.0.send(request)
    }

    fn call_live(&self, batch: &Batch<'_>) -> Result<ArrayRef> {
        let mut request = self.0.request("call", 3);
        let sent = self.0.write_batch(&mut request, batch)?;
        request.boolean(batch.is_try());
        let results =
            self.send(request).and_then(|reply| self.0.array(self.0.list_in(&reply, sent.count())?, batch.is_try()));
        let results = results.map_err(|error| sent.blame(error))?;
        let Some(rows) = &sent.rows else { return Ok(results) };
        let mut places = vec![0; batch.rows()];
        rows.iter().zip(0..).for_each(|(row, place)| places[*row] = place);
        Ok(take(&results, &UInt64Array::new(places.into(), batch.live().cloned()))?)
    }
}

impl ScalarKernel for Scalar {
    fn call(&self, batch: &Batch<'_>) -> Result<ArrayRef> {
        let function = &self.0.function;
        match function.properties.batch.or(function.properties.concurrency) {
            Some(_) if !function.is_volatile => batch.without_repeats(|batch| self.call_live(batch)),
            _ => self.call_live(batch),
        }
    }

    fn call_row<'a>(&'a self, row: Row<'a>, _: &'a mut RowBuffer) -> Result<Value<'a>> {
        let mut request = self.0.request("call", 3);
        self.0.write_row(&mut request, row)?;
        request.boolean(false);
        let reply = self.send(request)?;
        Ok(self.0.values(self.0.list_in(&reply, 1)?, false)?.remove(0).into_owned())
    }
}
