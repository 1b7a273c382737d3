//! `udf build --upgrade-from`: an earlier release, and what has changed since for those who stored calls of it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use udf_package::Built;
use udf_postgres::package::{Change, Earlier};

use super::changes::{self, Effect};
use super::release::Release;
use crate::list::json::render;

pub struct Start {
    version: String,
    release: Release,
}

impl Start {
    /// From `FILE` or `VERSION=FILE`.
    pub fn open(argument: &str) -> Result<Self> {
        let named = argument.split_once('=').filter(|_| !Path::new(argument).exists());
        let file = named.map_or(argument, |(_, file)| file);
        let release = Release::open(Path::new(file))?;
        let version = named.map(|(version, _)| version.to_owned()).or_else(|| release.version.clone());
        let version = version.with_context(|| {
            format!("{file} does not say which version it is of; write --upgrade-from VERSION={file}")
        })?;
        let is_allowed = |character: char| character.is_ascii_alphanumeric() || ".+-".contains(character);
        let is_version = version.starts_with(|first: char| first.is_ascii_digit()) && version.chars().all(is_allowed);
        ensure!(
            is_version && !version.contains("--") && !version.ends_with('-'),
            "{version:?} is no version, such as 0.1.0"
        );
        Ok(Self { version, release })
    }

    pub fn towards(self, built: &Built) -> Result<Earlier> {
        let all = changes::between(&self.release, &Release::parse(&render(&built.registry, None))?);
        let felt = all.iter().filter(|change| {
            (change.effect == Effect::Breaks && !change.spares_stored_calls()) || change.moves_calls()
        });
        let change = |change: &changes::Change| {
            Ok(Change {
                function: change.function.to_lowercase(),
                overload: change.overload.as_deref().map(str::parse).transpose()?,
                breaks: change.effect == Effect::Breaks,
                text: change.text(),
            })
        };
        Ok(Earlier {
            version: self.version,
            changes: felt.map(change).collect::<Result<_>>()?,
            registry: self.release.registry,
        })
    }
}
