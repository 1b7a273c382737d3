//! The Java sources of one library's catalog.

use std::fmt::Write;

use crate::__private::JAVA_SOURCES;

/// Every library gets its own package in place of this one, so that any number share a JVM.
const PLACEHOLDER: &str = "package udf.library;";

const KEYWORDS: &str = "abstract assert boolean break byte case catch char class const continue default do double else \
    enum extends false final finally float for goto if implements import instanceof int interface long native new null \
    package private protected public return short static strictfp super switch synchronized this throw throws \
    transient true try void volatile while";

const ROW: &str = "org.apache.spark.sql.catalyst.InternalRow";

/// The classes of Spark's values: the commonest, then others that `Writer` puts, then those that need a `Codec`.
const CLASSES: [&str; 13] = [
    "int",
    "long",
    "double",
    "org.apache.spark.unsafe.types.UTF8String",
    "boolean",
    "byte",
    "short",
    "float",
    "byte[]",
    "org.apache.spark.sql.types.Decimal",
    ROW,
    "org.apache.spark.sql.catalyst.util.ArrayData",
    "org.apache.spark.sql.catalyst.util.MapData",
];
const COMMON: usize = 4;
const PLAIN: usize = 9;

pub fn package(library: &str) -> String {
    let is_keyword = KEYWORDS.split(' ').any(|keyword| keyword == library);
    format!("udf.{library}{}", if is_keyword { "_" } else { "" })
}

/// Each file's name and text.
pub fn sources(package: &str) -> Vec<(String, String)> {
    let (declaration, compiled) = (format!("package {package};"), compiled_scalar());
    let all = JAVA_SOURCES.iter().copied().chain([("CompiledScalar", compiled.as_str())]);
    all.map(|(class, text)| (format!("{class}.java"), text.replacen(PLACEHOLDER, &declaration, 1))).collect()
}

/// Spark keeps a call inside its generated code only if there is an `invoke` of exactly the arguments' classes.
/// Any other call goes through `produceResult`, which Spark looks for in this very class.
fn compiled_scalar() -> String {
    let mut text = format!(
        "{PLACEHOLDER}\n\npublic final class CompiledScalar extends Scalar {{\n  \
         private static final long serialVersionUID = 1;\n  \
         CompiledScalar(Planned planned) {{ super(planned); }}\n  \
         public Object produceResult({ROW} row) {{ return super.produceResult(row); }}\n"
    );
    for (count, choices) in [(0, 1), (1, CLASSES.len()), (2, CLASSES.len()), (3, COMMON), (4, COMMON)] {
        for combination in 0..choices.pow(count) {
            let (mut parameters, mut body) = (Vec::new(), String::new());
            for position in 0..count {
                let class = combination / choices.pow(position) % choices;
                parameters.push(format!("{} a{position}", CLASSES[class]));
                let codec = if class < PLAIN { String::new() } else { format!("{position}, ") };
                let _ = write!(body, "site.put({codec}a{position}); ");
            }
            let parameters = parameters.join(", ");
            let _ = writeln!(
                text,
                "  public Object invoke({parameters}) {{ Site site = site().start(); {body}return site.evaluate(); }}"
            );
        }
    }
    text + "}\n"
}
