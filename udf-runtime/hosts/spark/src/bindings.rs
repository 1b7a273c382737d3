//! Bound calls by the bytes of their constants, which Spark shows only with each row.

use udf_runtime::Error;

/// How many sets of constants one site keeps prepared.
const CAPACITY: usize = 16;

/// The most recently used comes first.
pub(crate) struct Bindings<T>(Vec<(Box<[u8]>, T)>);

impl<T> Bindings<T> {
    pub(crate) fn new() -> Self {
        Self(Vec::new())
    }

    #[inline(always)]
    pub(crate) fn get(&mut self, constants: &[u8], bind: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
        // One site's constants are either all empty or none, and most calls have none to compare.
        if !self.0.first().is_some_and(|(known, _)| constants.is_empty() || **known == *constants) {
            self.promote(constants, bind)?;
        }
        Ok(&self.0[0].1)
    }

    #[cold]
    fn promote(&mut self, constants: &[u8], bind: impl FnOnce() -> Result<T, Error>) -> Result<(), Error> {
        let entry = match self.0.iter().position(|(known, _)| **known == *constants) {
            Some(position) => self.0.remove(position),
            None => (constants.into(), bind()?),
        };
        self.0.truncate(CAPACITY - 1);
        self.0.insert(0, entry);
        Ok(())
    }
}
