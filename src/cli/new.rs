//! `houserules new`

use std::path::{Component, Path, PathBuf};

use anyhow::Context;
use clap::Args;

use super::files::{IfExists, Reads, Target, rule_files};
use super::{Verdict, streams};
use crate::author::explain;
use crate::author::starter;
use crate::game::loaded::LoadedGame;
use crate::lang::diagnostics::{Diagnostic, printable};
use crate::lang::rulefile::{Location, RuleSet, has_toml_ending};

#[derive(Args)]
#[command(after_help = "Example:\n  houserules new estates mine.toml")]
pub struct New {
    /// The game to build on: a bundled one, or the path of a rule file
    rules: String,
    /// The file to write
    file: PathBuf,
    /// Replaces the file if it exists
    #[arg(long)]
    force: bool,
}

impl New {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        let parent = Location::parse(&self.rules)?;
        let set = RuleSet::load(&parent, &[])?;
        let loaded = LoadedGame::for_inspection(&set)?;
        let name = self.file.display().to_string();
        let ancestors = Reads::of(rule_files(&set));
        require_toml_ending(&self.file)?;
        if ancestors.find(&self.file).is_some() {
            return Err(Diagnostic::error(format!("{name} is a file that the variant would extend"))
                .help("choose another name")
                .into());
        }
        let target = Target::find(&self.file, &ancestors)?;
        target.require_folder()?;
        if target.is_taken() && !self.force {
            return Err(Diagnostic::error(format!("{name} exists already"))
                .help("choose another name, or replace it with `--force`")
                .into());
        }
        let extends = entry_for(&self.rules, &self.file)?;
        let title = loaded.game().title.as_ref().unwrap_or(&self.rules);
        let text = starter::variant(&extends, &name, title, &explain::params(&set, loaded.game()))?;
        target.write(text.as_bytes(), IfExists::replace_if(self.force))?;
        streams::note(&format!("Wrote {}. Open it in an editor to change the rules.\n", printable(&name)));
        Ok(Verdict::Good)
    }
}

pub fn require_toml_ending(file: &Path) -> Result<(), Diagnostic> {
    let name = file.display().to_string();
    match has_toml_ending(&name) {
        true => Ok(()),
        false => Err(Diagnostic::error("the name of a rule file ends in `.toml`").help(format!("write {name}.toml"))),
    }
}

/// What `extends` must say in `file` to reach these rules.
pub fn entry_for(rules: &str, file: &Path) -> anyhow::Result<String> {
    match Location::parse(rules)? {
        Location::File(_) if !has_toml_ending(rules) => {
            anyhow::bail!("only a file whose name ends in `.toml` can be extended")
        }
        Location::File(path) => path_from(file, &path).with_context(|| format!("cannot write {}", file.display())),
        _ => Ok(rules.to_owned()),
    }
}

/// The way from the folder of `file` to `target`, so that the two can move together.
fn path_from(file: &Path, target: &Path) -> std::io::Result<String> {
    let folder = |path: &Path| std::path::absolute(path)?.with_file_name("").canonicalize();
    let (from, to) = (folder(file)?, folder(target)?.join(target.file_name().unwrap_or_default()));
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let way = from.components().skip(shared).map(|_| Component::ParentDir).chain(to.components().skip(shared));
    Ok(way.map(|step| step.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/"))
}
