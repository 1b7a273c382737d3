//! Finds Pig's jars.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// The folders of jars of the Pig that is installed, or else how to get one.
pub fn find() -> Result<Vec<PathBuf>, String> {
    if let Some(home) = env::var_os("PIG_HOME").filter(|home| !home.is_empty()) {
        return jars_in(home.as_ref()).ok_or_else(|| format!("PIG_HOME is {}, which has no pig-*.jar", home.display()));
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let at = |folder: PathBuf| jars_in(fs::canonicalize(folder.join("pig")).ok()?.parent()?.parent()?);
    env::split_paths(&path).find_map(at).ok_or_else(|| "Pig's jars were not found; set PIG_HOME".into())
}

/// Pig's own jar is at the top. A release has the others in `lib`, and Hadoop's in a folder of that.
fn jars_in(home: &Path) -> Option<Vec<PathBuf>> {
    let named = |folder: &Path, start: &str| -> Vec<PathBuf> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(start)).map(|it| it.path()).collect()
    };
    let has_pig = named(home, "pig-").iter().any(|file| file.extension().is_some_and(|extension| extension == "jar"));
    let lib = home.join("lib");
    has_pig.then(|| [named(&lib, "hadoop"), vec![home.to_owned(), lib]].concat())
}
