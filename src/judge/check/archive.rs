//! A `.zip` of tests, read in place. Its files go by paths such as `tests.zip/sample/1.in`.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use zip::ZipArchive;
use zip::result::ZipError;
use zip::unstable::read::ZipIterable;

use super::reading::{too_large, unreadable};
use crate::lang::diagnostics::{Diagnostic, Packed, shorten};
use crate::limits;

/// An entry with this flag has its name in UTF-8.
const UTF8_FLAG: u16 = 1 << 11;
/// It starts each entry of the directory.
const ENTRY_SIGNATURE: [u8; 4] = *b"PK\x01\x02";

pub struct Archive {
    pub path: PathBuf,
    /// The position of each file among the entries.
    files: HashMap<PathBuf, usize>,
    zip: Mutex<ZipArchive<BufReader<File>>>,
}

impl Archive {
    /// The archive that a path names or leads into, by its name or its content.
    pub fn around(path: &Path) -> Option<&Path> {
        let file = path.ancestors().find(|file| file.is_file())?;
        let is_called_zip = file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zip"));
        (is_called_zip || packing_of(file).is_some()).then_some(file)
    }

    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        if let Some(other) = packing_of(path).filter(|packing| *packing != Packed::ZIP) {
            return Err(other.refusal(path.display()));
        }
        let open = || {
            let zip = ZipArchive::new(BufReader::new(File::open(path)?)).map_err(|cause| match cause {
                ZipError::InvalidArchive(_) => damaged(),
                other => other.into(),
            })?;
            refuse_excess(&zip)?;
            refuse_lost_entries(path)?;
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

fn packing_of(file: &Path) -> Option<Packed> {
    let mut head = Vec::new();
    File::open(file).ok()?.take(Packed::HEAD_BYTES).read_to_end(&mut head).ok()?;
    Packed::of(&head)
}

fn damaged() -> io::Error {
    io::Error::other("it is no zip, or it is damaged or cut short")
}

fn named_twice(name: &str) -> io::Error {
    io::Error::other(format!("two of its entries have the name `{}`", shorten(name)))
}

/// `ZipArchive` keeps only the last entry of a name, which loses nothing if that is a folder's. It also believes the
/// stated number of entries, which old tools let wrap at 65,536.
fn refuse_lost_entries(path: &Path) -> io::Result<()> {
    let mut reader = BufReader::new(File::open(path)?);
    let mut names = HashSet::new();
    for entry in ZipIterable::try_new(&mut reader, zip::read::Config::default())?.files()? {
        let entry = entry?;
        let is_folder = entry.is_dir() && entry.size() == 0;
        if !is_folder && !names.insert(entry.name_raw().to_vec()) {
            return Err(named_twice(&entry.name()?));
        }
    }
    let mut next = [0; 4];
    reader.read_exact(&mut next)?;
    if next == ENTRY_SIGNATURE { Err(damaged()) } else { Ok(()) }
}

fn files_of(zip: &ZipArchive<BufReader<File>>, root: &Path) -> io::Result<HashMap<PathBuf, usize>> {
    let (mut files, mut with_content) = (HashMap::new(), Vec::new());
    for position in 0..zip.len() {
        let entry = zip.by_index_data(position)?;
        let name = entry.name()?;
        let is_utf8 = entry.flags().as_u16() & UTF8_FLAG != 0;
        let name = with_slashes(&name, is_utf8);
        // What would lead out of the zip is dropped, as `unzip` drops it.
        let parts: Vec<_> = name.split('/').filter(|part| !matches!(*part, "" | "." | "..")).collect();
        if parts.len() > limits::ZIP_DEPTH {
            let (name, limit) = (shorten(&name), limits::ZIP_DEPTH);
            return Err(io::Error::other(format!("the path `{name}` has more than the limit of {limit} parts")));
        }
        let path = root.join(parts.iter().collect::<PathBuf>());
        if entry.size() > 0 {
            with_content.push((path.clone(), name.clone()));
        } else if parts.is_empty() || name.ends_with('/') {
            continue;
        }
        if files.insert(path, position).is_some() {
            return Err(named_twice(&name));
        }
    }
    // A folder would hide the file of its name. An empty one is how some tools write the folder itself.
    let folders: HashSet<&Path> = files.keys().flat_map(|file| file.ancestors().skip(1)).chain([root]).collect();
    match with_content.iter().find(|(path, _)| folders.contains(path.as_path())) {
        Some((_, name)) => Err(named_twice(name)),
        None => Ok(files),
    }
}

/// Some Windows tools write backslashes between folders. But in Shift JIS, GBK and Big5 the same byte is the second half
/// of many letters, and a zip doesn't name its encoding. Where it may be such a half, it becomes a full-width backslash.
fn with_slashes(name: &str, is_utf8: bool) -> String {
    let before = std::iter::once('/').chain(name.chars());
    let convert = |(before, letter): (char, char)| match letter {
        '\\' if is_utf8 || before.is_ascii() => '/',
        '\\' => '＼',
        _ => letter,
    };
    before.zip(name.chars()).map(convert).collect()
}
