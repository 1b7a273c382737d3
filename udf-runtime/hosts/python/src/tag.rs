//! A wheel's tag, by which pip refuses it on a platform that could not load it.

use udf_package::{Library, Platform, System};

/// What every manylinux system has. The dynamic loader is there too.
const ON_EVERY_LINUX: [&str; 7] =
    ["libc.so.6", "libdl.so.2", "libgcc_s.so.1", "libm.so.6", "libpthread.so.0", "librt.so.1", "libutil.so.1"];

pub fn of(library: &Library) -> String {
    let version = library.needs.version.unwrap_or_default();
    let system = match library.platform.system {
        System::Windows => "win".to_owned(),
        System::MacOs => match version.max(if library.platform.processor == "aarch64" { (11, 0) } else { (10, 12) }) {
            (10, minor) => format!("macosx_10_{minor}"),
            // pip counts only major releases from 11 on.
            (major, minor) => format!("macosx_{}_0", major + u32::from(minor > 0)),
        },
        System::Linux if library.needs.is_musl() || unportable_links(library).is_some() => "linux".to_owned(),
        System::Linux => format!("manylinux_2_{}", version.1.max(17)),
    };
    format!("py3-none-{system}_{}", processor(library.platform))
}

/// Whether some library for this platform could have had this tag.
pub fn is_for(tag: &str, platform: Platform) -> bool {
    let system = match platform.system {
        System::Linux => "linux_",
        System::MacOs => "macosx_",
        System::Windows => "win_",
    };
    tag.contains(system) && tag.ends_with(processor(platform))
}

/// The shared libraries that it needs and a Linux with glibc may lack.
pub fn unportable_links(library: &Library) -> Option<String> {
    let is_usual = |name: &str| ON_EVERY_LINUX.contains(&name) || name.starts_with("ld-") || name.starts_with("ld64");
    let links: Vec<&str> = library.needs.libraries.iter().map(String::as_str).filter(|name| !is_usual(name)).collect();
    (!links.is_empty() && !library.needs.is_musl()).then(|| links.join(", "))
}

fn processor(platform: Platform) -> &'static str {
    match (platform.system, platform.processor) {
        (System::MacOs | System::Windows, "aarch64") => "arm64",
        (System::Windows, "x86_64") => "amd64",
        (_, "x86") => "i686",
        (_, "powerpc64") => "ppc64le",
        (_, other) => other,
    }
}
