//! Finds Spark's jars.

use std::path::{Path, PathBuf};
use std::{env, fs};

use udf_jvm::package::printed;

/// The Spark that a jar is compiled against.
pub struct Spark {
    pub jars: PathBuf,
    pub version: (u32, u32),
    pub is_scala_2_12: bool,
}

/// The one that is installed, or else how to get it.
pub fn find() -> Result<Spark, String> {
    match env::var_os("SPARK_HOME").filter(|home| !home.is_empty()) {
        Some(home) => jars_in(home.as_ref())
            .ok_or_else(|| format!("SPARK_HOME is {}, which has no Spark jars in `jars`", home.display())),
        None => installed_jars()
            .ok_or_else(|| "Spark's jars were not found; `pip install pyspark`, or set SPARK_HOME".into()),
    }
}

/// Those of the `pyspark` that Python would import, or else of the `spark-submit` on the path.
fn installed_jars() -> Option<Spark> {
    // The first entry of the path is the current folder, which is no place to look.
    const LOCATE: &str =
        "import sys; del sys.path[0]; import importlib.util as u; print(u.find_spec('pyspark').origin)";
    let pythons = env::var_os("PYSPARK_PYTHON").map(PathBuf::from).into_iter().chain(["python3".into()]);
    let packages = pythons.filter_map(|python| Some(Path::new(&printed(&python, &["-c", LOCATE])?).parent()?.into()));
    let path = env::var_os("PATH").unwrap_or_default();
    let homes = env::split_paths(&path)
        .filter_map(|folder| Some(fs::canonicalize(folder.join("spark-submit")).ok()?.parent()?.parent()?.to_owned()));
    packages.chain(homes).find_map(|home: PathBuf| jars_in(&home))
}

/// By a name such as `spark-catalyst_2.12-3.5.10.jar`.
fn jars_in(home: &Path) -> Option<Spark> {
    let jars = home.join("jars");
    fs::read_dir(&jars).ok()?.flatten().find_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let (scala, version) = name.strip_prefix("spark-catalyst_")?.split_once('-')?;
        let mut numbers = version.split('.').map(|number| number.parse().ok());
        Some(Spark {
            jars: jars.clone(),
            version: numbers.next()?.zip(numbers.next()?)?,
            is_scala_2_12: scala == "2.12",
        })
    })
}
