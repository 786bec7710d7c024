//! The keeper of a saved game's file: nobody else plays it meanwhile, each save is whole, and only its owner can read it.

mod lock;
mod shelf;

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;

use lock::{Claim, claim, lock};
pub use shelf::{holds as is_on_the_shelf, thin_out as thin_out_the_shelf};

use super::files::{IfExists, Readers, Reads, Target, Temporary, folder_of, unwritable};
use super::streams;
use crate::game::saved::Saved;
use crate::lang::diagnostics::{Diagnostic, Source};
use crate::limits;

pub struct Keeper {
    target: Target,
    /// The file as it is now, locked. `None` until there is one, and for a stream or a special file.
    held: Option<File>,
    /// What was last written.
    text: String,
}

impl Keeper {
    pub fn of(target: Target) -> Result<Self, Diagnostic> {
        let claimed = target.real_path().map_or(Ok(Claim::Missing), claim);
        let held = match claimed.map_err(|cause| unwritable(&target.path, cause))? {
            Claim::Held(file) => Some(file),
            Claim::Missing => None,
            Claim::OpenElsewhere => return Err(open_elsewhere(&target.path)),
        };
        Ok(Self { target, held, text: String::new() })
    }

    /// Of a new file in the user's state folder.
    pub fn on_the_shelf(rules: &str) -> Result<Self, Diagnostic> {
        let folder = shelf::ready().unwrap_or_else(|cause| {
            let warning = Diagnostic::warning(format!("the game is kept among the system's temporary files: {cause}"));
            streams::show(&[warning.help("`--save` names a file, and XDG_STATE_HOME a folder")]);
            std::env::temp_dir()
        });
        Self::of(Target::ready(&folder.join(shelf::fresh_name(rules)), &Reads::of([]), false)?)
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    /// What the file held when it was locked, if there was one.
    pub fn read(&self) -> Option<Result<Arc<Source>, Diagnostic>> {
        let name = self.target.path.display().to_string();
        self.held.as_ref().map(|file| Source::read(name, file, limits::SAVED_GAME_BYTES))
    }

    pub fn keep(&mut self, game: &Saved) -> Result<(), Diagnostic> {
        let text = game.text().map_err(|error| Diagnostic::error(error.to_string()))?;
        if text == self.text {
            return Ok(());
        }
        match self.target.real_path().map(Path::to_owned) {
            Some(path) => self.replace(&path, &text).map_err(|cause| match cause.kind() {
                ErrorKind::AlreadyExists => open_elsewhere(&self.target.path),
                _ => unwritable(&self.target.path, cause),
            })?,
            None => self.target.write(text.as_bytes(), IfExists::Replace)?,
        }
        self.text = text;
        Ok(())
    }

    fn replace(&mut self, path: &Path, text: &str) -> io::Result<()> {
        let new = Temporary::new(folder_of(path), Readers::Owner)?;
        new.as_file().write_all(text.as_bytes())?;
        lock(new.as_file());
        let if_exists = IfExists::replace_if(self.held.is_some());
        // There, a file that is open cannot be replaced.
        if cfg!(windows) {
            self.held = None;
        }
        self.held = Some(new.publish(path, if_exists)?);
        Ok(())
    }

    pub fn discard(self) {
        if let (Some(path), Some(_)) = (self.target.real_path(), &self.held) {
            let _ = std::fs::remove_file(path);
        }
    }
}

fn open_elsewhere(path: &Path) -> Diagnostic {
    Diagnostic::error(format!("{} is in use: another houserules is saving a game there", path.display()))
        .help("quit that one first, or name another file with `--save`")
}
