//! DuckDB's v2 interface, which has every feature and is tied to one release.
//!
//! Each function takes `ANY...` and returns `ANY`, so that DuckDB casts nothing and our resolver decides at bind.

mod aggregate;
mod api;
mod context;
mod interrupt;
mod scalar;
mod serial;
mod table;
mod vector;

use std::collections::HashSet;
use std::ffi::c_void;
use std::ptr::null_mut;

use DUCKDB_V2_FUNCTION_PARAMETER_KIND::*;
use DUCKDB_V2_FUNCTION_PROPERTY_KEY::*;
use DUCKDB_V2_FUNCTION_PROPERTY_VALUE::*;
use udf_runtime::{Function, FunctionKind};

use self::api::*;
use self::context::Context;
use crate::Result;
use crate::catalog::{Catalog, SETTING_HELP, SETTING_PREFIX, install};
use crate::sql_type::{Plain, SqlType};

/// The release of DuckDB that the bindings are for.
pub const RELEASE: &str = "v2.0.1";

/// The v2 entry point.
///
/// # Safety
/// `input` must be what DuckDB passed to it.
pub unsafe fn load(library: &str, input: *mut c_void) {
    // SAFETY: the input is live while the entry point runs. Where DuckDB withholds its interface, it has recorded why.
    unsafe {
        let input = &*input.cast::<duckdb_v2_extension_input>();
        if duckdb_rs_extension_api_v2_init(input, RELEASE) == Ok(true) {
            callback(input.err, || {
                install(library, &Loader { extension: input.extension, context: Context::new(input.context)? })
            });
        }
    }
}

/// Lives only while the entry point runs.
struct Loader {
    extension: duckdb_v2_extension_handle,
    context: Context,
}

impl Loader {
    /// Makes a live signature take anything, and lists the real overloads in the help.
    unsafe fn describe(
        &self,
        function: &Function,
        signature: duckdb_v2_function_signature_handle,
        docs: duckdb_v2_function_docs_handle,
    ) -> Result<()> {
        let overloads = function.overloads().iter().map(|overload| format!("({})", overload.signature()));
        let help = format!("{}\n\nTakes {}", function.help(), overloads.collect::<Vec<_>>().join(" or "));
        let any = self.context.any()?;
        // SAFETY: both handles belong to a function that is being built.
        unsafe {
            for (name, kind) in [
                ("arguments", DUCKDB_V2_FUNCTION_PARAMETER_KIND_POSITIONAL_VARIADIC),
                ("named", DUCKDB_V2_FUNCTION_PARAMETER_KIND_NAMED_VARIADIC),
            ] {
                call!(duckdb_v2_function_signature_add_parameter(signature, &text(name), any.0, null_mut(), kind))?;
            }
            call!(duckdb_v2_function_docs_set_description(docs, &text(help.trim_start())))
        }
    }
}

/// The runtime deals with nulls itself, and compares text by its bytes.
fn properties(function: &Function) -> [(DUCKDB_V2_FUNCTION_PROPERTY_KEY, DUCKDB_V2_FUNCTION_PROPERTY_VALUE); 3] {
    let stability = if function.is_volatile() {
        DUCKDB_V2_FUNCTION_PROPERTY_STABILITY_VOLATILE
    } else {
        DUCKDB_V2_FUNCTION_PROPERTY_STABILITY_CONSISTENT
    };
    [
        (DUCKDB_V2_FUNCTION_PROPERTY_NULL_HANDLING, DUCKDB_V2_FUNCTION_PROPERTY_NULL_HANDLING_SPECIAL),
        (DUCKDB_V2_FUNCTION_PROPERTY_COLLATION_HANDLING, DUCKDB_V2_FUNCTION_PROPERTY_COLLATION_HANDLING_IGNORE),
        (DUCKDB_V2_FUNCTION_PROPERTY_STABILITY, stability),
    ]
}

impl Catalog for Loader {
    fn taken(&self) -> Result<HashSet<String>> {
        let mut taken = HashSet::new();
        // SAFETY: the context is live, and each name is read while its option is.
        unsafe {
            let config = get!(duckdb_v2_context_get_config(self.context.handle))?;
            for position in 0..get!(duckdb_v2_config_get_option_count(config))? {
                let option = own!(duckdb_v2_config_get_option_by_index(config, position))?;
                let name = string(get!(duckdb_v2_option_get_name(option.0))?);
                if name.starts_with(SETTING_PREFIX) {
                    taken.extend(self.context.setting(&name)?.split(' ').map(str::to_owned));
                }
            }
        }
        Ok(taken)
    }

    fn register(&self, function: &Function, name: &str) -> Result<Option<String>> {
        match function.kind() {
            FunctionKind::Scalar => scalar::register(self, function, name)?,
            FunctionKind::Aggregate => aggregate::register(self, function, name)?,
            FunctionKind::Table => {
                scalar::register(self, function, name)?;
                table::register(self, function, name)?;
            }
        }
        Ok(None)
    }

    fn register_table(&self, function: &Function, name: &str) -> Result<()> {
        table::register(self, function, name)
    }

    fn add_setting(&self, name: &str, value: &str) -> Result<()> {
        let varchar = self.context.logical_type(&SqlType::plain(Plain::Varchar, || None))?;
        // SAFETY: the handles are live.
        unsafe {
            let option = own!(duckdb_v2_custom_option_create(self.context.factory))?;
            let value = own!(duckdb_v2_value_create_varchar(self.context.factory, &text(value)))?;
            call!(duckdb_v2_custom_option_set_name(option.0, &text(name)))?;
            call!(duckdb_v2_custom_option_set_type(option.0, varchar.0))?;
            call!(duckdb_v2_custom_option_set_default_value(option.0, value.0))?;
            call!(duckdb_v2_custom_option_set_description(option.0, &text(SETTING_HELP)))?;
            call!(duckdb_v2_extension_register_custom_option(self.extension, option.0))
        }
    }

    fn warn(&self, message: &str) {
        let level = DUCKDB_V2_LOG_LEVEL::DUCKDB_V2_LOG_LEVEL_WARNING;
        // SAFETY: the context is live. The listing has the same news, should the log refuse it.
        unsafe { duckdb_v2_context_log(self.context.handle, level, &text(""), &text(message), null_mut()) };
    }
}
