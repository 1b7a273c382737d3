//! Finds `javac` and Spark's jars, and runs the one against the others.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::Result;

/// Files by name.
type Files<T> = Vec<(String, T)>;

pub struct Compiler {
    javac: PathBuf,
    jars: PathBuf,
}

impl Compiler {
    /// Or else what is missing, and how to get it.
    pub fn find() -> Result<Self, String> {
        let at_home = env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin/javac"));
        let javac = at_home.into_iter().chain(["javac".into()]).find(|javac| printed(javac, &["-version"]).is_some());
        let javac = javac.ok_or("there is no `javac`; install a JDK of version 17 or later, or set JAVA_HOME")?;
        let jars = match env::var_os("SPARK_HOME").filter(|home| !home.is_empty()) {
            Some(home) => jars_in(home.as_ref())
                .ok_or_else(|| format!("SPARK_HOME is {}, which has no Spark jars in `jars`", home.display()))?,
            None => installed_jars().ok_or("Spark's jars were not found; `pip install pyspark`, or set SPARK_HOME")?,
        };
        Ok(Self { javac, jars })
    }

    /// The classes of one package, or what `javac` has against them: a JDK or a Spark that is too old.
    pub fn compile(&self, package: &str, sources: Files<String>) -> Result<Result<Files<Vec<u8>>, String>> {
        let scratch = tempfile::tempdir()?;
        let mut javac = Command::new(&self.javac);
        javac.args(["--release", "17", "-proc:none", "-nowarn", "-encoding", "UTF-8", "-J-XX:TieredStopAtLevel=1"]);
        javac.arg("-cp").arg(self.jars.join("*")).arg("-d").arg(scratch.path());
        for (name, text) in sources {
            fs::write(scratch.path().join(&name), text)?;
            javac.arg(scratch.path().join(name));
        }
        let output = javac.output()?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr).lines().take(8).collect::<Vec<_>>().join("\n  ");
            let jars = self.jars.display();
            return Ok(Err(format!("`javac` failed against {jars}; it takes JDK 17 and Spark 4:\n  {complaint}")));
        }
        let mut classes = Vec::new();
        for entry in fs::read_dir(scratch.path().join(package.replace('.', "/")))? {
            let entry = entry?;
            classes.push((entry.file_name().to_string_lossy().into_owned(), fs::read(entry.path())?));
        }
        classes.sort();
        Ok(Ok(classes))
    }
}

/// Those of the `pyspark` that Python would import, or else of the `spark-submit` on the path.
fn installed_jars() -> Option<PathBuf> {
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

fn jars_in(home: &Path) -> Option<PathBuf> {
    let jars = home.join("jars");
    let mut entries = fs::read_dir(&jars).ok()?.flatten();
    entries.any(|entry| entry.file_name().to_string_lossy().starts_with("spark-catalyst")).then_some(jars)
}

/// The output of a program, if it runs and succeeds.
fn printed(program: &Path, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}
