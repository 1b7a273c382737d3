//! Rows, packed into bytes so that keeping one costs next to nothing.

use udf_runtime::Error;

use crate::values::{Cell, Class};

/// Each cell is its class, then a word unless it is null, then as many bytes as the word says if it has any.
#[derive(Default)]
pub(super) struct Journal {
    bytes: Vec<u8>,
    rows: usize,
}

const CLASSES: [Class; 5] = [Class::Null, Class::Integer, Class::Real, Class::Text, Class::Blob];

impl Journal {
    /// Gives the size so far.
    #[inline(always)]
    pub(super) fn push(&mut self, cells: &[Cell<&[u8]>]) -> usize {
        const FIRST_CAPACITY: usize = 1000;
        if self.rows == 0 {
            self.bytes.reserve(FIRST_CAPACITY);
        }
        self.rows += 1;
        for cell in cells {
            self.bytes.push(cell.class() as u8);
            match *cell {
                Cell::Null => {}
                Cell::Integer(whole) => self.bytes.extend_from_slice(&whole.to_ne_bytes()),
                Cell::Real(bits) => self.bytes.extend_from_slice(&bits.to_ne_bytes()),
                Cell::Text(bytes) | Cell::Blob(bytes) => {
                    self.bytes.extend_from_slice(&(bytes.len() as u64).to_ne_bytes());
                    self.bytes.extend_from_slice(bytes);
                }
            }
        }
        self.bytes.len()
    }

    pub(super) fn replay(
        &self,
        cells_in_row: usize,
        mut each: impl FnMut(&[Cell<&[u8]>]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (mut rest, mut row) = (self.bytes.as_slice(), vec![Cell::Null; cells_in_row]);
        (0..self.rows).try_for_each(|_| {
            row.fill_with(|| take_cell(&mut rest).expect("the journal holds whole rows"));
            each(&row)
        })
    }
}

fn take_cell<'a>(rest: &mut &'a [u8]) -> Option<Cell<&'a [u8]>> {
    let class = CLASSES[usize::from(*rest.split_off_first()?)];
    if class == Class::Null {
        return Some(Cell::Null);
    }
    let word = u64::from_ne_bytes(rest.split_off(..8)?.try_into().ok()?);
    Some(match class {
        Class::Integer => Cell::Integer(word as i64),
        Class::Real => Cell::Real(word),
        Class::Text => Cell::Text(rest.split_off(..word as usize)?),
        _ => Cell::Blob(rest.split_off(..word as usize)?),
    })
}
