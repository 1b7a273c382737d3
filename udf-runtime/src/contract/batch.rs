//! What a kernel is given: a batch of columns, or one row of values.

use std::cell::Cell;
use std::collections::HashMap;

use arrow_array::{ArrayRef, UInt64Array};
use arrow_buffer::NullBuffer;
use udf_schema::Type;

use super::RowCodec;
use crate::column::{Builder, layout, take};
use crate::error::{Error, Result};
use crate::value::Value;

/// One argument for a batch of rows, in any Arrow encoding of its type.
#[derive(Clone, Debug)]
pub enum Input {
    /// A value for each row.
    Column(ArrayRef),
    /// The array's first value, for every row.
    Constant(ArrayRef),
}

impl Input {
    /// The array, as it is.
    pub fn array(&self) -> &ArrayRef {
        match self {
            Input::Column(array) | Input::Constant(array) => array,
        }
    }

    /// The input for `len` rows from `start`.
    pub fn slice(&self, start: usize, len: usize) -> Input {
        match self {
            Input::Column(array) => Input::Column(array.slice(start, len)),
            constant => constant.clone(),
        }
    }
}

impl From<ArrayRef> for Input {
    fn from(column: ArrayRef) -> Self {
        Input::Column(column)
    }
}

/// The row arguments for a batch, of the types in the contract.
pub struct Batch<'a> {
    /// A constant holds a block of copies.
    pub(crate) inputs: &'a [Input],
    pub(crate) types: &'a [Type],
    pub(crate) rows: usize,
    pub(crate) live: Option<NullBuffer>,
    pub(crate) is_try: bool,
    /// Set while a panic unwinds out of a row loop.
    pub(crate) unwound_at: Cell<Option<usize>>,
}

impl Batch<'_> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The row arguments in the encodings that they came in, with no copy.
    pub fn inputs(&self) -> &[Input] {
        self.inputs
    }

    /// An argument with a value for each row, in exactly the Arrow type that [`to_arrow`](crate::to_arrow) gives.
    ///
    /// # Errors
    /// There is no such argument, or its text does not fit 32-bit offsets.
    pub fn column(&self, position: usize) -> Result<ArrayRef, Error> {
        match self.inputs.get(position) {
            Some(Input::Column(array)) => layout::canonical(array, &self.types[position]),
            Some(Input::Constant(array)) => {
                layout::canonical(&layout::repeated(array, self.rows)?, &self.types[position])
            }
            None => Err(Error::execution(format!("the call has no row argument {}", position + 1))),
        }
    }

    /// The rows to work on, if not all. The others were filtered out or have a null for a strict parameter.
    pub fn live(&self) -> Option<&NullBuffer> {
        self.live.as_ref()
    }

    /// Whether this is a `try_` call, in which a kernel may itself give null for a row that fails.
    ///
    /// One that returns the row's error instead is called again on parts of the batch, until each bad row is alone.
    pub fn is_try(&self) -> bool {
        self.is_try
    }

    /// Runs `work` with only the first of equal rows live, and gives each later one the same result.
    ///
    /// # Errors
    /// Those of `work`.
    #[doc(hidden)]
    pub fn without_repeats(&self, work: impl FnOnce(&Batch<'_>) -> Result<ArrayRef>) -> Result<ArrayRef> {
        let (mut firsts, mut is_first) = (HashMap::<Box<[u8]>, u64>::new(), vec![false; self.rows]);
        let mut sources: Vec<u64> = (0..self.rows as u64).collect();
        RowCodec::new(self.types)?.each_row(self, |row, bytes| {
            match firsts.get(bytes) {
                Some(first) => sources[row] = *first,
                None => is_first[row] = firsts.insert(bytes.into(), row as u64).is_none(),
            }
            Ok(())
        })?;
        drop(firsts);
        let results = work(&Batch { live: Some(is_first.into()), unwound_at: Cell::new(None), ..*self })?;
        Ok(take(&results, &UInt64Array::from(sources))?)
    }
}

impl<'a> Batch<'a> {
    /// Rows that are all live.
    pub(crate) fn of(inputs: &'a [Input], types: &'a [Type], rows: usize) -> Self {
        Self { inputs, types, rows, live: None, is_try: false, unwound_at: Cell::new(None) }
    }

    /// Runs `work` on the same rows with other arguments.
    pub(crate) fn with_inputs<T>(&self, inputs: &[Input], types: &[Type], work: impl FnOnce(&Batch<'_>) -> T) -> T {
        struct Relay<'a>(Batch<'a>, &'a Cell<Option<usize>>);

        impl Drop for Relay<'_> {
            fn drop(&mut self) {
                self.1.set(self.0.unwound_at.get());
            }
        }

        let other = Batch { inputs, types, live: self.live.clone(), unwound_at: Cell::new(None), ..*self };
        work(&Relay(other, &self.unwound_at).0)
    }
}

/// The row arguments for one row, of the types in the contract.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(crate) values: &'a [Value<'a>],
    pub(crate) types: &'a [Type],
}

impl<'a> Row<'a> {
    /// The values.
    pub fn values(&self) -> &'a [Value<'a>] {
        self.values
    }

    /// Runs `work` on this row as a batch of one.
    ///
    /// # Errors
    /// A value does not fit its type, or `work` fails.
    pub fn as_batch<T>(&self, work: impl FnOnce(&Batch<'_>) -> Result<T>) -> Result<T> {
        let input = |(value, ty)| Value::to_array(std::slice::from_ref(value), ty).map(Input::Column);
        let inputs = self.values.iter().zip(self.types).map(input).collect::<Result<Vec<_>, _>>()?;
        work(&Batch::of(&inputs, self.types, 1))
    }
}

/// Memory that the row entry writes text and bytes to. A host keeps one and passes it to every call.
pub struct RowBuffer {
    pub(crate) builder: Builder,
    /// A loaded library only lends its result.
    pub(crate) text: String,
    /// The text or bytes that a function returned, while a cell borrows them.
    pub(crate) returned: Vec<u8>,
}

impl Default for RowBuffer {
    fn default() -> Self {
        Self { builder: Builder::unused(), text: String::new(), returned: Vec::new() }
    }
}
