//! The one way to write a file: whole or not at all, through links and special files, and never over a file that is read.

mod reads;
mod spool;
mod temporary;

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub use reads::{Reads, rule_files};
pub use spool::Spool;
pub use temporary::{Readers, Temporary, remove_temporaries_and};

use super::streams::Stream;
use crate::lang::diagnostics::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfExists {
    Refuse,
    Replace,
}

impl IfExists {
    pub fn replace_if(is_allowed: bool) -> Self {
        if is_allowed { Self::Replace } else { Self::Refuse }
    }
}

/// Where an output goes. It is found before the work, so that a slip costs no time.
pub struct Target {
    /// As the user spelt it.
    pub path: PathBuf,
    way: Way,
}

enum Way {
    /// Opened anew, it would be written from its start, over what the command prints there.
    Stream(Stream),
    /// A named pipe or a device.
    Special,
    File {
        real_path: PathBuf,
        old: Option<Metadata>,
    },
}

/// Content that is ready to take its target's place.
pub struct Draft<'a> {
    target: &'a Target,
    content: &'a [u8],
    /// `None` for a stream or a special file, which is written only when the draft is published.
    file: Option<Spool<'a>>,
}

impl Target {
    pub fn find(path: &Path, reads: &Reads) -> Result<Self, Diagnostic> {
        let old = match path.metadata() {
            Err(cause) if cause.kind() == ErrorKind::NotFound => None,
            found => Some(found.map_err(|cause| unwritable(path, cause))?),
        };
        let ends_as_folder = path.file_name().is_none() || path.to_string_lossy().ends_with(std::path::is_separator);
        if ends_as_folder || old.as_ref().is_some_and(Metadata::is_dir) {
            return Err(unwritable(path, "it is a folder").help("name a file"));
        } else if let Some(read) = reads.find(path) {
            let cause = if read == path { "it".to_owned() } else { format!("it as {}", read.display()) };
            return Err(unwritable(path, format!("this command reads {cause}")).help("name another file"));
        }
        let way = match old.as_ref().map(|old| (Stream::at(path), old.is_file())) {
            Some((Some(stream), _)) => Way::Stream(stream),
            Some((None, false)) => Way::Special,
            _ => Way::File { real_path: real_path(path), old },
        };
        Ok(Self { path: path.to_owned(), way })
    }

    /// Whether writing would replace a file.
    pub fn is_taken(&self) -> bool {
        matches!(self.way, Way::File { old: Some(_), .. })
    }

    /// `None` for a stream or a special file.
    pub fn real_path(&self) -> Option<&Path> {
        if let Way::File { real_path, .. } = &self.way { Some(real_path) } else { None }
    }

    /// Where the command's own report goes: it gives way to a file that is written on standard output.
    pub fn stream_for_report(target: Option<&Self>) -> Stream {
        match target.map(|target| &target.way) {
            Some(Way::Stream(Stream::Output)) => Stream::Error,
            _ => Stream::Output,
        }
    }

    /// Writing makes the folders that are missing. This is for a command that takes one for a slip.
    pub fn require_folder(&self) -> Result<(), Diagnostic> {
        match self.real_path().map(folder_of).filter(|folder| !folder.is_dir()) {
            Some(folder) => Err(unwritable(&self.path, format!("there is no folder {}", folder.display()))),
            None => Ok(()),
        }
    }

    /// For a command that is about to work for long. Refuses all that would keep it from writing afterwards.
    pub fn ready(path: &Path, reads: &Reads, force: bool) -> Result<Self, Diagnostic> {
        let target = Self::find(path, reads)?;
        if target.is_taken() && !force {
            return Err(Diagnostic::error(format!("{} exists; `--force` replaces it", path.display())));
        }
        target.require_folder()?;
        target.probe()?;
        Ok(target)
    }

    /// Makes a file and drops it, which alone shows that writing is allowed.
    pub fn probe(&self) -> Result<(), Diagnostic> {
        let Some(real_path) = self.real_path() else { return Ok(()) };
        let folder = real_path.ancestors().skip(1).find(|folder| folder.symlink_metadata().is_ok());
        Temporary::new(folder.unwrap_or(Path::new(".")), Readers::Usual)
            .map(drop)
            .map_err(|cause| unwritable(&self.path, cause))
    }

    pub fn write(&self, content: &[u8], if_exists: IfExists) -> Result<(), Diagnostic> {
        self.draft(content)?.publish(if_exists)
    }

    pub fn draft<'a>(&'a self, content: &'a [u8]) -> Result<Draft<'a>, Diagnostic> {
        let file = if self.real_path().is_some() { Some(Spool::holding(self, content)?) } else { None };
        Ok(Draft { target: self, content, file })
    }

    /// Takes the old content away. A link to it stays, and leads to the new content once that is published.
    pub fn vacate(&self) -> Result<(), Diagnostic> {
        let Way::File { real_path, old: Some(_) } = &self.way else { return Ok(()) };
        fs::remove_file(real_path).map_err(|cause| unwritable(&self.path, cause))
    }
}

impl Draft<'_> {
    pub fn publish(self, if_exists: IfExists) -> Result<(), Diagnostic> {
        self.file.map_or_else(|| Spool::holding(self.target, self.content), Ok)?.publish(if_exists)
    }
}

/// The same for every way to reach a file, even one that doesn't exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    /// As many as Linux follows.
    const LINKS_IN_A_ROW: usize = 40;
    let follow = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    let end = std::iter::successors(Some(path.to_owned()), follow).take(LINKS_IN_A_ROW + 1).last().unwrap_or_default();
    match (folder_of(&end).canonicalize(), end.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        _ => end,
    }
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Ready to take the place of `old`.
fn file_beside(real_path: &Path, old: Option<&Metadata>) -> io::Result<Temporary> {
    fs::create_dir_all(folder_of(real_path))?;
    let file = Temporary::new(folder_of(real_path), Readers::Usual)?;
    if let Some(old) = &old {
        take_over_rights(file.as_file(), old)?;
    }
    Ok(file)
}

fn take_over_rights(file: &File, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and only a member may give it to a group.
        let _ = fchown(file, Some(old.uid()), None);
        let _ = fchown(file, None, Some(old.gid()));
    }
    file.set_permissions(old.permissions())
}

pub fn unwritable(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot write {}: {cause}", path.display()))
}
