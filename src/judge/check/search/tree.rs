//! Folders, on the disk or in a zip. Each is read once, and its names are looked up in any letter case.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::fs::DirEntry;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::names::split_ending;
use crate::judge::check::archive::Archive;
use crate::judge::check::reading::not_regular;
use crate::lang::diagnostics::Diagnostic;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
    /// With the reason why it is not even opened.
    Unusable(String),
}

/// The same for every way to reach a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FolderId(usize);

/// The same for every way to reach a file's folder.
pub type FileId = (FolderId, OsString);

pub struct Folder {
    pub id: FolderId,
    /// As the user spelt it, so it is empty for the folder of a bare file name.
    pub path: PathBuf,
    /// What it is called, even if its path is `.`.
    pub name: OsString,
    pub entries: Vec<(OsString, EntryKind)>,
    /// Why it could not be read.
    pub obstacle: Option<String>,
    pub archive: Option<Arc<Archive>>,
    by_lower_case: HashMap<Vec<u8>, Vec<usize>>,
}

impl Folder {
    fn spellings(&self, name: &[u8]) -> impl Iterator<Item = &(OsString, EntryKind)> + use<'_> {
        self.by_lower_case.get(&name.to_ascii_lowercase()).into_iter().flatten().map(|at| &self.entries[*at])
    }

    /// Whether only letter case tells this name from another, as with `a.in` and `A.in`.
    pub fn has_twins(&self, name: &[u8]) -> bool {
        self.spellings(name).count() > 1
    }

    /// The entry as it is really spelt. With `keeps_case`, only its ending may be spelt otherwise.
    pub fn find(&self, name: &[u8], keeps_case: bool) -> Option<&(OsString, EntryKind)> {
        self.spellings(name)
            .filter(|(spelling, _)| !keeps_case || split_ending(spelling.as_encoded_bytes()).0 == split_ending(name).0)
            .min_by_key(|(spelling, _)| spelling.as_encoded_bytes() != name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name.as_bytes(), false).is_some()
    }

    pub fn file_id(&self, name: &OsStr) -> FileId {
        (self.id, name.to_owned())
    }
}

#[derive(Default)]
pub struct Tree {
    folders: HashMap<PathBuf, Rc<Folder>>,
    by_real_path: HashMap<PathBuf, FolderId>,
}

impl Tree {
    pub fn folder(&mut self, path: &Path) -> Rc<Folder> {
        if let Some(folder) = self.folders.get(path) {
            return folder.clone();
        }
        let on_disk = Path::new(".").join(path);
        let entries = on_disk.read_dir().and_then(|entries| entries.map(|entry| entry.map(name_and_shape)).collect());
        self.add(path, on_disk.canonicalize().unwrap_or(on_disk), entries, None)
    }

    /// Makes a zip look like a folder.
    pub fn mount(&mut self, zip: &Path) -> Result<Rc<Folder>, Diagnostic> {
        if self.folders.get(zip).is_none_or(|root| root.archive.is_none()) {
            let archive = Arc::new(Archive::open(zip)?);
            let mut folders = HashMap::from([(zip, BTreeMap::new())]);
            for file in archive.files() {
                for path in file.ancestors().take_while(|path| *path != zip) {
                    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { break };
                    let shape = folders.entry(parent).or_default().entry(name.to_owned()).or_insert(EntryKind::File);
                    if path != file {
                        *shape = EntryKind::Folder;
                    }
                }
            }
            let real_zip = zip.canonicalize().unwrap_or_else(|_| zip.to_owned());
            for (path, entries) in folders {
                let real_path = real_zip.join(path.strip_prefix(zip).unwrap_or(path));
                self.add(path, real_path, Ok(entries.into_iter().collect()), Some(archive.clone()));
            }
        }
        Ok(self.folder(zip))
    }

    /// Where a folder's neighbours are. A zip has none.
    pub fn parent(&mut self, folder: &Folder) -> Option<Rc<Folder>> {
        let path = &folder.path;
        if folder.archive.as_ref().is_some_and(|archive| archive.path == *path) {
            return None;
        }
        Some(self.folder(&if path.file_name().is_some() { path.parent()?.to_owned() } else { path.join("..") }))
    }

    fn add(
        &mut self,
        path: &Path,
        real_path: PathBuf,
        entries: io::Result<Vec<(OsString, EntryKind)>>,
        archive: Option<Arc<Archive>>,
    ) -> Rc<Folder> {
        let name = path.file_name().or(real_path.file_name()).unwrap_or_default().to_owned();
        let next_id = FolderId(self.by_real_path.len());
        let id = *self.by_real_path.entry(real_path).or_insert(next_id);
        let obstacle = entries.as_ref().err().map(ToString::to_string);
        let mut entries = entries.unwrap_or_default();
        entries.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        let mut by_lower_case = HashMap::<_, Vec<_>>::with_capacity(entries.len());
        for (at, (name, _)) in entries.iter().enumerate() {
            by_lower_case.entry(name.as_encoded_bytes().to_ascii_lowercase()).or_default().push(at);
        }
        let folder = Rc::new(Folder { id, path: path.to_owned(), name, entries, obstacle, archive, by_lower_case });
        self.folders.insert(path.to_owned(), folder.clone());
        folder
    }
}

/// Links are followed.
fn name_and_shape(entry: DirEntry) -> (OsString, EntryKind) {
    let followed =
        |kind: std::fs::FileType| if kind.is_symlink() { Ok(entry.path().metadata()?.file_type()) } else { Ok(kind) };
    let shape = match entry.file_type().and_then(followed) {
        Ok(kind) if kind.is_dir() => EntryKind::Folder,
        Ok(kind) if kind.is_file() => EntryKind::File,
        Ok(_) => EntryKind::Unusable(not_regular().to_string()),
        Err(cause) => EntryKind::Unusable(cause.to_string()),
    };
    (entry.file_name(), shape)
}
