//! The one cache of bound calls.

use std::borrow::Borrow;
use std::fmt;
use std::hash::Hash;
use std::num::NonZeroUsize;
use std::sync::{Mutex, MutexGuard, PoisonError};

use lru::LruCache;

const MOST_KEPT: NonZeroUsize = NonZeroUsize::new(256).unwrap();

/// The last 256 calls that were bound, for an engine that keeps nothing for a call between planning and running.
///
/// A call is bound and dropped outside the lock, since both run an author's code. The factory of a volatile function
/// must run again for each query, so [`forget`](Self::forget) such a call when a query is planned or starts.
pub struct Calls<K, V>(Mutex<LruCache<K, V>>);

impl<K: Hash + Eq, V> Calls<K, V> {
    fn lock(&self) -> MutexGuard<'_, LruCache<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The call for `key`, from `bind` if it is new. Threads that bind it at once all get the one that came first.
    ///
    /// # Errors
    /// Those of `bind`, which are not kept.
    pub fn get<E>(&self, key: K, bind: impl FnOnce(&K) -> Result<V, E>) -> Result<V, E>
    where
        V: Clone,
    {
        if let Some(known) = self.lock().get(&key) {
            return Ok(known.clone());
        }
        let bound = bind(&key)?;
        let mut calls = self.lock();
        let (chosen, _evicted) = match calls.get(&key) {
            Some(first) => (first.clone(), None),
            None => (bound.clone(), calls.push(key, bound.clone())),
        };
        drop(calls);
        Ok(chosen)
    }

    /// As [`get`](Self::get), for one thread at every row: there is no lock, and no hash while the key stays the same.
    ///
    /// # Errors
    /// Those of `bind`.
    #[inline(always)]
    pub fn get_mut<Q, E>(&mut self, key: &Q, bind: impl FnOnce() -> Result<V, E>) -> Result<&V, E>
    where
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
        K: Borrow<Q>,
    {
        let calls = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        if calls.peek_mru().is_none_or(|(latest, _)| latest.borrow() != key) {
            std::hint::cold_path();
            return calls.try_get_or_insert_ref(key, bind);
        }
        Ok(calls.peek_mru().expect("it was there just now").1)
    }

    /// Drops the calls that `is_stale` picks, so that they are bound again when they are next wanted.
    pub fn forget(&self, is_stale: impl Fn(&K, &V) -> bool)
    where
        V: Clone,
    {
        let mut stale = Vec::new();
        self.lock().retain(|key, call| {
            !is_stale(key, call) || {
                stale.push(call.clone());
                false
            }
        });
    }
}

impl<K: Hash + Eq, V> Default for Calls<K, V> {
    fn default() -> Self {
        Self(Mutex::new(LruCache::sparse(MOST_KEPT)))
    }
}

impl<K, V> fmt::Debug for Calls<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Calls").finish_non_exhaustive()
    }
}
