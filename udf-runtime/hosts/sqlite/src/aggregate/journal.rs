//! Rows, packed into bytes so that keeping one costs next to nothing.

use std::mem::ManuallyDrop;

use udf_runtime::host::Layout;
use udf_runtime::host::dynamic::{Cell, utf8};
use udf_runtime::{Error, Type, Value};

pub(super) struct Journal {
    layout: Layout,
    bytes: Vec<u8>,
    rows: usize,
}

impl Journal {
    pub(super) fn new() -> Result<Self, Error> {
        const FIRST_CAPACITY: usize = 1000;
        Ok(Self { layout: Layout::of(&Type::Any)?, bytes: Vec::with_capacity(FIRST_CAPACITY), rows: 0 })
    }

    /// Gives the size so far.
    #[inline(always)]
    pub(super) fn push(&mut self, cells: &[Cell<&[u8]>]) -> Result<usize, Error> {
        self.rows += 1;
        for cell in cells {
            match *cell {
                Cell::Null => self.write(Value::Null),
                Cell::Integer(whole) => self.write(Value::Long(whole)),
                Cell::Real(bits) => self.write(Value::Double(f64::from_bits(bits))),
                // Text that is not UTF-8 gets here only in a row that is skipped, which a null leaves so.
                Cell::Text(bytes) => self.write(utf8(bytes).into()),
                Cell::Blob(bytes) => self.write(bytes.into()),
            }?;
        }
        Ok(self.bytes.len())
    }

    /// The value owns nothing, and dropping it would be a call.
    #[inline(always)]
    fn write(&mut self, value: Value<'_>) -> Result<(), Error> {
        self.layout.write(&ManuallyDrop::new(value), &mut self.bytes)
    }

    pub(super) fn replay(
        &self,
        cells_in_row: usize,
        mut each: impl FnMut(&[Cell<&[u8]>]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        use std::borrow::Cow::Borrowed;
        let (mut rest, mut row) = (self.bytes.as_slice(), vec![Cell::Null; cells_in_row]);
        (0..self.rows).try_for_each(|_| {
            for cell in &mut row {
                *cell = match self.layout.read(&mut rest)? {
                    Value::Null => Cell::Null,
                    Value::Long(whole) => Cell::Integer(whole),
                    Value::Double(x) => Cell::Real(x.to_bits()),
                    Value::CharArray(Borrowed(text)) => Cell::Text(text.as_bytes()),
                    Value::ByteArray(Borrowed(bytes)) => Cell::Blob(bytes),
                    other => unreachable!("{other} was never written"),
                };
            }
            each(&row)
        })
    }
}
