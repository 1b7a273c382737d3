//! Writes the Java class `CompiledScalar`.

use std::fmt::Write;

const ROW: &str = "org.apache.spark.sql.catalyst.InternalRow";

/// The classes of Spark's values: the commonest, then others that `Site` puts, then those that need a `Codec`.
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

/// Spark keeps a call inside its generated code only if there is an `invoke` of exactly the arguments' classes.
/// Any other call goes through `produceResult`, which Spark looks for in this very class.
pub fn source() -> String {
    let mut text = format!(
        "package udf.library;\n\npublic final class CompiledScalar extends CatalogScalar {{\n  \
         private static final long serialVersionUID = 1;\n  \
         CompiledScalar(Call call) {{ super(call); }}\n  \
         public Object produceResult({ROW} row) {{ return super.produceResult(row); }}\n"
    );
    for (count, choices) in [(0, 1), (1, CLASSES.len()), (2, CLASSES.len()), (3, COMMON), (4, COMMON)] {
        for combination in 0..choices.pow(count) {
            let (mut parameters, mut body) = (Vec::new(), String::new());
            for position in 0..count {
                let class = combination / choices.pow(position) % choices;
                parameters.push(format!("{} a{position}", CLASSES[class]));
                let put = if class < PLAIN { "put(".into() } else { format!("putObject({position}, ") };
                let _ = write!(body, "site.{put}a{position}); ");
            }
            let parameters = parameters.join(", ");
            let _ = writeln!(
                text,
                "  public Object invoke({parameters}) {{ Site site = call.site().start(); {body}return site.evaluate(); }}"
            );
        }
    }
    text + "}\n"
}
