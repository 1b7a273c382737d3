//! The shim's services, as Rust functions. Only a backend's own thread may use them, during a call from the shim.
//!
//! What they lend lies in the memory of the current row, which outlasts that call.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut, with_exposed_provenance};
use std::sync::OnceLock;

use udf_runtime::Error;

use crate::protocol::{CallInfo, Datum, Description, Destructor, NullableDatum, Oid, Outcome, Parts, Services, Status};

const HEADER: usize = 4;

pub(crate) static SERVICES: OnceLock<&Services> = OnceLock::new();

#[inline(always)]
fn services() -> &'static Services {
    SERVICES.get().expect("the shim hands them over before any call")
}

/// # Safety
/// There are `count` items at `first`, which may be null for none.
#[inline(always)]
pub(crate) unsafe fn slice<'a, T>(first: *const T, count: usize) -> &'a [T] {
    // SAFETY: it is not null where there are items.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, count) } }
}

/// # Safety
/// It points to text that ends with a NUL.
pub(crate) unsafe fn text<'a>(start: *const c_char) -> Result<&'a str, Error> {
    // SAFETY: the NUL is there.
    unsafe { CStr::from_ptr(start) }.to_str().map_err(Error::bad_row)
}

fn checked(outcome: Outcome) -> Result<Datum, Error> {
    // SAFETY: a service that fails gives PostgreSQL's message.
    let message = || unsafe { CStr::from_ptr(with_exposed_provenance(outcome.value)) }.to_string_lossy();
    match outcome.status {
        Status::Value => Ok(outcome.value),
        Status::BadRow => Err(Error::bad_row(message())),
        _ => Err(Error::execution(message())),
    }
}

/// Any thread may ask, since it only reads flags.
pub(crate) fn is_interrupted() -> bool {
    (services().is_interrupted)()
}

/// Changes when the session's time zone does.
pub(crate) fn zone_identity() -> usize {
    // SAFETY: with no place for an offset, it writes none.
    unsafe { (services().zone)(null_mut(), null_mut()) }.addr()
}

/// The session's time zone, as its offset if that never changes. PostgreSQL's names for those have the opposite sign.
pub(crate) fn zone() -> Result<String, Error> {
    let (mut offset, mut is_fixed) = (0, false);
    // SAFETY: both places can be written, and a zone's name lasts as long as the process.
    let name = unsafe { text((services().zone)(&raw mut offset, &raw mut is_fixed)) }?;
    let (sign, minutes) = (if offset < 0 { '-' } else { '+' }, offset.abs() / 60);
    Ok(match is_fixed && offset % 60 == 0 {
        true if offset == 0 => "UTC".to_owned(),
        true => format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60),
        false => name.to_owned(),
    })
}

#[cold]
pub(crate) fn too_large() -> Error {
    Error::execution("a value takes more than the 1 GiB that PostgreSQL allows, or more memory than is left")
}

/// A copy of both parts, one after the other.
#[inline(always)]
pub(crate) fn copy(head: &[u8], tail: &[u8]) -> Result<Datum, Error> {
    let start = (services().allocate)(head.len() + tail.len());
    if start.is_null() {
        return Err(too_large());
    }
    // SAFETY: there is room for both.
    unsafe {
        start.copy_from_nonoverlapping(head.as_ptr(), head.len());
        start.add(head.len()).copy_from_nonoverlapping(tail.as_ptr(), tail.len());
    }
    Ok(start.expose_provenance())
}

/// A `text` or a `bytea`.
#[inline(always)]
pub(crate) fn varlena(bytes: &[u8]) -> Result<Datum, Error> {
    copy(&(((bytes.len() + HEADER) as u32) << 2).to_le_bytes(), bytes)
}

/// The bytes of a value that is neither compressed nor kept apart from its row.
///
/// # Safety
/// It is of a type of varying length.
#[inline(always)]
pub(crate) unsafe fn inline_bytes<'a>(datum: Datum) -> Option<&'a [u8]> {
    let start: *const u8 = with_exposed_provenance(datum);
    // SAFETY: the low bits of the first byte say whether the header has one byte or four, and it counts itself.
    unsafe {
        let (header, length) = match *start {
            first if first & 1 == 1 && first != 1 => (1, usize::from(first >> 1)),
            first if first & 3 == 0 => (HEADER, start.cast::<u32>().read_unaligned() as usize >> 2),
            _ => return None,
        };
        Some(std::slice::from_raw_parts(start.add(header), length - header))
    }
}

/// # Safety
/// It is of a type of varying length.
pub(crate) unsafe fn bytes<'a>(datum: Datum) -> Result<&'a [u8], Error> {
    // SAFETY: so is what `detoast` gives.
    unsafe {
        let whole = || Ok(inline_bytes(checked((services().detoast)(datum))?).expect("it is no longer toasted"));
        inline_bytes(datum).map_or_else(whole, Ok)
    }
}

/// Zeroed words that last as long as the group, and are then given to `drop`.
///
/// # Safety
/// The call is in progress.
pub(crate) unsafe fn allocate_state(call: CallInfo, bytes: usize, drop: Option<Destructor>) -> Result<Datum, Error> {
    // SAFETY: the shim checks that it is an aggregate's.
    checked(unsafe { (services().allocate_state)(call, bytes, drop) })
}

