//! What tells one binding of a call from another, in an engine where types or constants come only with a row.

use udf_schema::Type;

use crate::error::Error;
use crate::resolve::Argument;
use crate::value::{Layout, Value};

/// The types of a call's arguments and the values of its constants. It is a key for [`Calls`](super::Calls), and has a
/// form as bytes, so that another process can bind the same call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Instance {
    /// Each says whether it is a constant.
    types: Vec<(Type, bool)>,
    /// As bytes, since values that are equal, such as `0.0` and `-0.0`, need not be the same.
    constants: Vec<u8>,
}

impl Instance {
    /// Adds an argument.
    ///
    /// # Errors
    /// The constant is not of the type.
    pub fn push(&mut self, ty: Type, constant: Option<&Value<'_>>) -> Result<(), Error> {
        if let Some(value) = constant {
            Layout::of(&ty)?.write(value, &mut self.constants)?;
        }
        self.types.push((ty, constant.is_some()));
        Ok(())
    }

    /// What to resolve.
    ///
    /// # Errors
    /// It was read from bytes that are malformed.
    pub fn arguments(&self) -> Result<Vec<Argument>, Error> {
        let mut constants = &self.constants[..];
        let argument = |(ty, is_constant): &(Type, bool)| match is_constant {
            true => Ok(Argument::constant(ty.clone(), Layout::of(ty)?.read(&mut constants)?)),
            false => Ok(Argument::column(ty.clone())),
        };
        self.types.iter().map(argument).collect()
    }

    /// Its bytes.
    ///
    /// # Errors
    /// They are past the limit of size.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let argument =
            |(ty, is_constant): &(Type, bool)| Value::Tuple(vec![ty.to_string().into(), (*is_constant).into()]);
        let mut bytes = Vec::new();
        layout()?.write(&Value::Bag(self.types.iter().map(argument).collect()), &mut bytes)?;
        bytes.extend(&self.constants);
        Ok(bytes)
    }

    /// The instance that has these bytes.
    ///
    /// # Errors
    /// They are malformed.
    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self, Error> {
        let malformed = || Error::execution("the bytes of a call are malformed");
        let argument = |argument: &Value<'_>| match argument {
            Value::Tuple(parts) if let [Value::CharArray(ty), Value::Boolean(is_constant)] = &parts[..] => {
                Ok((ty.parse().map_err(Error::execution)?, *is_constant))
            }
            _ => Err(malformed()),
        };
        let Value::Bag(arguments) = layout()?.read(&mut bytes)? else { return Err(malformed()) };
        Ok(Self { types: arguments.iter().map(argument).collect::<Result<_, _>>()?, constants: bytes.to_vec() })
    }
}

fn layout() -> Result<Layout, Error> {
    Layout::of(&Type::Bag([Type::CharArray, Type::Boolean].into_iter().collect()))
}
