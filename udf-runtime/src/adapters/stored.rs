//! An aggregate's state as bytes that users store, and that are the same in every host. docs/guide/aggregates.md has the format.

use arrow_array::ArrayRef;
use udf_schema::{Signature, Type};

use super::wrapped::Adapter;
use crate::column::{Builder, length_budget, reserve};
use crate::contract::{Groups, States};
use crate::error::{Error, Result};
use crate::types::same;
use crate::value::{Layout, Value, abridged};

const MAGIC: &[u8] = b"UDFS";
const VERSION: u8 = 1;

/// The call that a state was made by.
#[derive(Clone)]
pub(crate) struct Header {
    /// `namespace.name`, in lower case.
    pub(crate) function: String,
    /// The overload's key, and the constructor arguments that its table supplies.
    pub(crate) signature: Signature,
    pub(crate) supplied: String,
    pub(crate) arguments: Vec<Type>,
    /// The values of the last arguments.
    pub(crate) constants: Vec<Value<'static>>,
    pub(crate) partial: Type,
}

impl Header {
    fn constant_types(&self) -> &[Type] {
        &self.arguments[self.arguments.len() - self.constants.len()..]
    }

    fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let (mut bytes, text) = (Vec::new(), Layout::of(&Type::CharArray)?);
        let arguments = Signature::new(self.arguments.clone(), None).to_string();
        let (signature, partial) = (self.signature.to_string(), self.partial.to_string());
        for part in [&self.function, &signature, &self.supplied, &arguments, &partial] {
            text.write(&part.as_str().into(), &mut bytes)?;
        }
        let constants = Type::Tuple(self.constant_types().iter().cloned().collect());
        Layout::of(&Type::Long)?.write(&Value::Long(self.constants.len() as i64), &mut bytes)?;
        Layout::of(&constants)?.write(&Value::Tuple(self.constants.clone()), &mut bytes)?;
        Ok(bytes)
    }

    pub(super) fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        let mut text = || Some(Layout::of(&Type::CharArray).ok()?.read(&mut bytes).ok()?.as_str()?.to_owned());
        let (function, signature, supplied) = (text()?, text()?.parse().ok()?, text()?);
        let (arguments, partial) = (text()?.parse::<Signature>().ok()?.fixed().to_vec(), text()?.parse().ok()?);
        let count = Layout::of(&Type::Long).ok()?.read(&mut bytes).ok()?.as_integer()?;
        let types = arguments.get(arguments.len().checked_sub(count.try_into().ok()?)?..)?;
        let constants = Layout::of(&Type::Tuple(types.iter().cloned().collect())).ok()?.read(&mut bytes).ok()?;
        let Value::Tuple(constants) = constants.into_owned() else { return None };
        bytes.is_empty().then_some(Self { function, signature, supplied, arguments, constants, partial })
    }

    /// The constants without the nulls at their end, which a call may leave out.
    pub(super) fn given_constants(&self) -> &[Value<'static>] {
        &self.constants[..self.constants.iter().rposition(|value| !value.is_null()).map_or(0, |last| last + 1)]
    }

    pub(super) fn has_same_types(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.row_types(), other.row_types());
        ours.len() == theirs.len()
            && ours.iter().zip(theirs).all(|(a, b)| same(a, b))
            && same(&self.partial, &other.partial)
    }

    pub(crate) fn row_types(&self) -> &[Type] {
        &self.arguments[..self.arguments.len() - self.constants.len()]
    }
}

impl std::fmt::Display for Header {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let arguments = self.row_types().iter().map(Type::to_string).chain(self.constants.iter().map(abridged));
        write!(f, "{}({})", self.function, Vec::from_iter(arguments).join(", "))
    }
}

/// The header's bytes and the partial state's, once they are known to be whole.
pub(super) fn opened(stored: &[u8]) -> Result<(&[u8], &[u8]), Error> {
    let damaged = || Error::bad_row("the stored state is cut short or damaged");
    let rest = match stored.strip_prefix(MAGIC).map(<[u8]>::split_first) {
        Some(Some((&VERSION, rest))) => rest,
        Some(Some((version, _))) => {
            let why = format!("the stored state is in format {version}, and this library reads only format {VERSION}");
            return Err(Error::bad_row(why));
        }
        None if !MAGIC.starts_with(stored) => return Err(Error::bad_row("these bytes are not a stored state")),
        _ => return Err(damaged()),
    };
    let (rest, checksum) = rest.split_last_chunk().ok_or_else(damaged)?;
    if crc32fast::hash(&stored[..stored.len() - checksum.len()]) != u32::from_le_bytes(*checksum) {
        return Err(damaged());
    }
    let (length, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
    rest.split_at_checked(u32::from_le_bytes(*length) as usize).ok_or_else(damaged)
}

/// Makes an aggregate give its stored state in place of its result.
pub(crate) struct Storing {
    pub(super) header: Vec<u8>,
    pub(super) partial: Layout,
}

impl Storing {
    pub(crate) fn new(header: &Header) -> Result<Self, Error> {
        Ok(Self { header: header.to_bytes()?, partial: Layout::of(&header.partial)? })
    }

    pub(super) fn stored(&self, partial: &Value<'_>) -> Result<Vec<u8>, Error> {
        let length = u32::try_from(self.header.len()).map_err(|_| Error::execution("its constants take over 4 GiB"))?;
        let mut bytes = [MAGIC, &[VERSION], &length.to_le_bytes(), &self.header].concat();
        self.partial.write_within(partial, &mut bytes, &length_budget())?;
        reserve(&mut bytes, size_of::<u32>())?;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }
}

impl Adapter for Storing {
    const HAS_OWN_RESULTS: bool = true;

    fn finish(&self, states: &dyn States, groups: Groups<'_>) -> Result<ArrayRef> {
        let mut builder = Builder::new(&Type::ByteArray, groups.iter().len())?;
        for partial in Value::from_array(&states.partials(groups)?)? {
            builder.push_bytes(&self.stored(&partial)?)?;
        }
        Ok(builder.finish()?)
    }
}
