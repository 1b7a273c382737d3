//! Packages a library as the Spark catalog: a jar of its Java classes, with the native library inside.

mod java;
mod tools;

use std::env::consts::{ARCH, OS};
use std::fs;
use std::io::{Cursor, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use udf_package::{Built, staged};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// The class that the setting `spark.sql.catalog.<name>` names.
pub fn catalog_class(name: &str) -> String {
    format!("{}.Catalog", java::package(name))
}

pub fn write(built: &Built) -> Result<Vec<String>> {
    let name = &built.name;
    let path = built.out.join(format!("{name}.jar"));
    if !built.exports(&format!("udf_spark_v1_{name}")) {
        return leave_out(&path, &format!("the library has no `udf_spark::export!({name});` of this release"));
    }
    let compiler = match tools::Compiler::find() {
        Ok(compiler) => compiler,
        Err(missing) => return leave_out(&path, &missing),
    };
    let package = java::package(name);
    let classes = match compiler.compile(&package, java::sources(&package))? {
        Ok(classes) => classes,
        Err(complaint) => return leave_out(&path, &complaint),
    };

    let folder = package.replace('.', "/");
    let native = [
        ("native/platform".to_owned(), format!("{OS}-{ARCH}").into_bytes()),
        ("native/library".to_owned(), fs::read(&built.library)?),
    ];
    let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
    jar.start_file("META-INF/MANIFEST.MF", SimpleFileOptions::default())?;
    write!(jar, "Manifest-Version: 1.0\r\nImplementation-Version: {}\r\n", built.version)?;
    for (file, contents) in classes.into_iter().chain(native) {
        jar.start_file(format!("{folder}/{file}"), SimpleFileOptions::default())?;
        jar.write_all(&contents)?;
    }
    staged::write(&path, jar.finish()?.get_ref())?;

    let shown = path.to_string_lossy();
    let (jar, class) = (shlex::try_quote(&shown)?, catalog_class(name));
    Ok(vec![format!("Spark: pyspark --jars {jar} --conf spark.sql.catalog.{name}={class}")])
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
