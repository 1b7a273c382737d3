//! Between SQLite's five storage classes and the runtime's types.

mod read;
mod write;

use udf_runtime::Type;
use udf_runtime::host::dynamic;

pub(crate) use read::{Conversion, cell_of, with_values};
pub(crate) use write::{write, write_cell};

pub(crate) type Binding<T> = dynamic::Binding<T, Conversion>;
pub(crate) type Resolver<T> = dynamic::Resolver<T, Conversion>;

/// What to write after `CAST(x AS`, so that the value can reach a parameter of this type.
pub(crate) fn storage_class(ty: &Type) -> Option<String> {
    use Type::*;
    let class = match ty {
        Boolean | TinyInt | SmallInt | Int | Long | UTinyInt | USmallInt | UInt => "INTEGER",
        Float | Double => "REAL",
        ByteArray => "BLOB",
        _ if ty.is_container() => return None,
        _ => "TEXT",
    };
    Some(class.to_owned())
}
