//! A map that stays small however many keys it is asked for.

use std::collections::HashMap;
use std::hash::Hash;

use udf_runtime::Error;

const MOST: usize = 256;

pub(super) struct Cache<K, V>(HashMap<K, V>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Eq + Hash, V> Cache<K, V> {
    /// An error is not kept.
    pub(super) fn get_or_make(&mut self, key: K, make: impl FnOnce(&K) -> Result<V, Error>) -> Result<&V, Error> {
        use std::collections::hash_map::Entry;
        if self.0.len() >= MOST && !self.0.contains_key(&key) {
            self.0.clear();
        }
        Ok(match self.0.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let value = make(unknown.key())?;
                unknown.insert(value)
            }
        })
    }
}
