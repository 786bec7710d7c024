//! Reads a case's files, from the disk or from a zip.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::Case;
use super::archive::Archive;
use super::compare::Text;
use crate::lang::diagnostics::{Diagnostic, Source};
use crate::limits;

impl Case {
    pub fn read_input(&self) -> Result<Arc<Source>, Diagnostic> {
        if let Some(text) = &self.piped {
            return Ok(text.clone());
        }
        match (&self.obstacle, &self.archive) {
            (Some(obstacle), _) => Err(unreadable(&self.input, obstacle)),
            (None, Some(archive)) => unpack_input(archive, &self.input),
            (None, None) => Source::open(&self.input, limits::INPUT_BYTES),
        }
    }

    pub(super) fn read_answer(&self, path: &Path) -> Result<Text, Diagnostic> {
        let limit = limits::OUTPUT_BYTES as u64;
        let bytes = self.archive.as_ref().map_or_else(|| read_file(path, limit), |archive| archive.read(path, limit));
        Ok(Text { name: path.display().to_string(), bytes: bytes.map_err(|cause| unreadable(path, cause))? })
    }
}

/// The file that reading `path` opens: the zip that it leads into, or else itself.
pub fn file_behind(path: &Path) -> &Path {
    Archive::around(path).unwrap_or(path)
}

/// The input at a path such as `tests.zip/1.in`; `None` if the path leads into no zip.
pub fn zipped_input(path: &Path) -> Option<Result<Arc<Source>, Diagnostic>> {
    let zip = Archive::around(path).filter(|zip| *zip != path)?;
    Some(Archive::open(zip).and_then(|archive| unpack_input(&archive, path)))
}

fn unpack_input(archive: &Archive, path: &Path) -> Result<Arc<Source>, Diagnostic> {
    let bytes = archive.read(path, limits::INPUT_BYTES).map_err(|cause| unreadable(path, cause))?;
    Source::decode(path.display().to_string(), &bytes)
}

fn read_file(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(not_regular());
    } else if metadata.len() > limit {
        return Err(too_large(limit));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Opening a named pipe would wait for ever.
pub fn not_regular() -> io::Error {
    io::Error::other("it is not a regular file")
}

pub fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20))
}

pub fn unreadable(path: &Path, cause: impl Display) -> Diagnostic {
    Diagnostic::error(format!("cannot read {}: {cause}", path.display()))
}
