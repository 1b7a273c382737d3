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
            ("_types.py", include_str!("../python/_types.py")),
        ],
        host: "Polars",
        file: built.if_exported("_polars_plugin_udf", "udf_polars::export!()", WheelFile::Library),
        facts: Vec::new(),
    }
}
