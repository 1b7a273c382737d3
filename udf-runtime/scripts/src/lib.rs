//! Python, Ruby and Groovy functions in a [`Registry`](udf_runtime::Registry), written to Apache Pig's conventions.
//!
//! A script runs in worker processes, with the rights of the user. Its functions are ordinary entries, so every host
//! can call them.
//!
//! ```
//! use std::sync::Arc;
//! use udf_runtime::arrow::array::StringArray;
//! use udf_runtime::{Registry, Value};
//! use udf_scripts::{RegisterScript, Script};
//!
//! let mut registry = Registry::new();
//! registry.register_script(Script::inline("text.py", "def shout(s: str) -> str: return s.upper()"))?;
//! let result = registry.call("text.shout", &[Arc::new(StringArray::from(vec!["hi"]))])?;
//! assert_eq!(Value::from_array(&result)?, [Value::from("HI")]);
//! # Ok::<(), udf_runtime::Error>(())
//! ```

#[cfg(not(unix))]
compile_error!("script workers need a Unix system");

mod choice;
mod declaration;
mod engine;
mod java;
mod kernels;
mod memory;
mod named;
mod results;
mod retyped;
mod schema;
mod script;
mod wire;
mod worker;

pub use engine::Engine;
pub use script::{RegisterScript, Registered, Script};

/// Puts a script in this library, so that [`Registry::linked`](udf_runtime::Registry::linked) has its functions in
/// every host. The path is relative to the source file, as for `include_str!`.
///
/// The namespace is the crate's name and the engine follows from the extension, unless they are given:
/// `embed!("text.py", namespace = "text", using = "jython")`. The machine that loads the library needs the interpreter.
#[macro_export]
macro_rules! embed {
    ($path:literal $(, $option:ident = $value:expr)* $(,)?) => {
        const _: () = {
            use $crate::__private::runtime;

            #[runtime::linkme::distributed_slice(runtime::EXTENSIONS)]
            #[linkme(crate = runtime::linkme)]
            static SCRIPT: runtime::Extension = |registry| {
                $crate::__private::Embedded::new($path, ::core::include_bytes!($path), ::core::module_path!())
                    $(.$option($value))*
                    .register(registry)
            };
        };
    };
}

/// What [`embed!`] calls. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use udf_runtime::__private as runtime;

    pub use crate::script::Embedded;
}
