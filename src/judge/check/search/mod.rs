//! Finds the cases under the paths that the user names.

mod layout;
mod names;
mod package;
mod pairing;
mod patterns;
mod roles;
mod stems;
mod tree;

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use layout::Layout;
use names::{Kind, Name, is_hidden, is_litter};
use package::{Package, holds_no_cases};
use pairing::natural_order;
pub use patterns::{Patterns, find_by_patterns};
use roles::{File, Group, Origin};
use tree::{EntryKind, FileId, Folder, FolderId, Tree};

use super::archive::Archive;
use super::reading::unreadable;
use crate::lang::diagnostics::{Diagnostic, Source};

#[derive(Default)]
pub struct Case {
    pub input: PathBuf,
    /// Where the answer is, or else where it belongs.
    pub answer: PathBuf,
    pub has_answer: bool,
    /// Whether only its stem says that this file is the answer.
    pub is_paired_by_stem: bool,
    /// Further files that may be the answer, and so must agree with it.
    pub other_answers: Vec<PathBuf>,
    /// Why the input is not even opened.
    pub(super) obstacle: Option<String>,
    pub(super) archive: Option<Arc<Archive>>,
    /// The input, if it is in no file.
    pub(super) piped: Option<Arc<Source>>,
}

impl Case {
    pub fn of_standard_input(text: Arc<Source>) -> Self {
        Self { input: "-".into(), piped: Some(text), ..Self::default() }
    }

    /// The zip that its files are in.
    pub fn zip(&self) -> Option<&Path> {
        self.archive.as_ref().map(|archive| archive.path.as_path())
    }
}

/// Each list is in natural order.
#[derive(Default)]
pub struct Found {
    pub cases: Vec<Case>,
    pub invalid_inputs: Vec<Case>,
    pub answers_without_input: Vec<PathBuf>,
    /// The files that are part of no case, those answers among them.
    pub unused: Vec<PathBuf>,
}

#[derive(Default)]
struct CaseFinder {
    tree: Tree,
    layouts: HashMap<PathBuf, Rc<Layout>>,
    walked: HashSet<FolderId>,
    groups: Vec<Group>,
    /// A folder that cannot be read may hold cases, so it counts as a bad one.
    unreadable: Vec<Case>,
    /// Hidden files, and those of a package that are no tests.
    left_alone: Vec<(FileId, PathBuf)>,
    /// The folders of a package that hold no tests.
    spare_folders: Vec<PathBuf>,
}

pub fn find_cases(paths: &[PathBuf]) -> Result<Found, Diagnostic> {
    let mut search = CaseFinder::default();
    for path in paths {
        if search.is_folder(path)? {
            let folder = search.tree.folder(path);
            let origin = if search.is_among_tests_of_package(path) { Origin::Package } else { Origin::Folder };
            search.walk(folder, origin);
        } else {
            let layout = search.layout(path.parent().unwrap_or(Path::new("")));
            let files = vec![file(&layout, path.file_name().unwrap_or_default(), None, Origin::Named)];
            search.groups.push(Group { layout, files, origin: Origin::Named });
        }
    }
    search.list_spare_folders();
    let mut found = pairing::pair(search.groups, search.left_alone);
    found.cases.extend(search.unreadable);
    found.cases.sort_by(|a, b| natural_order(&a.input, &b.input));
    found.invalid_inputs.sort_by(|a, b| natural_order(&a.input, &b.input));
    found.answers_without_input.sort_by(|a, b| natural_order(a, b));
    found.unused.sort_by(|a, b| natural_order(a, b));
    Ok(found)
}

impl CaseFinder {
    /// A zip counts as a folder.
    fn is_folder(&mut self, path: &Path) -> Result<bool, Diagnostic> {
        let Some(zip) = Archive::around(path) else {
            return Ok(path.metadata().map_err(|cause| unreadable(path, cause))?.is_dir());
        };
        self.tree.mount(zip)?;
        if self.tree.folder(path).archive.is_some() {
            return Ok(true);
        }
        let folder = self.tree.folder(path.parent().unwrap_or(zip));
        let is_there = folder.entries.iter().any(|(name, _)| Some(name.as_os_str()) == path.file_name());
        if is_there { Ok(false) } else { Err(unreadable(path, "the zip has no such file")) }
    }

    fn is_among_tests_of_package(&mut self, path: &Path) -> bool {
        path.ancestors().filter_map(|folder| folder.parent().zip(folder.file_name())).any(|(parent, name)| {
            // The name comes first, so that no folder is read in vain.
            let mut packages = [Package::Kattis, Package::Polygon].into_iter();
            packages
                .any(|package| package.keeps_tests_in(name) && Package::at(&self.tree.folder(parent)) == Some(package))
        })
    }

    fn layout(&mut self, folder: &Path) -> Rc<Layout> {
        let new = || Rc::new(Layout::of(self.tree.folder(folder), &mut self.tree));
        self.layouts.entry(folder.to_owned()).or_insert_with(new).clone()
    }

    /// Links are followed, but no folder is entered twice.
    fn walk(&mut self, folder: Rc<Folder>, origin: Origin) {
        if !self.walked.insert(folder.id) {
            return;
        } else if folder.obstacle.is_some() {
            let (input, obstacle) = (folder.path.clone(), folder.obstacle.clone());
            let answer = input.with_extension("ans");
            return self.unreadable.push(Case { input, answer, obstacle, ..Case::default() });
        }
        let (layout, package, mut files) = (self.layout(&folder.path), Package::at(&folder), Vec::new());
        let origin = if package.is_some() { Origin::Package } else { origin };
        for (name, shape) in &folder.entries {
            let is_wanted =
                !is_litter(name) && !is_hidden(name) && package.is_none_or(|package| package.keeps_tests_in(name));
            match shape {
                _ if !is_wanted => self.leave_alone(&folder, name, shape),
                EntryKind::Folder if origin == Origin::Package && holds_no_cases(name) => {
                    self.leave_alone(&folder, name, shape)
                }
                EntryKind::Folder => {
                    let inner = self.tree.folder(&folder.path.join(name));
                    self.walk(inner, origin);
                }
                EntryKind::File => files.push(file(&layout, name, None, origin)),
                EntryKind::Unusable(cause) => files.push(file(&layout, name, Some(cause.clone()), origin)),
            }
        }
        self.groups.push(Group { layout, files, origin });
    }

    fn leave_alone(&mut self, folder: &Folder, name: &OsStr, shape: &EntryKind) {
        match shape {
            _ if is_litter(name) => {}
            EntryKind::Folder if is_hidden(name) => {}
            EntryKind::Folder => self.spare_folders.push(folder.path.join(name)),
            _ => self.left_alone.push((folder.file_id(name), folder.path.join(name))),
        }
    }

    /// This comes last, because another path may lead to tests in such a folder.
    fn list_spare_folders(&mut self) {
        while let Some(path) = self.spare_folders.pop() {
            let folder = self.tree.folder(&path);
            if self.walked.insert(folder.id) {
                folder.entries.iter().for_each(|(name, shape)| self.leave_alone(&folder, name, shape));
            }
        }
    }
}

fn file(layout: &Layout, name: &OsStr, obstacle: Option<String>, origin: Origin) -> File {
    let (name, is_named) = (Name::new(name), origin == Origin::Named);
    let answers = if is_named || name.kind != Kind::Answer { layout.answers(&name, is_named) } else { Vec::new() };
    File { name, obstacle, answers, is_claimed: false, is_outdone: false }
}