/// The type past any domain, and the name of the type itself.
pub(crate) fn describe(ty: Oid, modifier: i32) -> Result<(Description, String), Error> {
    let mut description = MaybeUninit::uninit();
    // SAFETY: the service fills it in unless it fails.
    unsafe {
        checked((services().describe)(ty, modifier, description.as_mut_ptr()))?;
        let description = description.assume_init();
        let name = text(description.name)?.to_owned();
        Ok((description, name))
    }
}

/// The name, type and modifier of each field of a composite type or a record.
pub(crate) fn fields(ty: Oid, modifier: i32) -> Result<Vec<(String, Oid, i32)>, Error> {
    let mut count = 0;
    // SAFETY: the service gives that many fields.
    unsafe {
        let first = with_exposed_provenance(checked((services().fields)(ty, modifier, &raw mut count))?);
        let fields: &[crate::protocol::Field] = slice(first, count);
        fields.iter().map(|field| Ok((text(field.name)?.to_owned(), field.ty, field.modifier))).collect()
    }
}

/// # Safety
/// The value is of the type.
pub(crate) unsafe fn print<'a>(ty: Oid, value: Datum) -> Result<&'a str, Error> {
    // SAFETY: a type's output function gives text.
    unsafe { text(with_exposed_provenance(checked((services().print)(ty, value))?)) }
}

#[cold]
pub(crate) fn has_nul() -> Error {
    Error::bad_row("the text has a NUL, which PostgreSQL cannot hold")
}

pub(crate) fn parse(ty: Oid, text: impl Into<Vec<u8>>) -> Result<Datum, Error> {
    let text = CString::new(text).map_err(|_| has_nul())?;
    // SAFETY: the text outlives the call, and an input function keeps none of it.
    checked(unsafe { (services().parse)(ty, text.as_ptr()) })
}

/// # Safety
/// The value is of the domain's base type.
pub(crate) unsafe fn check_domain(domain: Oid, value: Datum) -> Result<Datum, Error> {
    // SAFETY: its constraints take that type.
    checked(unsafe { (services().check_domain)(domain, value) })
}

/// An array or a row, taken apart.
pub(crate) struct Split(Parts);

impl Split {
    /// # Safety
    /// It is an array.
    pub(crate) unsafe fn array(value: Datum) -> Result<Self, Error> {
        // SAFETY: the service takes one.
        unsafe { Self::by(services().split_array, value) }
    }

    /// # Safety
    /// It is a row.
    pub(crate) unsafe fn row(value: Datum) -> Result<Self, Error> {
        // SAFETY: the service takes one.
        unsafe { Self::by(services().split_row, value) }
    }

    unsafe fn by(service: unsafe extern "C" fn(Datum, *mut Parts) -> Outcome, value: Datum) -> Result<Self, Error> {
        let mut parts = MaybeUninit::uninit();
        // SAFETY: the service fills it in unless it fails.
        unsafe { checked(service(value, parts.as_mut_ptr())).map(|_| Self(parts.assume_init())) }
    }

    /// The type and modifier of a row.
    pub(crate) fn identity(&self) -> (Oid, i32) {
        (self.0.ty, self.0.modifier)
    }

    /// Those of a row's fields.
    pub(crate) fn types(&self) -> &[Oid] {
        // SAFETY: the service gave that many for a row, and none for an array.
        unsafe { slice(self.0.types, if self.0.types.is_null() { 0 } else { self.0.count }) }
    }

    /// The length of each of an array's dimensions. An empty one has none.
    pub(crate) fn lengths(&self) -> &[i32] {
        // SAFETY: the service gave that many.
        unsafe { slice(self.0.lengths, self.0.dimensions) }
    }

    pub(crate) fn parts(&self) -> impl ExactSizeIterator<Item = NullableDatum> {
        // SAFETY: the service gave that many of each.
        let (values, nulls) = unsafe { (slice(self.0.values, self.0.count), slice(self.0.nulls, self.0.count)) };
        values.iter().zip(nulls).map(|(value, is_null)| NullableDatum { value: *value, is_null: *is_null })
    }
}

/// The parts of an array or a row that is being made.
#[derive(Default)]
pub(crate) struct Joined {
    values: Vec<Datum>,
    nulls: Vec<bool>,
}

impl Joined {
    pub(crate) fn push(&mut self, part: Option<Datum>) {
        self.values.push(part.unwrap_or(0));
        self.nulls.push(part.is_none());
    }

    /// # Safety
    /// The parts are of this type.
    pub(crate) unsafe fn array(&self, element: Oid) -> Result<Datum, Error> {
        // SAFETY: the service only reads them.
        checked(unsafe { (services().make_array)(&self.parts((element, -1))) })
    }

    /// # Safety
    /// The parts are of these types, one for each.
    pub(crate) unsafe fn row(&self, identity: (Oid, i32), types: &[Oid]) -> Result<Datum, Error> {
        // SAFETY: the service only reads them.
        checked(unsafe { (services().make_row)(&Parts { types: types.as_ptr(), ..self.parts(identity) }) })
    }

    fn parts(&self, (ty, modifier): (Oid, i32)) -> Parts {
        let (values, nulls, count) = (self.values.as_ptr(), self.nulls.as_ptr(), self.values.len());
        Parts { values, nulls, types: null(), count, lengths: null(), dimensions: 0, ty, modifier }
    }
}
