//! A name means what it meant to the file that wrote it, whatever later files declare.

use foldhash::HashMap;

use super::pattern::{Pattern, pattern};
use super::tree::{Table, table_in};
use super::{At, Data};
use crate::diagnostics::Problem;
use crate::syntax::{Renaming, words};

/// What a name is declared as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A parameter, or a field of the input.
    Value,
    Function,
    Event,
    Choice,
    Type,
    State,
    /// A rule or an ending.
    Rule,
}

const DECLARATIONS: &[(Pattern, Kind)] = &[
    (pattern("params|packs.*"), Kind::Value),
    (pattern("tiles|camps|roles.*.params.*"), Kind::Value),
    (pattern("input.fields.*"), Kind::Value),
    (pattern("input.games.fields.*"), Kind::Value),
    (pattern("functions.*"), Kind::Function),
    (pattern("events|phases.*"), Kind::Event),
    (pattern("choices.*"), Kind::Choice),
    (pattern("enums|dice.*"), Kind::Type),
    (pattern("state|timers.*.*"), Kind::State),
    (pattern("tiles|camps|roles.*.state|timers.*"), Kind::State),
    (pattern("rules|endings.*"), Kind::Rule),
    (pattern("tiles|camps|roles.*.rules|endings.*"), Kind::Rule),
];

/// Keys whose text is a name or a path, and no expression.
const NAMING_KEYS: &[&str] = &["on", "before", "after", "secret"];

struct Declaration {
    path: Vec<String>,
    key: At<String>,
    kind: Kind,
    /// It says `override` or `remove`.
    is_an_edit: bool,
}

