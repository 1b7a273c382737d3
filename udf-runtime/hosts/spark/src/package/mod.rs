//! Packages a library for Spark: a jar of its Java classes, with the native library inside.

mod compiled_scalar;
mod jars;

use anyhow::Result;
use udf_jvm::package::{Javac, Source, jar, native_entry, without};
use udf_jvm::{java_package, java_sources};
use udf_package::{Built, Dist, Library, WheelFile, WheelPart};
use udf_runtime::{Function, FunctionKind, Overload, Type};

/// These use only Spark's catalog interface.
const CATALOG: &[Source<'_>] = java_sources!("java": Call Catalog CatalogAggregate CatalogCall CatalogScalar Codec
    Internals Json NanoTimestamps Overloads Planner Site Variants);
const EXPRESSIONS: &[Source<'_>] = java_sources!("java/catalyst": AggregateCall Builder CallExpression CatalystInternals
    Constants Corrections EmptyResults Extensions FixedAggregate Generated ImplicitLateral Names OrderedCall ScalarCall
    Seqs StateStep TableCall);
/// Spark takes an expression from a catalog from 4.3 on.
const EXPRESSIONS_IN_CATALOG: &[Source<'_>] = java_sources!("java/catalyst": BuildingFunctions);

/// What Spark's methods take in Scala 2.13, and what they take in 2.12.
const IN_SCALA_2_12: [(&str, &str); 3] = [
    ("scala.collection.immutable.Seq", "scala.collection.Seq"),
    ("scala.collection.immutable.IndexedSeq", "scala.collection.IndexedSeq"),
    ("IterableOnce", "TraversableOnce"),
];

const EXTENSIONS: &str = "META-INF/services/org.apache.spark.sql.SparkSessionExtensionsProvider";

/// The class that the setting `spark.sql.catalog.<name>` names.
fn catalog_class(name: &str) -> String {
    format!("{}.Catalog", java_package(name))
}

fn jar_name(built: &Built) -> String {
    format!("{}.jar", built.name)
}

/// The jar lacks the wheel's own library, which `_spark.py` puts back.
pub fn wheel_part(built: &Built, library: &Library, dist: &Dist) -> Result<WheelPart> {
    let entry = native_entry(built, library.platform);
    let file = match dist.added(jar_name(built)) {
        Some(jar) => Ok(WheelFile::Own(format!("{}.jar.part", built.name), without(jar, &entry)?)),
        None => Err("`udf build` wrote no jar, and says why when it runs".to_owned()),
    };
    Ok(WheelPart {
        python: &[
            ("_spark.py", include_str!("../../python/_spark.py")),
            ("_spark_columns.py", include_str!("../../python/_spark_columns.py")),
        ],
        host: "Spark",
        file,
        facts: vec![("spark_catalog", catalog_class(&built.name)), ("spark_native_entry", entry)],
    })
}

/// The result's type in SQL, if the function gains from running in an Arrow UDF and would give the jar's answer there.
pub fn batch_type(function: &Function) -> Option<String> {
    let is_foreign =
        |ty: &Type| matches!(ty, Type::UTinyInt | Type::USmallInt | Type::UInt | Type::ULong | Type::Interval);
    let result = |overload: &Overload| {
        let (ty, signature) = (overload.output()?.to_field().ty, overload.signature());
        let is_changed = |ty: &Type| {
            is_foreign(ty)
                || matches!(
                    ty,
                    Type::Json | Type::Time(_) | Type::DateTime(_) | Type::Duration(_) | Type::BigDecimal(None)
                )
                || matches!(ty, Type::Tuple(schema) if schema.fields().iter().any(|field| field.name.is_none()))
        };
        let takes_foreign = signature.fixed().iter().chain(signature.rest()).any(|ty| ty.has(&is_foreign));
        crate::types::sql_name(&ty).filter(|_| !takes_foreign && !ty.has(&is_changed))
    };
    // A script's implementation is `engine:name`.
    let is_script = |overload: &Overload| overload.spec().implementation().split(':').count() == 2;
    let waits = |overload: &Overload| overload.properties().batch.or(overload.properties().concurrency).is_some();
    let gains = function.overloads().iter().any(|overload| is_script(overload) || waits(overload));
    let mut results = function.overloads().iter().map(result);
    let first = results.next()??;
    (gains && function.kind() == FunctionKind::Scalar && results.all(|other| other.as_ref() == Some(&first)))
        .then_some(first)
}

pub fn write(built: &Built, dist: &mut Dist) -> Result<Vec<String>> {
    let name = &built.name;
    let leave_out = |why: &str| Ok(vec![format!("Spark: left out, since {why}")]);
    dist.outdate(jar_name(built));
    if !built.exports(&format!("udf_spark_v2_{name}")) {
        return leave_out(&format!("the library has no `udf_spark::export!({name});` of this release"));
    }
    let (javac, spark) = match Javac::find().and_then(|javac| Ok((javac, jars::find()?))) {
        Ok(tools) => tools,
        Err(missing) => return leave_out(&missing),
    };
    let compiled_scalar = compiled_scalar::source();
    let catalog = [CATALOG, &[("CompiledScalar", &compiled_scalar)]].concat();
    let release: &[Source<'_>] = if spark.version < (4, 0) {
        java_sources!("java/spark3": Release)
    } else {
        java_sources!("java/spark4": Release)
    };
    let in_catalog = if spark.version < (4, 3) { &[] } else { EXPRESSIONS_IN_CATALOG };
    let compile = |sources: &[Source<'_>]| {
        let renames = if spark.is_scala_2_12 { &IN_SCALA_2_12[..] } else { &[] };
        let text = |text: &str| renames.iter().fold(text.to_owned(), |text, (new, old)| text.replace(new, old));
        javac.compile(
            name,
            sources.iter().map(|(class, source)| (*class, text(source))),
            std::slice::from_ref(&spark.jars),
        )
    };
    let failed = format!("`javac` failed against {}", spark.jars.display());
    let (files, note) = match compile(&[&catalog, EXPRESSIONS, release, in_catalog].concat())? {
        Ok(mut files) => {
            files.push((EXTENSIONS.into(), format!("{}.Extensions\n", java_package(name)).into_bytes()));
            let note =
                format!("In this Spark, call {name}_f and not {name}.f, which has only Spark's catalog interface");
            (files, in_catalog.is_empty().then_some(note))
        }
        Err(errors) => match compile(&catalog)? {
            Ok(files) => {
                (files, Some(format!("{failed} for expressions, so the jar has only the plain catalog:\n  {errors}")))
            }
            Err(errors) => return leave_out(&format!("{failed}; it takes JDK 17 and Spark 3.5 or later:\n  {errors}")),
        },
    };
    let path = dist.add(jar_name(built), jar(built, files)?);

    let shown = path.to_string_lossy();
    let (jar, class, (major, minor)) = (shlex::try_quote(&shown)?, catalog_class(name), spark.version);
    let mut lines = vec![format!("Spark: pyspark --jars {jar} --conf spark.sql.catalog.{name}={class}")];
    if major < 4 {
        // Its PySpark does not look in a jar's list of services.
        lines[0] += &format!(" --conf spark.sql.extensions={}.Extensions", java_package(name));
    }
    let platforms: Vec<String> = built.libraries.iter().map(|library| library.platform.to_string()).collect();
    lines.push(format!("  It is for Spark {major}.{minor}, on {}", platforms.join(" and ")));
    lines.extend(note.map(|note| format!("  {note}")));
    Ok(lines)
}
