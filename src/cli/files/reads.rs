//! The files that a command reads, which none of its outputs may be.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use file_id::{FileId, get_file_id};

use crate::judge::check::file_behind;
use crate::lang::rulefile::RuleSet;

pub struct Reads {
    paths: Vec<PathBuf>,
    /// Filled only if an output exists already.
    by_id: OnceLock<HashMap<FileId, PathBuf>>,
}

impl Reads {
    /// The input may be `-`, or in a zip.
    pub fn with_input(rule_files: impl Iterator<Item = PathBuf>, input: Option<&Path>) -> Self {
        let file =
            |input: &Path| if input == Path::new("-") { "/dev/stdin".into() } else { file_behind(input).to_owned() };
        Self::of(rule_files.chain(input.map(file)))
    }

    pub fn of(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { paths: paths.into_iter().collect(), by_id: OnceLock::new() }
    }

    /// The name under which this file is read. A terminal or a pipe can be both read and written.
    pub fn find(&self, output: &Path) -> Option<&Path> {
        let id = if output.is_file() { get_file_id(output).ok()? } else { return None };
        let with_id = |path: &PathBuf| Some((get_file_id(path).ok()?, path.clone()));
        self.by_id.get_or_init(|| self.paths.iter().filter_map(with_id).collect()).get(&id).map(PathBuf::as_path)
    }
}

/// The game's file, all that it extends, and their spreadsheets.
pub fn rule_files(set: &RuleSet) -> impl Iterator<Item = PathBuf> {
    set.files_read().map(PathBuf::from)
}
