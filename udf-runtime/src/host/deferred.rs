//! A call whose constants may arrive only with its rows, as bytes.

use udf_schema::Type;

use super::calls::Calls;
use super::planned::Planned;
use crate::error::Error;
use crate::resolve::Argument;
use crate::value::Layout;

/// A planned call in one thread, with what a host has prepared from it for each set of constants.
#[derive(Debug)]
pub struct Deferred<T> {
    planned: Planned,
    rows: Vec<Argument>,
    constants: Vec<(Type, Layout)>,
    prepared: Calls<Vec<u8>, T>,
}

impl<T> Deferred<T> {
    /// `rows` are the row arguments that the call was planned with. `constants` has the type and layout of the others.
    pub fn new(planned: Planned, rows: Vec<Argument>, constants: Vec<(Type, Layout)>) -> Self {
        Self { planned, rows, constants, prepared: Calls::default() }
    }

    /// The bytes of the constants that `bytes` starts with.
    ///
    /// # Errors
    /// They cannot be read.
    pub fn constants_in<'a>(&self, bytes: &'a [u8]) -> Result<&'a [u8], Error> {
        let mut rest = bytes;
        for (_, layout) in &self.constants {
            layout.read(&mut rest).map_err(|error| error.of_function(self.planned.call().function()))?;
        }
        Ok(&bytes[..bytes.len() - rest.len()])
    }

    /// What `prepare` makes of the call once it is bound to these constants. One that planning bound is used as it is.
    ///
    /// # Errors
    /// Those of [`Planned::bind`] and of `prepare`.
    #[inline(always)]
    pub fn get(&mut self, constants: &[u8], prepare: impl FnOnce(&Planned) -> Result<T, Error>) -> Result<&T, Error> {
        self.prepared.get_mut(constants, || {
            let call = self.planned.call();
            if call.missing_constant().is_none() {
                return prepare(&self.planned);
            }
            let (mut arguments, mut rest) = (self.rows.clone(), constants);
            for (ty, layout) in &self.constants {
                let value = layout.read(&mut rest).map_err(|error| error.of_function(call.function()))?;
                arguments.push(Argument::constant(ty.clone(), value));
            }
            prepare(&self.planned.bind(&arguments)?)
        })
    }
}
