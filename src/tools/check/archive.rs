//! A `.zip` of tests, read in place. Its files go by paths such as `tests.zip/sample/1.in`.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use zip::ZipArchive;

use super::reading::{too_large, unreadable};
use crate::diagnostics::{Diagnostic, shorten};
use crate::limits;

pub struct Archive {
    pub path: PathBuf,
    /// The position of each file among the entries.
    files: HashMap<PathBuf, usize>,
    zip: Mutex<ZipArchive<BufReader<File>>>,
}

impl Archive {
    /// The zip file that a path names or leads into.
    pub fn around(path: &Path) -> Option<&Path> {
        let is_zip = |file: &&Path| file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zip"));
        path.ancestors().filter(is_zip).find(|file| file.is_file())
    }

    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let open = || {
            let zip = ZipArchive::new(BufReader::new(File::open(path)?))?;
            refuse_excess(&zip)?;
            io::Result::Ok(Self { path: path.to_owned(), files: files_of(&zip, path)?, zip: Mutex::new(zip) })
        };
        open().map_err(|cause| unreadable(path, cause))
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(PathBuf::as_path)
    }

    pub fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let position = *self.files.get(file).ok_or_else(|| io::Error::other("the zip has no such file"))?;
        let mut zip = self.zip.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = zip.by_index(position)?;
        let (size, mut bytes) = (entry.size(), Vec::new());
        if entry.is_symlink() {
            return Err(io::Error::other("it is a link, which is followed only once the zip is unpacked"));
        } else if size > limit {
            return Err(too_large(limit));
        }
        // The limits were held against the stated sizes.
        if entry.take(size + 1).read_to_end(&mut bytes)? as u64 != size {
            return Err(io::Error::other("it does not have the size that the zip states"));
        }
        Ok(bytes)
    }
}

fn refuse_excess(zip: &ZipArchive<BufReader<File>>) -> io::Result<()> {
    let sizes = (0..zip.len()).map(|position| zip.by_index_data(position).map(|entry| u128::from(entry.size())));
    let excess = if zip.len() > limits::ZIP_ENTRIES {
        format!("it has more than the limit of {} entries", limits::ZIP_ENTRIES)
    } else if sizes.sum::<Result<u128, _>>()? > u128::from(limits::ZIP_BYTES) {
        format!("unpacked, it is larger than the limit of {} GiB", limits::ZIP_BYTES >> 30)
    } else {
        return Ok(());
    };
    Err(io::Error::other(excess))
}

fn files_of(zip: &ZipArchive<BufReader<File>>, root: &Path) -> io::Result<HashMap<PathBuf, usize>> {
    let twice = || io::Error::other("two of its files have the same name");
    if zip.has_duplicate_names() {
        return Err(twice());
    }
    let mut files = HashMap::new();
    for (position, name) in zip.file_names().enumerate() {
        let name = name?;
        // Some Windows tools write backslashes. What would lead out of the zip is dropped, as `unzip` drops it.
        let parts: Vec<_> = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..")).collect();
        if parts.len() > limits::ZIP_DEPTH {
            let (name, limit) = (shorten(&name), limits::ZIP_DEPTH);
            return Err(io::Error::other(format!("the path `{name}` has more than the limit of {limit} parts")));
        }
        let is_file = !parts.is_empty() && !name.ends_with(['/', '\\']);
        if is_file && files.insert(root.join(parts.iter().collect::<PathBuf>()), position).is_some() {
            return Err(twice());
        }
    }
    Ok(files)
}
