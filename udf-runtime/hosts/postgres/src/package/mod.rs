//! Writes `dist/postgres`: an extension, and a plain script that loads it from where it lies.

mod declare;
mod parameters;
mod quote;
mod routines;
mod script;
mod shim;
mod types;
mod upgrade;

use std::env::consts::DLL_SUFFIX;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use udf_package::{Built, Dist, Platform};

use self::routines::Catalogue;
use self::script::Script;
pub use self::shim::Server;
pub use self::upgrade::{Change, Earlier};

const ENTRY: &str = "udf_postgres_1";
const FOLDER: &str = "postgres";

#[derive(Default)]
pub struct Options {
    /// Without one, that of the `pg_config` on the path is used, if it can be.
    pub server: Option<Server>,
    pub earlier: Vec<Earlier>,
}

pub fn write(built: &Built, dist: &mut Dist, options: &Options) -> Result<Vec<String>> {
    let (name, version) = (built.name.to_lowercase(), &built.version);
    let inside = |file: &str| Path::new(FOLDER).join(file);
    for entry in std::fs::read_dir(dist.path(FOLDER)).into_iter().flatten().flatten() {
        let file = entry.file_name().to_string_lossy().into_owned();
        let own = file.strip_prefix("lib").and_then(|rest| rest.strip_prefix(&name)).or(file.strip_prefix(&name));
        // The files of other versions stay, for a database that still has one.
        let is_of_this =
            |rest: &str| rest.ends_with(&format!("-{version}.sql")) || *rest == format!("-{version}{DLL_SUFFIX}");
        if file == "install.sh" || own.is_some_and(|rest| [".sql", ".control"].contains(&rest) || is_of_this(rest)) {
            dist.outdate(inside(&file));
        }
    }
    let left_out = |why: String| {
        ensure!(options.server.is_none() && options.earlier.is_empty(), "cannot build for PostgreSQL: {why}");
        Ok(vec![format!("PostgreSQL: left out: {why}")])
    };
    if !built.exports(ENTRY) {
        return left_out(format!("the library has no `udf_postgres::export!({});`", built.name));
    }
    let Some(library) = built.libraries.iter().find(|library| library.platform == Platform::here()) else {
        return left_out("its shim is compiled with the server's headers, so build on the server's platform".into());
    };
    let found;
    let server = match &options.server {
        Some(given) => given,
        None => match Server::of(Path::new("pg_config")) {
            Ok(server) => {
                found = server;
                &found
            }
            Err(why) => return left_out(why.to_string()),
        },
    };

    let catalogue = Catalogue::of(&name, &built.registry);
    let binaries = [format!("{name}-{version}{DLL_SUFFIX}"), format!("lib{name}-{version}{DLL_SUFFIX}")];
    let shim = match server.compile(&binaries[1], &catalogue.exports) {
        Ok(shim) => shim,
        Err(why) => return left_out(format!("{why:#}")),
    };
    dist.add(inside(&binaries[0]), shim);
    dist.add(inside(&binaries[1]), library.bytes.clone());

    ensure!(!version.contains("--") && !version.ends_with('-'), "PostgreSQL allows no version such as {version}");
    let script = Script { catalogue: &catalogue, name: &name, major: server.major, shim: &binaries[0] };
    let control = format!("comment = 'The functions of {name}'\ndefault_version = '{version}'\nrelocatable = false\n");
    let mut scripts =
        vec![(format!("{name}.control"), control), (format!("{name}--{version}.sql"), script.extension(None))];
    for earlier in &options.earlier {
        ensure!(
            earlier.version != *version,
            "the release to upgrade from is {version}, as this one is; raise the version in Cargo.toml"
        );
        scripts.push((format!("{name}--{}--{version}.sql", earlier.version), script.extension(Some(earlier))));
    }
    let words = |files: &mut dyn Iterator<Item = &String>| shlex::try_join(files.map(String::as_str));
    let installer = include_str!("../../sql/install.sh")
        .replace("@major@", &server.major.to_string())
        .replace("@name@", &name)
        .replace("@version@", version)
        .replace("@binaries@", &words(&mut binaries.iter())?)
        .replace("@scripts@", &words(&mut scripts.iter().map(|(file, _)| file))?)
        .replace("@pg_config@", &shlex::try_quote(&server.pg_config.to_string_lossy())?);
    for (file, text) in scripts {
        dist.add(inside(&file), text.into_bytes());
    }
    let folder = std::path::absolute(dist.path(FOLDER))?;
    let plain = script.plain(folder.to_str().context("the folder's name is not UTF-8")?, options.earlier.last());
    let mut quoted = |file: &str, text: String| {
        shlex::try_quote(&dist.add(inside(file), text.into_bytes()).to_string_lossy()).map(|path| path.into_owned())
    };
    let (installer, plain) = (quoted("install.sh", installer)?, quoted(&format!("{name}.sql"), plain)?);
    let mut lines = vec![
        format!("PostgreSQL {}: sudo sh {installer}, then CREATE EXTENSION {name}", server.major),
        format!("  Or, from where it lies: psql -f {plain}"),
    ];
    for earlier in &options.earlier {
        lines.push(format!("  From {}: ALTER EXTENSION {name} UPDATE", earlier.version));
        let breaks = earlier.changes.iter().filter(|change| change.breaks);
        lines.extend(breaks.map(|change| format!("    It cannot keep what uses {}", change.text)));
    }
    lines.extend(catalogue.notes);
    Ok(lines)
}
