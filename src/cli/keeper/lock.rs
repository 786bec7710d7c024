//! The lock on a saved game. It is on the file itself, so it leaves nothing behind, and ends with its process.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;

use file_id::get_file_id;

pub enum Claim {
    /// For as long as this is open.
    Held(File),
    Missing,
    OpenElsewhere,
}

pub fn claim(path: &Path) -> io::Result<Claim> {
    let opened = get_file_id(path).and_then(|id| Ok((id, File::open(path)?)));
    let (id, file) = match opened {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Claim::Missing),
        opened => opened?,
    };
    // A holder locks each new file before that takes the place of the old, and only then lets go of the old.
    let is_held = lock(&file) && get_file_id(path).is_ok_and(|now| now == id);
    Ok(if is_held { Claim::Held(file) } else { Claim::OpenElsewhere })
}

/// False if another has it. Where the file system has no locks, a game is still worth saving.
pub fn lock(file: &File) -> bool {
    !matches!(file.try_lock(), Err(TryLockError::WouldBlock))
}
