//! Packages a library for Spark: a jar of its Java classes, with the native library inside.

mod compiled_scalar;
mod jars;

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use udf_jvm::package::{Javac, Source, write_jar};
use udf_jvm::{java_package, java_sources};
use udf_package::{Built, WheelPart};

/// Each group needs those before it, and a more recent Spark. The first uses only Spark's catalog interface.
const GROUPS: [&[Source<'_>]; 3] = [
    java_sources!("java": Call Catalog CatalogAggregate CatalogCall CatalogScalar Codec Internals Json NanoTimestamps Variants
        Overloads Planner Site),
    java_sources!("java/catalyst": AggregateCall Builder CallExpression CatalystInternals Constants Corrections OrderedCall
        EmptyResults Extensions FixedAggregate Generated ImplicitLateral Names ScalarCall Seqs StateStep TableCall),
    java_sources!("java/catalyst": BuildingFunctions),
];

const EXTENSIONS: &str = "META-INF/services/org.apache.spark.sql.SparkSessionExtensionsProvider";

/// The class that the setting `spark.sql.catalog.<name>` names.
fn catalog_class(name: &str) -> String {
    format!("{}.Catalog", java_package(name))
}

pub fn wheel_part(built: &Built) -> WheelPart {
    let jar = Some(built.out.join(format!("{}.jar", built.name))).filter(|jar| jar.exists());
    WheelPart {
        python: &[("_spark.py", include_str!("../../python/_spark.py"))],
        files: vec![("Spark", jar.ok_or_else(|| "`udf build` wrote no jar, and says why when it runs".to_owned()))],
        facts: vec![("spark_catalog", catalog_class(&built.name))],
    }
}

pub fn write(built: &Built) -> Result<Vec<String>> {
    let name = &built.name;
    let path = built.out.join(format!("{name}.jar"));
    if !built.exports(&format!("udf_spark_v2_{name}")) {
        return leave_out(&path, &format!("the library has no `udf_spark::export!({name});` of this release"));
    }
    let (javac, jars) = match Javac::find().and_then(|javac| Ok((javac, jars::find()?))) {
        Ok(tools) => tools,
        Err(missing) => return leave_out(&path, &missing),
    };
    let (compiled_scalar, mut groups, mut left_out) = (compiled_scalar::source(), GROUPS.len(), String::new());
    let mut files = loop {
        let sources = [&GROUPS[..groups].concat()[..], &[("CompiledScalar", &compiled_scalar)]].concat();
        match javac.compile(name, &sources, &jars)? {
            Ok(classes) => break classes,
            Err(errors) => left_out = format!("`javac` failed against {}", jars.display()) + &advice(groups, &errors),
        }
        groups -= 1;
        if groups == 0 {
            return leave_out(&path, &left_out);
        }
    };
    if groups > 1 {
        files.push((EXTENSIONS.into(), format!("{}.Extensions\n", java_package(name)).into_bytes()));
    }
    write_jar(built, &path, files)?;

    let shown = path.to_string_lossy();
    let (jar, class) = (shlex::try_quote(&shown)?, catalog_class(name));
    let mut lines = vec![format!("Spark: pyspark --jars {jar} --conf spark.sql.catalog.{name}={class}")];
    lines.extend((groups < GROUPS.len()).then(|| format!("  {left_out}")));
    Ok(lines)
}

/// What follows when the first `groups` groups do not compile.
fn advice(groups: usize, errors: &str) -> String {
    let outcome = match groups {
        1 => "; it takes JDK 17 and Spark 4",
        2 => " for expressions, so the jar has only the plain catalog; Spark 4.3 takes all of it",
        _ => " for expressions in the catalog, so only `namespace_name` has them; Spark 4.3 takes all of it",
    };
    format!("{outcome}:\n  {errors}")
}

/// A jar from an earlier build would hold an older library.
fn leave_out(path: &Path, why: &str) -> Result<Vec<String>> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(error).with_context(|| format!("cannot remove the outdated {}", path.display()))
        }
        _ => Ok(vec![format!("Spark: left out, since {why}")]),
    }
}
