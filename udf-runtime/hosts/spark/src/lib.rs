//! Makes a udf library a Spark function catalog.
//!
//! This crate is the native half. The Java half is in `java/`, and `udf build` puts both in one jar.

mod aggregate;
mod bindings;
mod catalog;
#[cfg(test)]
mod fuzz;
mod layout;
mod natives;
#[cfg(feature = "package")]
#[doc(hidden)]
pub mod package;
mod plan;
mod scalar;
mod types;
mod wire;

/// What [`export!`] and the `udf` command use. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::natives::on_load;

    macro_rules! sources {
        ($($class:ident)*) => {
            &[$((stringify!($class), include_str!(concat!("../java/", stringify!($class), ".java")))),*]
        };
    }

    /// Each Java class's name and source.
    pub const JAVA_SOURCES: &[(&str, &str)] =
        sources!(Aggregate Call Catalog Codec Json Log NanoTimestamps Native Planner Reader Scalar Site Writer);
}

/// Makes this library the Spark catalog class `udf.<name>.Catalog`, where `name` is the crate's.
///
/// ```
/// udf_spark::export!(mine);
/// ```
#[macro_export]
macro_rules! export {
    ($name:ident) => {
        const _: () = {
            #[cfg(panic = "abort")]
            ::core::compile_error!(
                "a library for Spark cannot have `panic = \"abort\"`, since a panic would end the JVM"
            );

            // `udf build` looks for this. The version changes with anything that the two halves agree on.
            #[unsafe(export_name = ::core::concat!("udf_spark_v1_", ::core::stringify!($name)))]
            extern "C" fn marker() {}

            #[unsafe(export_name = "JNI_OnLoad")]
            unsafe extern "system" fn on_load(vm: *mut ::core::ffi::c_void, _: *mut ::core::ffi::c_void) -> i32 {
                // SAFETY: only a JVM calls this, and it passes itself.
                unsafe { $crate::__private::on_load(vm, ::core::stringify!($name)) }
            }
        };
    };
}
