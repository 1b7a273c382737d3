//! One version of a library, as its registry file tells it. It can resolve calls, but not run them.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use udf_runtime::{Call, FunctionKind, Overload, Registry};

use crate::functions::load_library;
use crate::list::json::{FORMAT_VERSION, render};

pub struct Release {
    /// Derived functions and shortened overloads are in it as any others.
    pub registry: Registry,
    /// Only the file that `udf build` writes has it.
    pub version: Option<String>,
    functions: Vec<ListedFunction>,
}

#[derive(Deserialize)]
struct File {
    version: Option<String>,
    functions: Vec<ListedFunction>,
}

#[derive(Deserialize)]
struct ListedFunction {
    namespace: String,
    name: String,
    kind: String,
    #[serde(default)]
    derived: bool,
    overloads: Vec<Listed>,
}

/// An overload.
#[derive(Deserialize)]
pub struct Listed {
    pub signature: String,
    pub parameters: Vec<Parameter>,
    pub spec: Spec,
    pub output: Option<String>,
    pub partial: Option<String>,
    pub volatile: bool,
    exact: bool,
    #[serde(default)]
    pub shortened: bool,
    #[serde(default)]
    pub ordered: bool,
    #[serde(default)]
    pub storable: bool,
    #[serde(default)]
    pub secret: bool,
    #[serde(default)]
    pub innocuous: bool,
    pub deprecated: Option<String>,
}

#[derive(Deserialize)]
pub struct Parameter {
    pub name: Option<String>,
    pub strict: bool,
    pub constant: bool,
    pub default: Option<Literal>,
}

#[derive(Deserialize)]
pub struct Spec {
    pub arguments: Vec<Literal>,
}

#[derive(Deserialize, PartialEq)]
pub struct Literal {
    pub literal: String,
}

impl Release {
    pub fn open(path: &Path) -> Result<Self> {
        let read = || Self::parse(&if is_library(path)? { render(&load_library(path)?, None) } else { text_of(path)? });
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn parse(text: &str) -> Result<Self> {
        let file: serde_json::Value = serde_json::from_str(text).context("it is not a registry file")?;
        let format = file["format_version"].as_u64().context("it is not a registry file: it has no format_version")?;
        ensure!(
            format == u64::from(FORMAT_VERSION),
            "it is in format {format}, and this command reads format {FORMAT_VERSION}"
        );
        let File { version, functions } = serde_json::from_value(file).context("it is not a whole registry file")?;
        let mut registry = Registry::new();
        for function in &functions {
            let kinds = [FunctionKind::Scalar, FunctionKind::Aggregate, FunctionKind::Table];
            let Some(kind) = kinds.into_iter().find(|kind| kind.to_string() == function.kind) else {
                bail!("{} is of the unknown kind `{}`", function.name, function.kind);
            };
            for listed in &function.overloads {
                let overload = Overload::new(kind, listed.signature.parse()?, |_| Err("it is only listed".into()));
                registry.add(&function.namespace, &function.name, overload.with_exact(listed.exact))?;
            }
        }
        Ok(Self { registry, version, functions })
    }

    fn listing(&self, function: &udf_runtime::Function) -> &ListedFunction {
        let is_it = |listed: &&ListedFunction| {
            let is_alike = |a: &str, b: &str| a.to_lowercase() == b.to_lowercase();
            is_alike(&listed.namespace, function.namespace()) && is_alike(&listed.name, function.name())
        };
        self.functions.iter().find(is_it).expect("the registry was made from the listing")
    }

    pub fn is_derived(&self, function: &udf_runtime::Function) -> bool {
        self.listing(function).derived
    }

    /// In the order of the function's own.
    pub fn overloads(&self, function: &udf_runtime::Function) -> &[Listed] {
        &self.listing(function).overloads
    }

    pub fn reached(&self, call: &Call) -> &Listed {
        let position = call.function().overloads().iter().position(|overload| std::ptr::eq(overload, call.overload()));
        &self.overloads(call.function())[position.expect("a call's overload is its function's")]
    }
}

fn is_library(path: &Path) -> Result<bool> {
    let is_shared = |part: &str| ["so", "dylib", "dll"].contains(&part);
    Ok(path.metadata()?.is_dir()
        || path.file_name().is_some_and(|name| name.to_string_lossy().split('.').skip(1).any(is_shared)))
}

/// A shell on Windows writes `udf list > registry.json` as UTF-16.
fn text_of(path: &Path) -> Result<String> {
    let (file, mut text) = (std::fs::File::open(path)?, String::new());
    let mut decoded = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(file);
    decoded.read_to_string(&mut text).context("it is neither a registry file nor a shared library")?;
    Ok(text)
}
