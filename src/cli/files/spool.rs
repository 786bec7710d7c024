//! Content that is written as it comes, because it may be too large to hold.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::{IfExists, Target, Temporary, Way, file_beside, unwritable};
use crate::cli::streams::Stream;
use crate::lang::diagnostics::Diagnostic;

/// A file takes its target's place only when it is published.
pub struct Spool<'a> {
    target: &'a Target,
    sink: Sink<'a>,
}

enum Sink<'a> {
    Stream(Stream),
    Special(File),
    Temporary(Temporary, &'a Path),
}

impl<'a> Spool<'a> {
    pub fn open(target: &'a Target) -> Result<Self, Diagnostic> {
        let sink = match &target.way {
            Way::Stream(stream) => Ok(Sink::Stream(*stream)),
            Way::Special => File::options().write(true).open(&target.path).map(Sink::Special),
            Way::File { real_path, old } => {
                file_beside(real_path, old.as_ref()).map(|file| Sink::Temporary(file, real_path))
            }
        };
        Ok(Self { target, sink: sink.map_err(|cause| unwritable(&target.path, cause))? })
    }

    pub(super) fn holding(target: &'a Target, content: &[u8]) -> Result<Self, Diagnostic> {
        let spool = Self::open(target)?;
        spool.write(content)?;
        Ok(spool)
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), Diagnostic> {
        let written = match &self.sink {
            Sink::Stream(stream) => stream.write(bytes),
            Sink::Special(file) => (&*file).write_all(bytes),
            Sink::Temporary(file, _) => file.as_file().write_all(bytes),
        };
        written.map_err(|cause| unwritable(&self.target.path, cause))
    }

    pub fn publish(self, if_exists: IfExists) -> Result<(), Diagnostic> {
        let Sink::Temporary(file, real_path) = self.sink else { return Ok(()) };
        file.publish(real_path, if_exists).map(drop).map_err(|cause| unwritable(&self.target.path, cause))
    }
}
