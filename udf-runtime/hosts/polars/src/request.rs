//! What the wheel's Python module asks for, in the keyword arguments that Polars pickles.
//!
//! | keyword | value |
//! |---|---|
//! | `function` | its name |
//! | `arguments` | a list, in which `("column", n)` is the next series and anything else a constant |
//! | `omitted` | the positions of the defaults that the call leaves out, if they are not its last |
//! | `imploded` | true if each series has a list for each group |
//! | `running` | true for an aggregate's result after each row |

use serde_pickle::{DeOptions, HashableValue, Value as Pickled};
use udf_runtime::host::{linked, with_type_names};
use udf_runtime::{Error, Function};

use crate::constants::{Constant, MALFORMED, constant, tagged};
use crate::types;

pub(crate) struct Request {
    pub(crate) function: Function,
    pub(crate) mode: Mode,
    pub(crate) omitted: Vec<usize>,
    /// `None` stands for the next series.
    pub(crate) arguments: Vec<Option<Constant>>,
}

/// How the series reach the function.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    /// As rows. An aggregate is called for each group.
    Plain,
    /// With a list of rows for each group.
    Imploded,
    /// As the rows of one running frame.
    Running,
}

impl Request {
    pub(crate) fn read(pickled: &[u8]) -> Result<Self, Error> {
        let Ok(Pickled::Dict(keywords)) = serde_pickle::value_from_slice(pickled, DeOptions::new()) else {
            return Err(Error::planning(MALFORMED));
        };
        let keyword = |name: &str| keywords.get(&HashableValue::String(name.to_owned()));
        let (Some(Pickled::String(function)), Some(Pickled::List(arguments))) =
            (keyword("function"), keyword("arguments"))
        else {
            return Err(Error::planning(MALFORMED));
        };
        let found = linked()?.function(function)?;
        let argument = |(position, argument): (usize, &Pickled)| match tagged(argument) {
            Some(("column", _)) => Ok(None),
            _ => constant(argument).map(Some).map_err(|why| Error::planning(why).of_argument(found, position)),
        };
        let is_set = |name: &str| matches!(keyword(name), Some(Pickled::Bool(true)));
        let omitted = if let Some(Pickled::List(omitted)) = keyword("omitted") { &omitted[..] } else { &[] };
        let position = |item: &Pickled| if let Pickled::I64(at) = item { usize::try_from(*at).ok() } else { None };
        Ok(Self {
            function: with_type_names(found, types::cast_target),
            mode: match (is_set("imploded"), is_set("running")) {
                (true, _) => Mode::Imploded,
                (_, true) => Mode::Running,
                _ => Mode::Plain,
            },
            omitted: omitted.iter().filter_map(position).collect(),
            arguments: arguments.iter().enumerate().map(argument).collect::<Result<_, _>>()?,
        })
    }
}
