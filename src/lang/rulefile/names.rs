//! A name means what it meant to the file that wrote it, whatever later files declare.

use foldhash::HashMap;

use super::Data;
use super::pattern::{Pattern, pattern};
use super::tree::Table;

/// What a name is declared as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A parameter, or a field of the input.
    Value,
    Function,
    Event,
    Choice,
    Type,
}

/// The parameters of tiles, camps and roles have been moved to `params` by then.
const DECLARATIONS: &[(Pattern, Kind)] = &[
    (pattern("params|packs.*"), Kind::Value),
    (pattern("input.fields.*"), Kind::Value),
    (pattern("input.games.fields.*"), Kind::Value),
    (pattern("functions.*"), Kind::Function),
    (pattern("events|phases.*"), Kind::Event),
    (pattern("choices.*"), Kind::Choice),
    (pattern("enums|dice.*"), Kind::Type),
];

/// Whether the key at this path declares a name that code may use by itself.
pub fn declares_a_name(path: &[String]) -> bool {
    DECLARATIONS.iter().any(|(pattern, _)| pattern.fits(path))
}

/// The file that first declared each name. Files are counted in the order in which they are merged.
#[derive(Clone, Debug, Default)]
pub struct Names {
    first_files: HashMap<(Kind, String), usize>,
    files: usize,
}

impl Names {
    pub fn first_file(&self, kind: Kind, name: &str) -> Option<usize> {
        self.first_files.get(&(kind, name.to_owned())).copied()
    }

    pub fn add_file(&mut self, file: &Table) {
        self.add_table(file, &mut Vec::new());
        self.files += 1;
    }

    fn add_table<'t>(&mut self, table: &'t Table, path: &mut Vec<&'t str>) {
        for (key, item) in table {
            path.push(key);
            if let Some((_, kind)) = DECLARATIONS.iter().find(|(pattern, _)| pattern.fits(path)) {
                self.first_files.entry((*kind, key.value.clone())).or_insert(self.files);
            } else if let Data::Table(inner) = &item.value
                && (path.len() == 1 || (path[0] == "input" && path.len() < 4))
            {
                self.add_table(&inner.0, path);
            }
            path.pop();
        }
    }
}
