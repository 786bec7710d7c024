//! The folder in the user's state folder where unfinished games are kept, unless `--save` names a file.

use std::cmp::Reverse;
use std::fs::{self, DirBuilder};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::{env, io};

use super::lock::{Claim, claim};
use crate::cli::files::{Readers, Temporary, folder_of, real_path};
use crate::limits;

/// No file with another ending is ever removed.
const ENDING: &str = ".kept.game";

fn folder() -> Option<PathBuf> {
    let named = |variable: &str| env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    let usual =
        if cfg!(windows) { named("LOCALAPPDATA") } else { env::home_dir().map(|home| home.join(".local/state")) };
    Some(named("XDG_STATE_HOME").or(usual)?.join("houserules"))
}

/// Makes the folder, and shows that it can be written to.
pub fn ready() -> io::Result<PathBuf> {
    let folder = folder().ok_or_else(|| io::Error::other("there is no home folder"))?;
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let made = builder.recursive(true).create(&folder).and_then(|()| Temporary::new(&folder, Readers::Owner));
    made.map_err(|cause| io::Error::other(format!("cannot write in {}: {cause}", folder.display())))?;
    Ok(folder)
}

/// `rules` is a bundled game or a path.
pub fn fresh_name(rules: &str) -> String {
    let stem = Path::new(rules).file_stem().unwrap_or_default().to_string_lossy();
    let stem: String = stem.chars().filter(|c| c.is_alphanumeric() || "-_".contains(*c)).take(40).collect();
    format!("{stem}-{:08x}{ENDING}", RandomState::new().hash_one(()) as u32)
}

fn is_ours(path: &Path) -> bool {
    path.to_string_lossy().ends_with(ENDING)
}

pub fn holds(path: &Path) -> bool {
    let (path, Some(Ok(folder))) = (real_path(path), folder().map(fs::canonicalize)) else { return false };
    is_ours(&path) && folder_of(&path) == folder
}

/// Removes all but the games that were played last, and those that are open.
pub fn thin_out() {
    let Some(Ok(entries)) = folder().map(fs::read_dir) else { return };
    let paths = entries.flatten().map(|entry| entry.path()).filter(|path| is_ours(path));
    let mut games = Vec::from_iter(paths.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path))));
    games.sort_by_key(|(played, _)| Reverse(*played));
    for (_, path) in games.iter().skip(limits::KEPT_GAMES) {
        if let Ok(Claim::Held(_lock)) = claim(path) {
            let _ = fs::remove_file(path);
        }
    }
}
