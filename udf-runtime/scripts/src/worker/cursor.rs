//! The tie between a table function that is being read and the worker that holds its generators.

use std::sync::{Arc, Weak};

use udf_runtime::Error;

use super::pool::{Lease, Pool};
use crate::wire::{Reply, Request};

pub(crate) struct Cursor {
    pool: Arc<Pool>,
    tie: Tie,
    /// A fork of the host inherits the cursor, but its rows are the parent's.
    host: u32,
}

enum Tie {
    /// The worker takes no other request until the cursor ends.
    Exclusive(Lease),
    /// The worker has other cursors too, and each request ends with this one's number.
    Shared { worker: Weak<()>, number: usize },
}

impl Cursor {
    pub(crate) fn open(pool: &Arc<Pool>, mut request: Request) -> Result<Self, Error> {
        let mut lease = pool.lease_for_cursor()?;
        let tie = match lease.add_cursor() {
            Some((worker, number)) => {
                request.one_more_item().index(number);
                lease.send(request)?;
                Tie::Shared { worker, number }
            }
            None => {
                lease.send(request)?;
                Tie::Exclusive(lease)
            }
        };
        Ok(Self { pool: pool.clone(), tie, host: std::process::id() })
    }

    pub(crate) fn send(&mut self, mut request: Request) -> Result<Reply, Error> {
        if self.host != std::process::id() {
            return Err(self.pool.failure("belongs to the process that this one was forked from; run the query again"));
        }
        match &mut self.tie {
            Tie::Exclusive(lease) => lease.send(request),
            Tie::Shared { worker, number } => {
                request.one_more_item().index(*number);
                self.pool.lease_again(worker)?.send(request)
            }
        }
    }
}
