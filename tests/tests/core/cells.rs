//! The row entry that takes cells.

use udf_runtime::host::dynamic::Cell::{self, Blob, Integer, Null, Real, Text};
use udf_runtime::host::{call_cells, update_cells};
use udf_runtime::{Argument, Call, Error, RowBuffer};

use crate::support::*;

#[udf]
fn describe_cells(flag: bool, small: i8, x: Option<f64>, name: &str, bytes: &[u8]) -> Result<String, &'static str> {
    if small == 0 { Err("it is zero") } else { Ok(format!("{flag} {small} {x:?} {name} {bytes:?}")) }
}

#[udf]
fn write_twice(text: &str, out: &mut StrWriter) -> Option<()> {
    (!text.is_empty()).then(|| out.extend(text.chars().chain(text.chars())))
}

struct CellTotal;

#[udf(aggregate)]
impl CellTotal {
    fn update(sum: &mut i64, n: i64) -> Result<(), Overflow> {
        sum.try_add(n).map(|total| *sum = total)
    }

    fn merge(sum: &mut i64, other: &i64) -> Result<(), Overflow> {
        Self::update(sum, *other)
    }

    fn finish(sum: &i64) -> i64 {
        *sum
    }
}

fn planned(name: &str, types: &str) -> Call {
    REGISTRY.resolve(name, &Vec::from_iter(types.split(',').map(|ty| Argument::column(ty.parse().unwrap())))).unwrap()
}

fn result(name: &str, types: &str, cells: &[Cell<&[u8]>]) -> Result<Option<Value<'static>>, Error> {
    let (scalar, mut buffer) = (planned(name, types).scalar()?, RowBuffer::default());
    Ok(call_cells(&scalar, cells, &mut buffer)?.map(|cell| cell.sample().into_owned()))
}

const TYPES: &str = "boolean,tinyint,double,chararray,bytearray";
const CELLS: [Cell<&[u8]>; 5] = [Integer(1), Integer(-5), Null, Text("é".as_bytes()), Blob(b"\xff")];

fn with(position: usize, cell: Cell<&'static [u8]>) -> [Cell<&'static [u8]>; 5] {
    std::array::from_fn(|each| if each == position { cell } else { CELLS[each] })
}

#[test]
fn cells_of_the_parameters_types_reach_the_body() {
    assert_eq!(result("describe_cells", TYPES, &CELLS), Ok(Some("true -5 None é [255]".into())));
    assert_eq!(
        result("describe_cells", TYPES, &with(2, Real(0.5f64.to_bits()))),
        Ok(Some("true -5 Some(0.5) é [255]".into()))
    );
    assert_eq!(result("write_twice", "chararray", &[Text(b"ab")]), Ok(Some("abab".into())));
    assert_eq!(result("write_twice", "chararray", &[Text(b"")]), Ok(Some(NULL)));
}

#[test]
fn any_other_row_is_left_to_the_entry_for_values() {
    for (position, cell) in
        [(0, Integer(2)), (1, Integer(128)), (1, Null), (2, Integer(1)), (3, Text(&b"\xff"[..])), (4, Text(b"a"))]
    {
        assert_eq!(result("describe_cells", TYPES, &with(position, cell)), Ok(None), "{cell} at {position}");
    }
    assert_eq!(result("describe_cells", TYPES, &CELLS[..4]), Ok(None));
    assert_eq!(result("write_twice", "bytearray", &[Text(b"ab")]), Ok(None));
}

#[test]
fn an_error_names_the_row_and_try_makes_it_null() {
    let error = result("describe_cells", TYPES, &with(1, Integer(0))).unwrap_err();
    assert_says(error, &["describe_cells(true, 0, NULL, 'é'", "failed: it is zero"]);
    assert_eq!(result("try_describe_cells", TYPES, &with(1, Integer(0))), Ok(Some(NULL)));
}

#[test]
fn an_aggregate_says_which_rows_it_took() {
    let mut states = planned("cell_total", "long").aggregate().unwrap().states(2).unwrap();
    let taken = [Integer(7), Null, Real(0), Integer(8)].map(|cell| update_cells(&mut states, &[cell], 1).unwrap());
    assert_eq!((taken, states.finish_row(1).unwrap()), ([true, false, false, true], 15i64.into()));
    assert_says(
        update_cells(&mut states, &[Integer(i64::MAX)], 1).unwrap_err(),
        &["cell_total(9223372036854775807) failed"],
    );
}
