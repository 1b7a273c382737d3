//! Aligned columns. The first rows set the widths, so that the rest can stream.

use anyhow::Result;
use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::Schema;
use datafusion::arrow::util::display::ArrayFormatter;
use unicode_width::UnicodeWidthStr;

use super::{Encoder, zoned};
use crate::terminal::visible;

const MEASURED_ROWS: usize = 1000;
/// One long value does not widen every row past this. It is still written whole.
const MAX_WIDTH: usize = 120;

pub struct Table {
    is_numeric: Vec<bool>,
    /// The headings, then the rows that wait for the widths.
    waiting: Vec<Vec<String>>,
    widths: Option<Vec<usize>>,
}

impl Table {
    pub fn new(schema: &Schema) -> Self {
        let fields = schema.fields();
        let is_numeric = fields.iter().map(|field| field.data_type().is_numeric()).collect();
        Self { is_numeric, waiting: vec![fields.iter().map(|field| visible(field.name())).collect()], widths: None }
    }

    fn flush(&mut self, out: &mut Vec<u8>) {
        let mut rows = std::mem::take(&mut self.waiting).into_iter();
        if self.widths.is_none() {
            let cells = |column: usize| rows.as_slice().iter().flat_map(move |row| row[column].split('\n'));
            let width = |column| cells(column).map(UnicodeWidthStr::width).max().unwrap_or(0).min(MAX_WIDTH);
            self.widths = Some((0..self.is_numeric.len()).map(width).collect());
            self.rule(out);
            self.row(&rows.next().unwrap_or_default(), out);
            self.rule(out);
        }
        rows.for_each(|row| self.row(&row, out));
    }

    fn rule(&self, out: &mut Vec<u8>) {
        for width in self.widths.iter().flatten() {
            out.push(b'+');
            out.resize(out.len() + width + 2, b'-');
        }
        out.extend(b"+\n");
    }

    /// A value of several lines, such as a plan, makes its row as tall.
    fn row(&self, cells: &[String], out: &mut Vec<u8>) {
        let mut cells: Vec<_> = cells.iter().map(|cell| cell.split('\n').peekable()).collect();
        while cells.iter_mut().any(|lines| lines.peek().is_some()) {
            for ((lines, width), is_numeric) in cells.iter_mut().zip(self.widths.iter().flatten()).zip(&self.is_numeric)
            {
                let line = lines.next().unwrap_or_default();
                let padding = width.saturating_sub(line.width());
                let (before, after) = if *is_numeric { (padding, 0) } else { (0, padding) };
                out.push(b'|');
                out.resize(out.len() + before + 1, b' ');
                out.extend(line.as_bytes());
                out.resize(out.len() + after + 1, b' ');
            }
            out.extend(b"|\n");
        }
    }
}

impl Encoder for Table {
    fn batch(&mut self, batch: &RecordBatch, out: &mut Vec<u8>) -> Result<()> {
        let columns = batch.columns().iter().map(|array| zoned::formatter(array, "NULL"));
        let columns = columns.collect::<Result<Vec<_>, _>>()?;
        for row in 0..batch.num_rows() {
            let cell = |column: &ArrayFormatter| {
                let text = column.value(row).try_to_string()?;
                let is_plain = !text.contains(char::is_control);
                Ok(if is_plain { text } else { text.split('\n').map(visible).collect::<Vec<_>>().join("\n") })
            };
            self.waiting.push(columns.iter().map(cell).collect::<Result<_>>()?);
        }
        if self.widths.is_some() || self.waiting.len() > MEASURED_ROWS {
            self.flush(out);
        }
        Ok(())
    }

    fn end(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.flush(out);
        self.rule(out);
        Ok(())
    }
}
