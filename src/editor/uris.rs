//! The protocol's names for files, and copies of the bundled files that an editor can open.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use fluent_uri::Uri as ParsedUri;
use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tempfile::TempDir;

use crate::lang::rulefile::bundled::Bundled;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b':');
/// What stands before a path: on Windows, `C:` follows a slash of its own.
const SCHEME: &str = if cfg!(windows) { "file:///" } else { "file://" };

/// Editors leave characters bare that the parser allows only when they are escaped, such as `é` and `[`.
const BARE: &AsciiSet = &ESCAPED.remove(b'%');

/// A text that is in no file, such as `untitled:1`, keeps that as its name.
pub fn path_of(uri: &Uri) -> PathBuf {
    let uri = uri.to_string();
    file_path(&uri).unwrap_or(uri).into()
}

fn file_path(uri: &str) -> Option<String> {
    let uri = ParsedUri::parse(utf8_percent_encode(uri, BARE).to_string()).ok()?;
    if !uri.scheme().as_str().eq_ignore_ascii_case("file") {
        return None;
    }
    let path = percent_decode_str(uri.path().as_str()).decode_utf8_lossy();
    let host = uri.authority().map_or("", |authority| authority.as_str());
    if !host.is_empty() && !host.eq_ignore_ascii_case("localhost") {
        // Only Windows has paths to another machine.
        return cfg!(windows).then(|| format!("//{}{path}", percent_decode_str(host).decode_utf8_lossy()));
    }
    let has_drive = cfg!(windows) && path.starts_with('/') && path.get(2..3) == Some(":");
    Some(path[usize::from(has_drive)..].to_owned())
}

pub fn uri_of(path: &Path) -> Uri {
    let path = path.to_string_lossy().trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/");
    format!("{SCHEME}{}", utf8_percent_encode(&path, ESCAPED)).into()
}

pub type WriteCopy = fn(&Path, &str) -> anyhow::Result<()>;

/// They stand in a temporary folder, which goes on `shutdown`, or else when the server ends.
pub struct Copies {
    folder: OnceCell<Option<TempDir>>,
    write: WriteCopy,
}

impl Copies {
    pub fn new(write: WriteCopy) -> Self {
        Self { folder: OnceCell::new(), write }
    }

    pub fn remove(&mut self) {
        self.folder.take();
    }

    /// `None` if it cannot be written.
    pub fn path_of(&self, file: &Bundled) -> Option<PathBuf> {
        let folder = self.folder.get_or_init(|| TempDir::with_prefix("houserules-").ok()).as_ref()?;
        let path = folder.path().join("rules").join(&file.path);
        (path.is_file() || (self.write)(&path, file.text()).is_ok()).then_some(path)
    }
}
