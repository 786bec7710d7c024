//! The rule files under rules/, which are compiled into the program.

use include_dir::{Dir, File, include_dir};

static RULES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/rules");

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundled {
    /// A game's file stem, or a part's path without `.toml`.
    pub name: String,
    /// The path below rules/.
    pub path: String,
    pub text: &'static str,
}

impl Bundled {
    fn new(file: &'static File<'_>) -> Option<Self> {
        let path = file.path().to_str()?.replace('\\', "/");
        let stem = path.strip_suffix(".toml")?;
        let name = if stem.starts_with("parts/") { stem } else { stem.rsplit('/').next()? };
        Some(Self { name: name.to_owned(), text: file.contents_utf8()?, path })
    }

    pub fn is_part(&self) -> bool {
        self.name.starts_with("parts/")
    }
}

/// Games and parts, by name.
pub fn all() -> Vec<Bundled> {
    let mut found = Vec::new();
    let mut folders = vec![&RULES];
    while let Some(folder) = folders.pop() {
        found.extend(folder.files().filter_map(Bundled::new));
        folders.extend(folder.dirs());
    }
    found.sort_by(|a, b| a.name.cmp(&b.name));
    found
}

pub fn games() -> Vec<Bundled> {
    all().into_iter().filter(|file| !file.is_part()).collect()
}
