//! A file that is to take another's place. Until it has, it is removed however the command ends.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use super::IfExists;
use crate::cli::signals;

static EXISTING: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn existing() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    EXISTING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// No other is made or published until `then` is over.
pub fn remove_temporaries_and<T>(then: impl FnOnce() -> T) -> T {
    let existing = existing();
    existing.iter().for_each(|path| _ = fs::remove_file(path));
    then()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Readers {
    /// As for any new file.
    Usual,
    Owner,
}

/// The file comes first, so that it is gone before its entry is.
pub struct Temporary {
    file: NamedTempFile,
    _entry: Entry,
}

struct Entry(PathBuf);

impl Drop for Entry {
    fn drop(&mut self) {
        existing().remove(&self.0);
    }
}

impl Temporary {
    pub fn new(folder: &Path, readers: Readers) -> io::Result<Self> {
        signals::clear_up_on_signals()?;
        let mut existing = existing();
        let file = match readers {
            Readers::Usual => tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?,
            Readers::Owner => NamedTempFile::new_in(folder)?,
        };
        existing.insert(file.path().to_owned());
        Ok(Self { _entry: Entry(file.path().to_owned()), file })
    }

    pub fn as_file(&self) -> &File {
        self.file.as_file()
    }

    pub fn publish(self, path: &Path, if_exists: IfExists) -> io::Result<File> {
        let _no_signal_meanwhile = existing();
        let published = match if_exists {
            IfExists::Refuse => self.file.persist_noclobber(path),
            IfExists::Replace => self.file.persist(path),
        };
        published.map_err(io::Error::from)
    }
}
