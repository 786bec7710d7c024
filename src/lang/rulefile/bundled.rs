//! The rule files under rules/, which are compiled into the program.

use std::sync::LazyLock;

use include_dir::{Dir, File, include_dir};

static RULES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/rules");

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundled {
    /// A game's file stem, or a part's path without `.toml`.
    pub name: String,
    /// The path below rules/.
    pub path: String,
    bytes: &'static [u8],
}

impl Bundled {
    fn new(file: &'static File<'_>) -> Option<Self> {
        let path = file.path().to_str()?.replace('\\', "/");
        let stem = path.strip_suffix(".toml")?;
        let name = if stem.starts_with("parts/") { stem } else { stem.rsplit('/').next()? };
        Some(Self { name: name.to_owned(), bytes: file.contents(), path })
    }

    /// Decoded only when it is wanted, so that a command reads no game but its own.
    pub fn text(&self) -> &'static str {
        str::from_utf8(self.bytes).expect("every bundled file is UTF-8")
    }

    /// Scenarios stand last in a bundled file and are half of its text, so play needn't parse them.
    pub fn without_scenarios(&self) -> &'static str {
        let text = self.text();
        text.find("\n[tests.").map_or(text, |at| &text[..at])
    }

    /// The path and the text of a file in the same folder.
    pub fn neighbour(&self, name: &str) -> Option<(String, &'static str)> {
        let path = format!("{}{name}", &self.path[..self.path.rfind('/').map_or(0, |slash| slash + 1)]);
        let text = RULES.get_file(&path)?.contents_utf8()?;
        Some((path, text))
    }

    pub fn is_part(&self) -> bool {
        self.name.starts_with("parts/")
    }
}

/// Games and parts, by name.
pub fn all() -> &'static [Bundled] {
    static ALL: LazyLock<Vec<Bundled>> = LazyLock::new(find_all);
    &ALL
}

fn find_all() -> Vec<Bundled> {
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
    all().iter().filter(|file| !file.is_part()).cloned().collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn nothing_but_scenarios_follows_the_first_scenario() {
        for file in super::all() {
            let mut whole: toml::Table = file.text().parse().unwrap();
            whole.remove("tests");
            assert_eq!(whole, file.without_scenarios().parse().unwrap(), "{}", file.name);
        }
    }
}
