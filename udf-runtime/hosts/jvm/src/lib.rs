//! What hosts on the JVM share. It may change in any release.
//!
//! A host plans a call and says how its values are laid out. This crate runs the call for the classes in `java/`.

#![doc(hidden)]

mod aggregate;
mod call;
#[cfg(test)]
mod fuzz;
mod natives;
#[cfg(feature = "package")]
pub mod package;
mod scalar;
mod table;
mod words;

pub use call::Plan;
pub use linkme;
use udf_runtime::Result;

/// An engine on the JVM. Its requests and replies are text that only its own two halves read.
#[derive(Debug)]
pub struct Host {
    /// What its Java half calls it.
    pub name: &'static str,
    /// The library's name, from which that of its Java package comes.
    pub library: &'static str,
    /// Answers a question of analysis.
    pub describe: fn(&str) -> Result<String>,
    /// Plans a call that a thread is about to run.
    pub plan: fn(&str) -> Result<Plan>,
}

/// The hosts that this library exports. They share its one `JNI_OnLoad`.
#[linkme::distributed_slice]
pub static HOSTS: [Host];

const KEYWORDS: &str = "abstract assert boolean break byte case catch char class const continue default do double else \
    enum extends false final finally float for goto if implements import instanceof int interface long native new null \
    package private protected public return short static strictfp super switch synchronized this throw throws \
    transient true try void volatile while";

/// Each library has a Java package of its own, so that any number share a JVM.
pub fn java_package(library: &str) -> String {
    let is_keyword = KEYWORDS.split(' ').any(|keyword| keyword == library);
    format!("udf.{library}{}", if is_keyword { "_" } else { "" })
}
