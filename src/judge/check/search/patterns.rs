//! Finds cases by the names that `--layout` gives.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::str::FromStr;

use super::names::{is_hidden, is_litter};
use super::pairing::natural_order;
use super::tree::{EntryKind, Folder};
use super::{Case, CaseFinder, Found};
use crate::lang::diagnostics::Diagnostic;

/// The end of a path, with one `*`, which stands for a part of a name.
#[derive(Clone, Debug)]
pub struct Pattern {
    before: String,
    after: String,
}

#[derive(Clone, Debug)]
pub struct Patterns {
    pub input: Pattern,
    pub answer: Pattern,
}

impl FromStr for Patterns {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "give the names of an input and of its answer, each with one `*`, as in 'I.*=O.*'";
        let pattern = |text: &str| {
            let text = text.trim().replace('\\', "/");
            let text = text.trim_start_matches("./");
            let Some((before, after)) = text.split_once('*') else { return Err(FORM) };
            if after.contains(['*', '=']) || before.contains('=') {
                return Err(FORM);
            } else if text.split('/').any(|name| ["", ".", ".."].contains(&name) || name.contains(':')) {
                return Err(
                    "a name may have folders, as in 'in/*.txt=out/*.txt', but must stay within the folder of the cases",
                );
            }
            Ok(Pattern { before: before.to_owned(), after: after.to_owned() })
        };
        let (input, answer) = text.split_once('=').ok_or(FORM)?;
        let (input, answer) = (pattern(input)?, pattern(answer)?);
        if input.with("*").eq_ignore_ascii_case(&answer.with("*")) {
            return Err("an input and its answer need different names");
        }
        Ok(Self { input, answer })
    }
}

impl Pattern {
    pub fn with(&self, part: &str) -> String {
        format!("{}{part}{}", self.before, self.after)
    }

    /// The folder from which the path fits, in any letter case, and what the `*` stands for.
    fn fit<'p>(&self, path: &'p Path) -> Option<(&'p Path, String)> {
        let folder = path.ancestors().nth(self.with("").matches('/').count() + 1)?;
        let names = Vec::from_iter(path.strip_prefix(folder).ok()?.iter().map(|name| name.to_string_lossy())).join("/");
        let (start, rest) = names.split_at_checked(self.before.len())?;
        let (part, end) = rest.split_at_checked(rest.len().checked_sub(self.after.len())?)?;
        let fits =
            start.eq_ignore_ascii_case(&self.before) && end.eq_ignore_ascii_case(&self.after) && !part.contains('/');
        fits.then(|| (folder, part.to_owned()))
    }
}

impl Patterns {
    /// A name that fits both goes by the longer pattern, as `1.out.txt` does with `*.txt=*.out.txt`.
    fn fit_input<'p>(&self, path: &'p Path) -> Option<(&'p Path, String)> {
        let is_answer = self.answer.with("").len() > self.input.with("").len() && self.answer.fit(path).is_some();
        if is_answer { None } else { self.input.fit(path) }
    }
}

/// A file, by its folder and its position there.
type Listed = (Rc<Folder>, usize);

pub fn find_by_patterns(paths: &[PathBuf], patterns: &Patterns) -> Result<Found, Diagnostic> {
    let (mut search, mut files, mut found) = (CaseFinder::default(), Vec::new(), Found::default());
    for path in paths {
        if search.is_folder(path)? {
            let folder = search.tree.folder(path);
            search.list_files(folder, &mut files);
        } else {
            let folder = search.tree.folder(path.parent().unwrap_or(Path::new("")));
            let position = folder.entries.iter().position(|(name, _)| Some(name.as_os_str()) == path.file_name());
            files.push((folder, position.ok_or_else(|| super::unreadable(path, "its folder doesn't list it"))?));
        }
    }
    let (mut seen, mut others, mut answers) = (HashSet::new(), Vec::new(), HashSet::new());
    for (folder, position) in files {
        let (name, kind) = &folder.entries[position];
        let input = folder.path.join(name);
        if !seen.insert(folder.file_id(name)) {
            continue;
        }
        let fit = if is_hidden(name) { None } else { patterns.fit_input(&input) };
        let Some((root, part)) = fit else {
            others.push((folder.file_id(name), input));
            continue;
        };
        let answer = patterns.answer.with(&part);
        let (answer, has_answer) = match search.find_below(root, &answer, folder.has_twins(name.as_encoded_bytes())) {
            Some((holder, name)) => {
                answers.insert(holder.file_id(&name));
                (holder.path.join(name), true)
            }
            None => (root.join(answer), false),
        };
        let obstacle = if let EntryKind::Unusable(cause) = kind { Some(cause.clone()) } else { None };
        found.cases.push(Case {
            input,
            answer,
            has_answer,
            obstacle,
            archive: folder.archive.clone(),
            ..Case::default()
        });
    }
    found.cases.extend(search.unreadable);
    found.cases.sort_by(|a, b| natural_order(&a.input, &b.input));
    found.unused = others.into_iter().filter(|(id, _)| !answers.contains(id)).map(|(_, path)| path).collect();
    found.unused.sort_by(|a, b| natural_order(a, b));
    found.answers_without_input =
        found.unused.iter().filter(|path| patterns.answer.fit(path).is_some()).cloned().collect();
    Ok(found)
}

impl CaseFinder {
    fn list_files(&mut self, folder: Rc<Folder>, files: &mut Vec<Listed>) {
        if !self.walked.insert(folder.id) {
            return;
        } else if folder.obstacle.is_some() {
            let (input, obstacle) = (folder.path.clone(), folder.obstacle.clone());
            return self.unreadable.push(Case {
                answer: input.with_extension("ans"),
                input,
                obstacle,
                ..Case::default()
            });
        }
        for (position, (name, kind)) in folder.entries.iter().enumerate().filter(|(_, (name, _))| !is_litter(name)) {
            if *kind != EntryKind::Folder {
                files.push((folder.clone(), position));
            } else if !is_hidden(name) {
                let inner = self.tree.folder(&folder.path.join(name));
                self.list_files(inner, files);
            }
        }
    }

    /// The folder and the name of a file, as they are really spelt.
    fn find_below(&mut self, root: &Path, names: &str, keeps_case: bool) -> Option<(Rc<Folder>, std::ffi::OsString)> {
        let folder = self.tree.folder(root);
        let Some((first, rest)) = names.split_once('/') else {
            let name = folder.find(names.as_bytes(), keeps_case)?.0.clone();
            return Some((folder, name));
        };
        self.find_below(&root.join(&folder.find(first.as_bytes(), false)?.0), rest, keeps_case)
    }
}
