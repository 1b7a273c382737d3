//! Makes a udf library a set of Apache Pig functions.
//!
//! This crate is the native half. The Java half is in `java/`, and `udf build` puts both in one jar.

#[cfg(feature = "package")]
#[doc(hidden)]
pub mod package;
mod request;
mod resolve;
mod table;
mod types;
mod words;

/// What [`export!`] uses. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use udf_jvm::{HOSTS, Host, linkme};
    pub use udf_runtime::require_unwinding;

    pub const fn host(library: &'static str) -> Host {
        Host { name: "pig", library, describe: crate::request::describe, plan: crate::request::to_run }
    }
}

/// Makes each function of this library the Pig function `<name>_<function>`, where `name` is the crate's.
///
/// ```
/// udf_pig::export!(mine);
/// ```
#[macro_export]
macro_rules! export {
    ($name:ident) => {
        const _: () = {
            $crate::__private::require_unwinding!("the JVM");

            // `udf build` looks for this. The version changes with anything that the two halves agree on.
            #[unsafe(export_name = ::core::concat!("udf_pig_v1_", ::core::stringify!($name)))]
            extern "C" fn marker() {}

            #[$crate::__private::linkme::distributed_slice($crate::__private::HOSTS)]
            #[linkme(crate = $crate::__private::linkme)]
            static HOST: $crate::__private::Host = $crate::__private::host(::core::stringify!($name));
        };
    };
}