impl Declaration {
    /// Whether one would replace the other, or make a use of it unclear.
    fn clashes_with(&self, other: &Self) -> bool {
        match (self.kind, other.kind) {
            (Kind::Rule, _) | (_, Kind::Rule) => self.path == other.path,
            // A call goes by the order of the files.
            (Kind::Choice, _) | (_, Kind::Choice) => false,
            (own, theirs) => self.key == other.key && (own == Kind::State) == (theirs == Kind::State),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Names {
    /// Files are counted in the order in which they are merged.
    first_files: HashMap<(Kind, String), usize>,
    /// Each holds in the files before the one with this number.
    renamings: Vec<(usize, Renaming)>,
}

impl Names {
    pub fn first_file(&self, kind: Kind, name: &str) -> Option<usize> {
        self.first_files.get(&(kind, name.to_owned())).copied()
    }

    pub fn renamings_in(&self, file: usize) -> Vec<Renaming> {
        self.renamings.iter().filter(|(later, _)| file < *later).map(|(_, renaming)| renaming.clone()).collect()
    }
}

/// Watches the files go by as they are merged.
#[derive(Default)]
pub struct Registry {
    pub names: Names,
    /// What a file has listed under `added`.
    added: Vec<Declaration>,
    files: usize,
}

impl Registry {
    /// Where the next file declares a name that a parent has added, the parent's gets another.
    pub fn make_way(&mut self, merged: &mut Table, file: &mut Table, problems: &mut Vec<Problem>) {
        for own in declarations(file) {
            while let Some(index) = self.added.iter().position(|added| added.clashes_with(&own)) {
                let is_param = |declaration: &Declaration| declaration.path.iter().any(|key| key == "params");
                let are_params = is_param(&own) && is_param(&self.added[index]);
                // A parameter that its file doesn't read can only be meant for the parent.
                if own.is_an_edit || (are_params && !mentions(file, &own.key)) {
                    drop_needless_flag(file, &own);
                    break;
                }
                let added = self.added.remove(index);
                if are_params {
                    let message = format!("this `{}` is a new parameter, apart from the inherited one", own.key);
                    let help = "to change the inherited one, write `{ value = ..., override = true }`";
                    problems
                        .push(Problem::warning(own.key.span, message).related(added.key.span, "that one").help(help));
                }
                self.rename(merged, &added);
            }
            self.names.first_files.entry((own.kind, own.key.value)).or_insert(self.files);
        }
        self.files += 1;
    }

    fn rename(&mut self, merged: &mut Table, added: &Declaration) {
        let (from, to) = (&added.key.value, format!("inherited_{}", added.key));
        for declaration in declarations(merged).iter().filter(|other| other.clashes_with(added)) {
            let Some(table) = table_at(merged, &declaration.path[..declaration.path.len() - 1]) else { continue };
            if let Some((index, key, item)) = table.shift_remove_full(from.as_str()) {
                table.shift_insert(index, At { value: to.clone(), span: key.span }, item);
            }
            let first = self.names.first_files.remove(&(declaration.kind, from.clone()));
            self.names.first_files.extend(first.map(|first| ((declaration.kind, to.clone()), first)));
        }
        let is_meant = |key: &str, text: &str| match added.kind {
            Kind::Rule => matches!(key, "before" | "after") && added.path.join(".").ends_with(text),
            Kind::Event => key == "on" && text == from,
            Kind::State => key == "secret" || (key == "on" && text != from),
            _ => false,
        };
        visit_naming_keys(merged, &mut |key, text| {
            if text.rsplit('.').next() == Some(from) && is_meant(key, text) {
                text.replace_range(text.len() - from.len().., &to);
            }
        });
        if added.kind != Kind::Rule {
            let renaming = Renaming { from: from.clone(), to, is_field: added.kind == Kind::State };
            self.names.renamings.push((self.files, renaming));
        }
    }

    /// `listed` is a file's `added`, and the file has been merged.
    pub fn mark(&mut self, merged: &Table, listed: &At<Data>, problems: &mut Vec<Problem>) {
        let mut declared: HashMap<String, Declaration> =
            declarations(merged).into_iter().map(|declaration| (declaration.path.join("."), declaration)).collect();
        for entry in listed.items() {
            match declared.remove(&entry.plain()) {
                Some(declaration) => self.added.push(declaration),
                None => problems.push(
                    Problem::error(entry.span, format!("there is no `{}` that could have been added", entry.plain()))
                        .help("give its whole path, as in `functions.toll` or `state.player.cash`"),
                ),
            }
        }
    }
}

fn declarations(file: &Table) -> Vec<Declaration> {
    fn visit<'t>(table: &'t Table, path: &mut Vec<&'t str>, found: &mut Vec<Declaration>) {
        for (key, item) in table {
            path.push(key);
            let inner = if let Data::Table(inner) = &item.value { Some(&inner.0) } else { None };
            match (DECLARATIONS.iter().find(|(pattern, _)| pattern.fits(path)), inner) {
                (Some((_, kind)), _) => {
                    let is_an_edit =
                        inner.is_some_and(|inner| inner.contains_key("override") || inner.contains_key("remove"));
                    found.push(Declaration {
                        path: path.iter().map(|key| (*key).to_owned()).collect(),
                        key: key.clone(),
                        kind: *kind,
                        is_an_edit,
                    });
                }
                (None, Some(inner)) if path.len() < 4 && path[0] != "tests" => visit(inner, path, found),
                _ => {}
            }
            path.pop();
        }
    }
    let mut found = Vec::new();
    visit(file, &mut Vec::new(), &mut found);
    found
}

fn table_at<'t>(table: &'t mut Table, path: &[String]) -> Option<&'t mut Table> {
    path.iter().try_fold(table, |table, key| table_in(table.get_mut(key.as_str())?))
}

/// Parameters and state merge by key, so `override` has done its work once it has got here.
fn drop_needless_flag(file: &mut Table, own: &Declaration) {
    if own.path.iter().any(|key| key == "params" || key == "state") {
        table_at(file, &own.path).map(|table| table.shift_remove("override"));
    }
}

fn mentions(table: &Table, name: &str) -> bool {
    fn is_in(data: &Data, name: &str) -> bool {
        match data {
            Data::Text(text) => words(text).any(|word| word == name),
            Data::List(items) => items.iter().any(|item| is_in(item, name)),
            Data::Table(table) => mentions(&table.0, name),
            Data::Number(_) | Data::Bool(_) => false,
        }
    }
    table.iter().any(|(key, item)| !["tests", "about", "title"].contains(&key.as_str()) && is_in(item, name))
}

fn visit_naming_keys(table: &mut Table, see: &mut impl FnMut(&str, &mut String)) {
    for (key, item) in table {
        let texts = match &mut item.value {
            Data::Table(inner) => {
                visit_naming_keys(&mut inner.0, see);
                continue;
            }
            _ if !NAMING_KEYS.contains(&key.as_str()) => continue,
            Data::List(items) => items.iter_mut().map(|item| &mut item.value).collect(),
            text => vec![text],
        };
        for text in texts {
            if let Data::Text(text) = text {
                see(key, text);
            }
        }
    }
}
