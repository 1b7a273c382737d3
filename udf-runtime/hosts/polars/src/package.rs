//! Polars loads the shared library from the wheel, whose functions make its expressions.

use udf_package::{Built, WheelFile, WheelPart};

pub fn wheel_part(built: &Built) -> WheelPart {
    WheelPart {
        python: &[
            ("_constants.py", include_str!("../python/_constants.py")),
            ("_groups.py", include_str!("../python/_groups.py")),
            ("_polars.py", include_str!("../python/_polars.py")),
            ("_proxy.py", include_str!("../python/_proxy.py")),
            ("_rows.py", include_str!("../python/_rows.py")),
        ],
        host: "Polars",
        file: built.if_exported("_polars_plugin_udf", "udf_polars::export!()", WheelFile::Library),
        facts: Vec::new(),
    }
}

/// The same line exports the entry of `eager`.
pub fn eager_part(built: &Built) -> WheelPart {
    WheelPart {
        python: &[
            ("_eager.py", include_str!("../python/_eager.py")),
            ("_native.py", include_str!("../python/_native.py")),
            ("_numpy.py", include_str!("../python/_numpy.py")),
            ("_pandas.py", include_str!("../python/_pandas.py")),
        ],
        host: "eager calls",
        file: built.if_exported("udf_eager", "udf_polars::export!()", WheelFile::Library),
        facts: Vec::new(),
    }
}
