//! A bound call, and how a row's arguments are read for it.

use udf_runtime::host::dynamic::Cell;
use udf_runtime::{Error, Function, Type, Value};

use crate::builtin::Builtin;
use crate::protocol::NullableDatum;
use crate::server;
use crate::values::{Shape, read};

/// More arguments than these take the slower way.
const MOST_CELLS: usize = 4;

pub(crate) struct Binding<T> {
    pub(crate) bound: T,
    /// For the row parameters.
    readings: Vec<Reading>,
    /// Constants that PostgreSQL computes for each row, with the values that were bound.
    varying: Vec<(Reading, Value<'static>)>,
    cells: Option<Box<[CellReading]>>,
}

#[derive(Clone)]
pub(crate) struct Reading {
    /// In the call, where some arguments may be left out.
    pub(crate) position: usize,
    pub(crate) shape: Shape,
    pub(crate) ty: Type,
    pub(crate) constant: Option<Value<'static>>,
}

impl Reading {
    /// # Safety
    /// These are the arguments of the call that it was made for, and they outlive the value.
    pub(crate) unsafe fn read(&self, arguments: *const NullableDatum, function: &Function) -> Result<Value<'_>, Error> {
        if let Some(constant) = &self.constant {
            return Ok(constant.borrowed());
        }
        // SAFETY: the call has an argument of this shape there.
        unsafe { read(*arguments.add(self.position), &self.shape, &self.ty) }
            .map_err(|error| self.blame(&error, function))
    }

    #[cold]
    pub(crate) fn blame(&self, error: &Error, function: &Function) -> Error {
        Error::new(error.kind(), format!("argument {}: {error}", self.position + 1)).of_function(function)
    }
}

/// How a datum becomes a cell of its parameter's type, with no value between.
#[derive(Clone, Copy)]
enum CellReading {
    Boolean,
    /// How many of the datum's high bits are not the number's.
    Integer(u8),
    IntegerAsDouble(u8),
    RealAsDouble,
    Double,
    Text,
    Bytes,
    /// The bits of a double that was written as a `numeric`.
    Fixed(u64),
}

impl CellReading {
    fn of(reading: &Reading) -> Option<Self> {
        let spare = |builtin| match builtin {
            Builtin::SmallInt => Some(48),
            Builtin::Integer => Some(32),
            Builtin::BigInt => Some(0),
            _ => None,
        };
        Some(match (&reading.constant, reading.shape.builtin()?, &reading.ty) {
            (Some(Value::Double(x)), ..) => Self::Fixed(x.to_bits()),
            (_, Builtin::Boolean, Type::Boolean) => Self::Boolean,
            (_, whole, Type::SmallInt | Type::Int | Type::Long) => Self::Integer(spare(whole)?),
            (_, Builtin::Real, Type::Double) => Self::RealAsDouble,
            (_, Builtin::Double, Type::Double) => Self::Double,
            (_, whole, Type::Double) => Self::IntegerAsDouble(spare(whole)?),
            (_, Builtin::Text, Type::CharArray) => Self::Text,
            (_, Builtin::Bytea, Type::ByteArray) => Self::Bytes,
            _ => return None,
        })
    }

    /// `None` for a value that is toasted.
    #[inline(always)]
    unsafe fn read<'a>(self, NullableDatum { value, is_null }: NullableDatum) -> Option<Cell<&'a [u8]>> {
        let whole = |spare: u8| (value as i64) << spare >> spare;
        Some(match self {
            _ if is_null => Cell::Null,
            Self::Boolean => Cell::Integer((value != 0).into()),
            Self::Integer(spare) => Cell::Integer(whole(spare)),
            Self::IntegerAsDouble(spare) => Cell::Real((whole(spare) as f64).to_bits()),
            Self::RealAsDouble => Cell::Real(f64::from(f32::from_bits(value as u32)).to_bits()),
            Self::Double => Cell::Real(value as u64),
            // SAFETY: both types are of varying length.
            Self::Text => Cell::Text(unsafe { server::inline_bytes(value) }?),
            // SAFETY: the datum is a `bytea` that is not null, and outlives `'a`.
            Self::Bytes => Cell::Blob(unsafe { server::inline_bytes(value) }?),
            Self::Fixed(bits) => Cell::Real(bits),
        })
    }
}

impl<T> Binding<T> {
    pub(crate) fn new(bound: T, readings: Vec<Reading>, varying: Vec<(Reading, Value<'static>)>) -> Self {
        let is_in_place = readings.iter().enumerate().all(|(position, reading)| reading.position == position);
        let has_cells = varying.is_empty() && readings.len() <= MOST_CELLS && is_in_place;
        let cells = has_cells.then(|| readings.iter().map(CellReading::of).collect()).flatten();
        Self { bound, readings, varying, cells }
    }

    /// Gives the row's cells to `work`, if it has them.
    ///
    /// # Safety
    /// These are the arguments of the call that was bound, and they outlive `'a`.
    #[inline(always)]
    pub(crate) unsafe fn with_cells<'a, R>(
        &self,
        arguments: *const NullableDatum,
        work: impl FnOnce(&[Cell<&'a [u8]>]) -> Option<R>,
    ) -> Option<R> {
        // SAFETY: the call has an argument of each reading's type in its place.
        let at = |position: usize| unsafe { *arguments.add(position) };
        // SAFETY: each datum is read as the type that it was bound with. The first two arms spare a loop, which would
        // cost as much as a small function's body.
        unsafe {
            match self.cells.as_deref()? {
                [a] => work(&[a.read(at(0))?]),
                [a, b] => work(&[a.read(at(0))?, b.read(at(1))?]),
                readings => {
                    let mut cells = [Cell::Null; MOST_CELLS];
                    for (position, (slot, reading)) in cells.iter_mut().zip(readings).enumerate() {
                        *slot = reading.read(at(position))?;
                    }
                    work(cells.get(..readings.len())?)
                }
            }
        }
    }

    pub(crate) fn types(&self) -> impl Iterator<Item = &Type> {
        self.readings.iter().map(|reading| &reading.ty)
    }

    /// # Safety
    /// These are the arguments of the call that was bound, and they outlive the values.
    pub(crate) unsafe fn values(
        &self,
        arguments: *const NullableDatum,
        function: &Function,
    ) -> Result<Vec<Value<'_>>, Error> {
        // SAFETY: each reading was made for that call.
        self.readings.iter().map(|reading| unsafe { reading.read(arguments, function) }).collect()
    }

    /// Whether this row has the constants that were bound.
    ///
    /// # Safety
    /// These are the arguments of the call that was bound.
    pub(crate) unsafe fn has_constants_of(&self, arguments: *const NullableDatum, function: &Function) -> bool {
        // SAFETY: each reading was made for that call.
        self.varying
            .iter()
            .all(|(reading, bound)| unsafe { reading.read(arguments, function) }.is_ok_and(|now| now == *bound))
    }
}
