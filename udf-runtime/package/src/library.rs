//! What a shared library's file says of itself. It is never loaded, so it may be for any platform.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use object::read::elf::{ElfFile, FileHeader};
use object::{Architecture, File, Object};

use crate::{Platform, System};

pub struct Library {
    /// Its place in `dist`. The other files for its platform go beside it.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub platform: Platform,
    pub needs: Needs,
    symbols: HashSet<Vec<u8>>,
}

/// What it needs of a system besides its kind.
#[derive(Default)]
pub struct Needs {
    /// The oldest version of glibc, or of macOS.
    pub version: Option<(u32, u32)>,
    /// On Linux, the shared libraries that it links.
    pub libraries: Vec<String>,
}

impl Needs {
    pub fn is_musl(&self) -> bool {
        self.libraries.iter().any(|name| name == "libc.so" || name.contains("musl"))
    }
}

impl Library {
    /// Reads `file`, which is to lie in this folder of `dist`.
    pub fn read(file: &Path, folder: &Path) -> Result<Self> {
        let read = || -> Result<Self> {
            let bytes = fs::read(file)?;
            let parsed = File::parse(&bytes[..])?;
            let (system, needs) = match &parsed {
                File::Elf32(elf) => (System::Linux, needs_of_elf(elf)?),
                File::Elf64(elf) => (System::Linux, needs_of_elf(elf)?),
                File::MachO64(mach) => {
                    let oldest = mach.build_version()?.map(|command| command.minos.get(mach.endian()));
                    let version = oldest.map(|packed| (packed >> 16, packed >> 8 & 0xff));
                    (System::MacOs, Needs { version, libraries: Vec::new() })
                }
                File::Pe64(_) => (System::Windows, Needs::default()),
                _ => bail!("it is not a library for Linux, or for a 64-bit macOS or Windows"),
            };
            let processor = match parsed.architecture() {
                Architecture::X86_64 => "x86_64",
                Architecture::Aarch64 => "aarch64",
                // Only a build for this computer can be for any other.
                _ => Platform::here().processor,
            };
            // Mach-O puts an underscore before each name.
            let own = |name: &[u8]| name.get(usize::from(system == System::MacOs)..).unwrap_or_default().to_vec();
            let symbols = parsed.exports()?.iter().map(|export| own(export.name())).collect();
            let path = folder.join(file.file_name().unwrap_or_default());
            Ok(Self { path, platform: Platform { system, processor }, needs, symbols, bytes })
        };
        read().with_context(|| format!("cannot read the library {}", file.display()))
    }

    pub fn exports(&self, symbol: &str) -> bool {
        self.symbols.contains(symbol.as_bytes())
    }
}

fn needs_of_elf<Elf: FileHeader>(elf: &ElfFile<'_, Elf>) -> Result<Needs> {
    let (endian, sections, mut needs) = (elf.endian(), elf.elf_section_table(), Needs::default());
    let dynamic = elf.elf_dynamic_table()?;
    for entry in dynamic.iter().filter(|entry| entry.tag == object::elf::DT_NEEDED) {
        needs.libraries.push(String::from_utf8_lossy(dynamic.string(entry)?).into());
    }
    let Some((mut files, names)) = sections.gnu_verneed(endian, elf.data())? else { return Ok(needs) };
    let names = sections.strings(endian, elf.data(), names)?;
    while let Some((_, mut versions)) = files.next()? {
        while let Some(version) = versions.next()? {
            needs.version = needs.version.max(glibc(&String::from_utf8_lossy(version.name(endian, names)?)));
        }
    }
    Ok(needs)
}

/// The release of glibc that a symbol's version stands for.
fn glibc(version: &str) -> Option<(u32, u32)> {
    if version == "GLIBC_ABI_DT_RELR" {
        return Some((2, 36));
    }
    let mut numbers = version.strip_prefix("GLIBC_")?.split('.').map(|number| number.parse().ok());
    numbers.next()?.zip(numbers.next()?)
}
