//! `check --shrink`, and the file that it writes.

use std::path::Path;

use indicatif::ProgressBar;

use crate::cli::files::{self, IfExists, Reads, Target};
use crate::cli::streams;
use crate::judge::check::{Judge, Judged};
use crate::judge::report::Shrinking;
use crate::lang::diagnostics::{Diagnostic, plural};

pub struct ShrunkFile {
    pub target: Target,
    force: bool,
}

impl ShrunkFile {
    /// `written` are the other files that the command may write.
    pub fn find<'p>(
        path: &Path,
        force: bool,
        reads: &Reads,
        mut written: impl Iterator<Item = &'p Path>,
    ) -> Result<Self, Diagnostic> {
        let (target, name) = (Target::find(path, reads)?, path.display());
        if written.any(|other| target.real_path() == Some(&files::real_path(other))) {
            return Err(Diagnostic::error(format!("this command would write {name} twice"))
                .help("name another file for `--shrink`"));
        } else if target.is_taken() && !force {
            return Err(Diagnostic::error(format!("{name} exists; `--force` replaces it")));
        }
        target.probe()?;
        Ok(Self { target, force })
    }

    /// Shrinks the first case that fails, if there is one.
    pub fn fill<'a>(&'a self, judge: &Judge<'_>, cases: &'a [Judged]) -> Result<Option<Shrinking<'a>>, Diagnostic> {
        let first = cases.iter().find_map(|judged| Some((&judged.case, &judge.programs[judged.first_to_fail()?])));
        let Some((case, program)) = first else { return Ok(None) };
        let (progress, mut if_exists) = (ProgressBar::new_spinner(), IfExists::replace_if(self.force));
        // A regular file always has the best so far, so stopping the command costs nothing.
        let is_regular = self.target.real_path().is_some();
        let mut written = Ok(());
        let shrunk = judge.shrink(program, case, &mut |input| {
            progress.set_message(format!("shrinking: {}", plural(input.len(), "byte")));
            if is_regular && written.is_ok() {
                written = self.target.write(input.as_bytes(), std::mem::replace(&mut if_exists, IfExists::Replace));
            }
        });
        progress.finish_and_clear();
        written?;
        match shrunk {
            Ok(shrunk) => {
                if !is_regular {
                    self.target.write(shrunk.input.as_bytes(), if_exists)?;
                }
                Ok(Some(Shrinking { from: &case.input, file: &self.target.path, shrunk }))
            }
            Err(cause) => {
                streams::show(&[cause.into_warning(&format!("cannot shrink {}", case.input.display()))]);
                Ok(None)
            }
        }
    }
}
