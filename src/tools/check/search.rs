//! Finds the cases under the paths that the user names.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::layout::{Folders, Kind, folder_of};
use crate::diagnostics::Diagnostic;

pub struct Case {
    pub input: PathBuf,
    /// Where the answer is, or else where it belongs.
    pub answer: PathBuf,
    pub has_answer: bool,
    /// Why the input is not even opened.
    pub obstacle: Option<String>,
}

pub struct Found {
    /// In natural order, as are the answers.
    pub cases: Vec<Case>,
    pub answers_without_input: Vec<PathBuf>,
}

struct Entry {
    path: PathBuf,
    obstacle: Option<String>,
}

#[derive(Default)]
struct Search {
    folders: Folders,
    walked: HashSet<PathBuf>,
    inputs: Vec<Entry>,
    answers: Vec<PathBuf>,
}

pub fn find_cases(paths: &[PathBuf]) -> Result<Found, Diagnostic> {
    let mut search = Search::default();
    for path in paths {
        let metadata =
            path.metadata().map_err(|cause| Diagnostic::error(format!("cannot read {}: {cause}", path.display())))?;
        if metadata.is_dir() {
            let files = search.walk(path);
            search.sort_out(files);
        } else {
            search.inputs.push(Entry { path: path.clone(), obstacle: None });
        }
    }
    Ok(search.pair())
}

impl Search {
    /// Links are followed, but no folder is entered twice.
    fn walk(&mut self, root: &Path) -> Vec<Entry> {
        let is_wanted = |entry: &DirEntry| {
            let is_dir = entry.file_type().is_dir();
            (entry.depth() == 0 || !is_hidden(entry.path()))
                && (!is_dir || entry.path().canonicalize().map_or(true, |real| self.walked.insert(real)))
        };
        let mut files = Vec::new();
        for entry in WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => {
                    // Opening a named pipe would wait for ever.
                    let obstacle = (!entry.file_type().is_file()).then(|| "it is not a regular file".to_owned());
                    files.push(Entry { path: entry.into_path(), obstacle });
                }
                Err(error) => {
                    // Without a cause it is a loop, whose files are found anyway.
                    let Some(cause) = error.io_error() else { continue };
                    let path = error.path().unwrap_or(root).to_owned();
                    if error.depth() == 0 || !is_hidden(&path) {
                        // A folder that cannot be read may hold cases, so it counts as a bad one.
                        let list = if path.is_dir() { &mut self.inputs } else { &mut files };
                        list.push(Entry { path, obstacle: Some(cause.to_string()) });
                    }
                }
            }
        }
        files
    }

    fn sort_out(&mut self, files: Vec<Entry>) {
        let (mut texts, mut with_layout) = (Vec::new(), HashSet::new());
        for file in files {
            let (folder, kind) = (folder_of(&file.path), Kind::of(&file.path));
            if kind == Kind::Answer || self.folders.holds_answers(folder) {
                self.answers.push(file.path);
            } else if self.folders.holds_inputs(folder) {
                with_layout.insert(folder_of(folder).to_owned());
                self.inputs.push(file);
            } else if kind == Kind::Text {
                texts.push(file);
            } else if kind != Kind::Other {
                with_layout.insert(folder.to_owned());
                self.inputs.push(file);
            }
        }
        self.inputs.extend(texts.into_iter().filter(|text| !with_layout.contains(folder_of(&text.path))));
    }

    fn pair(self) -> Found {
        let Self { mut folders, inputs, mut answers, .. } = self;
        let (mut cases, mut seen, mut claimed) = (Vec::new(), HashSet::new(), HashSet::new());
        for Entry { path: input, obstacle } in inputs {
            if seen.insert(folders.identity(&input)) {
                let paths = folders.answer_paths(&input);
                let present: Vec<PathBuf> = paths.iter().filter_map(|path| folders.find(path)).collect();
                claimed.extend(present.iter().map(|answer| folders.identity(answer)));
                let has_answer = !present.is_empty();
                let answer = present.into_iter().chain(paths).next().unwrap_or_default();
                cases.push(Case { input, answer, has_answer, obstacle });
            }
        }
        answers.retain(|answer| !claimed.contains(&folders.identity(answer)));
        cases.sort_by(|a, b| natural_order(&a.input, &b.input));
        answers.sort_by(|a, b| natural_order(a, b));
        Found { cases, answers_without_input: answers }
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX")
}

fn natural_order(a: &Path, b: &Path) -> Ordering {
    let mut by_part =
        a.iter().zip(b).filter(|(a, b)| a != b).map(|(a, b)| {
            natord::compare_ignore_case(&a.to_string_lossy(), &b.to_string_lossy()).then_with(|| a.cmp(b))
        });
    by_part.next().unwrap_or_else(|| a.cmp(b))
}
