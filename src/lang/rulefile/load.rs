//! Finds a rule file and those that it extends, and merges them, parents first.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::bundled::{self, Bundled};
use super::merge::Merger;
use super::model::RuleFile;
use super::names::{Kind, Names};
use super::questions::Questions;
use super::removal::Removal;
use super::{At, Data, Named, decode, inside, sheet, tree};
use crate::lang::diagnostics::{Diagnostic, Diagnostics, Problem, Source, Sources, Span};
use crate::lang::ir::Probes;
use crate::limits;

const FORMAT: i64 = 1;

/// An editor's texts, which are read in place of their files. The key is [`Location::identity`].
pub type Unsaved = HashMap<PathBuf, Arc<Source>>;

#[derive(Clone, Debug)]
pub enum Location {
    Bundled(Bundled),
    File(PathBuf),
    /// Text that is in no file, and so can extend only what is bundled. Its lines that start with `#|` are its spreadsheet.
    #[cfg(any(test, fuzzing))]
    Text(Arc<Source>),
}

impl Location {
    /// Reads the RULES argument of a command.
    pub fn parse(rules: &str) -> Result<Self, Diagnostic> {
        if bundled::all().iter().any(|file| file.is_part() && file.name == rules) && !Path::new(rules).exists() {
            return Err(Diagnostic::error(format!("`{rules}` is a part for games to extend, and no whole game"))
                .help(format!("`houserules explain {rules} --source` prints it")));
        } else if rules.contains(std::path::is_separator) || has_toml_ending(rules) {
            return Ok(Self::File(rules.into()));
        }
        let games = bundled::games();
        if games.iter().all(|game| game.name != rules) && Path::new(&format!("{rules}.toml")).is_file() {
            return Err(Diagnostic::error(format!("there is no bundled game called `{rules}`"))
                .help(format!("did you mean `{rules}.toml`?")));
        }
        games.iter().find(|game| game.name == rules).cloned().map(Self::Bundled).ok_or_else(|| {
            let problem = Problem::unknown(Span::default(), "bundled game", rules, games.iter().map(|game| &game.name));
            problem
                .locate(&Sources::default())
                .help("`houserules list` shows them all; a file of your own ends in `.toml`")
        })
    }

    /// As `parse`, but a bundled part may be named too.
    pub fn parse_any(rules: &str) -> Result<Self, Diagnostic> {
        let parts = || bundled::all().iter().filter(|file| file.is_part());
        match parts().find(|part| part.name == rules) {
            Some(part) => Ok(Self::Bundled(part.clone())),
            None if rules.starts_with("parts/") && !has_toml_ending(rules) && !Path::new(rules).is_file() => {
                let problem = Problem::unknown(Span::default(), "bundled part", rules, parts().map(|part| &part.name));
                Err(problem.or_help("a game's `extends` names its parts").locate(&Sources::default()))
            }
            // As messages and `explain` name them.
            None if !Path::new(rules).exists()
                && let Some(file) =
                    bundled::all().iter().find(|file| rules.strip_prefix("rules/") == Some(&file.path)) =>
            {
                Ok(Self::Bundled(file.clone()))
            }
            None => Self::parse(rules),
        }
    }

    /// As messages show it.
    pub fn name(&self) -> String {
        match self {
            Self::Bundled(file) => format!("rules/{}", file.path),
            Self::File(path) => path.display().to_string(),
            #[cfg(any(test, fuzzing))]
            Self::Text(source) => source.name.clone(),
        }
    }

    pub fn identity(&self) -> PathBuf {
        match self {
            Self::File(path) => path.canonicalize().unwrap_or_else(|_| path.clone()),
            _ => self.name().into(),
        }
    }

    /// A part is a piece of the game that extends it, and no parent.
    pub fn is_part(&self) -> bool {
        match self {
            Self::Bundled(file) => file.is_part(),
            Self::File(path) => {
                path.parent().is_some_and(|folder| folder.iter().rev().take(2).any(|name| name == "parts"))
            }
            #[cfg(any(test, fuzzing))]
            Self::Text(_) => false,
        }
    }

    pub fn read(&self, with_scenarios: bool) -> Result<Arc<Source>, Diagnostic> {
        match self {
            Self::Bundled(file) => {
                Ok(Source::new(self.name(), if with_scenarios { file.text() } else { file.without_scenarios() }))
            }
            Self::File(path) => Source::open(path, limits::RULE_FILE_BYTES),
            #[cfg(any(test, fuzzing))]
            Self::Text(source) => Ok(source.clone()),
        }
    }

    pub fn parent(&self, entry: &At<Data>, unsaved: &Unsaved) -> Result<Self, Problem> {
        let Data::Text(name) = &entry.value else {
            return Err(Problem::error(entry.span, "`extends` takes a name or a path in quotes, or a list of them"));
        };
        // Only `.toml` files are opened, so that a stranger's rules cannot show any other file.
        if let (true, Self::File(child)) = (has_toml_ending(name), self) {
            let path = child.parent().unwrap_or(Path::new("")).join(name);
            if path.is_file() || unsaved.contains_key(&path) {
                return Ok(Self::File(path));
            }
            let problem = Problem::error(entry.span, format!("there is no file {}", path.display()));
            return Err(problem.help("a path starts from this file's folder; a bundled game is named without `.toml`"));
        }
        let all = bundled::all();
        all.iter().find(|file| file.name == *name).cloned().map(Self::Bundled).ok_or_else(|| {
            Problem::unknown(entry.span, "bundled game or part", name, all.iter().map(|file| &file.name))
                .or_help("`houserules list` shows them all; a file of your own ends in `.toml`")
        })
    }
}

pub fn has_toml_ending(name: &str) -> bool {
    name.to_ascii_lowercase().ends_with(".toml")
}

/// Without its parent, nearly all of a variant would look wrong, so this mistake is reported alone.
fn misplaced_extends(file: &tree::Table) -> Option<Span> {
    if file.contains_key("extends") {
        return None;
    }
    let inner = file.values().find_map(|item| match &item.value {
        Data::Table(table) => table.get_key_value("extends"),
        _ => None,
    });
    inner.map(|(key, _)| key.span)
}

/// A parameter's value from `--set` or from a scenario.
#[derive(Clone, Debug)]
pub struct Setting {
    pub name: At<String>,
    pub value: At<Data>,
}

/// A strategy as `--agent` names it, with its own values of parameters.
#[derive(Clone, Debug)]
pub struct StrategyUse {
    pub name: At<String>,
    pub settings: Vec<Setting>,
}

/// A rule file merged with all that it extends.
#[derive(Clone, Debug)]
pub struct RuleSet {
    pub file: RuleFile,
    /// The same, before it was given a shape.
    pub tree: Data,
    pub sources: Sources,
    /// What the file extends directly.
    pub parents: Vec<Location>,
    pub settings: Vec<Setting>,
    pub strategies_in_use: Vec<StrategyUse>,
    pub questions: Questions,
    pub probes: Option<Arc<Probes>>,
    /// It is a mutant, or has probes. What only protects an author from a slip is not checked again.
    pub is_altered: bool,
    /// Mistakes that didn't stop the loading.
    pub problems: Vec<Problem>,
    pub replaced_words: HashSet<String>,
    pub(super) removals: Vec<Removal>,
    /// The whole of each file, parents first, and whether it is the first file or one of its parts.
    pub files: Vec<(Span, bool)>,
    /// The whole of each spreadsheet, with the number of the file that names it.
    sheets: Vec<(Span, usize)>,
    /// By file.
    pub locations: Vec<Location>,
    names: Names,
}

impl RuleSet {
    /// `settings` are `NAME=VALUE`.
    pub fn load(location: &Location, settings: &[String]) -> Result<Self, Diagnostics> {
        Self::load_all(std::slice::from_ref(location), settings)
    }

    /// As `load`, for the commands that look at `[tests]`.
    pub fn load_with_scenarios(location: &Location, settings: &[String]) -> Result<Self, Diagnostics> {
        Self::load_by(Loader { wants_scenarios: true, ..Loader::default() }, std::slice::from_ref(location), settings)
    }

    /// As `load_with_scenarios`, for an editor.
    pub fn load_unsaved(locations: &[Location], unsaved: Unsaved) -> Result<Self, Diagnostics> {
        Self::load_by(Loader { wants_scenarios: true, unsaved, ..Loader::default() }, locations, &[])
    }

    /// Merges several files, as one that extended them and said nothing more.
    pub fn load_all(locations: &[Location], settings: &[String]) -> Result<Self, Diagnostics> {
        Self::load_by(Loader::default(), locations, settings)
    }

    fn load_by(mut loader: Loader, locations: &[Location], settings: &[String]) -> Result<Self, Diagnostics> {
        let mut parents = Vec::new();
        for location in locations {
            parents.extend(loader.visit(location, true)?);
        }
        let Loader { merger, mut sources, files, locations, .. } = loader;
        let Merger { mut merged, mut problems, replaced_words, names, removals, .. } = merger;
        let sheets =
            sheet::Reader { files: &files, locations: &locations, sources: &mut sources, warnings: &mut problems }
                .fill_packs(&mut merged)?;
        let settings = settings.iter().map(|text| setting("--set", text, &mut sources, &mut problems));
        let settings = settings.collect::<Result<_, _>>()?;
        let tree = Data::Table(Named(merged));
        let file = decode::decode(&tree, &mut problems);
        let settings = inside::of_whole_parameters(settings, &file, &mut problems);
        Ok(Self {
            file,
            tree,
            strategies_in_use: Vec::new(),
            questions: Questions::default(),
            probes: None,
            is_altered: false,
            names,
            sources,
            parents,
            settings,
            problems,
            replaced_words,
            removals,
            files,
            sheets,
            locations,
        })
    }

    /// A copy in which `edit` has been at the merged tree, and at the value of each setting.
    pub fn altered(&self, edit: impl Fn(&mut At<Data>)) -> Self {
        let mut set = Self { is_altered: true, ..self.clone() };
        let mut tree = At { value: set.tree, span: Span::default() };
        edit(&mut tree);
        set.settings.iter_mut().for_each(|setting| edit(&mut setting.value));
        set.file = decode::decode(&tree.value, &mut set.problems);
        Self { tree: tree.value, ..set }
    }

    /// What a file says about play, before it is merged.
    pub fn written_in(&self, file: Span) -> Named<At<Data>> {
        let mut table = tree::parse(&self.sources.text(file), file.start, &mut Vec::new()).unwrap_or_default();
        table.retain(|key, _| !matches!(key.as_str(), "extends" | "format" | "tests"));
        Named(table)
    }

    /// The same rules, as if the entry or the setting whose key is at this place had not been written.
    pub fn without(&self, entry: Span) -> Option<Self> {
        fn leave_out(table: &mut tree::Table, entry: Span) {
            table.retain(|key, _| key.span != entry);
            table.values_mut().filter_map(tree::table_in).for_each(|inner| leave_out(inner, entry));
        }
        let mut merger = Merger::default();
        for (file, _) in &self.files {
            let Named(mut table) = self.written_in(*file);
            leave_out(&mut table, entry);
            merger.add(table);
        }
        let Merger { mut merged, mut problems, names, .. } = merger;
        let (mut sources, files, locations) = (self.sources.clone(), &self.files, &self.locations);
        let reader = sheet::Reader { files, locations, sources: &mut sources, warnings: &mut problems };
        let sheets = reader.fill_packs(&mut merged).ok()?;
        let tree = Data::Table(Named(merged));
        let file = decode::decode(&tree, &mut problems);
        let settings = self.settings.iter().filter(|setting| setting.name.span != entry).cloned().collect();
        Some(Self { file, tree, sources, settings, problems, sheets, names, is_altered: true, ..self.clone() })
    }

    /// `settings` are `NAME=VALUE`.
    pub fn use_strategy(&mut self, name: &str, settings: &[String]) -> Result<(), Diagnostic> {
        let base = self.sources.add(Source::new("--agent", name));
        let name = At { value: name.to_owned(), span: (base..base + name.len()).into() };
        let settings = settings.iter().map(|text| setting("--agent", text, &mut self.sources, &mut self.problems));
        let settings = settings.collect::<Result<_, _>>()?;
        self.strategies_in_use.push(StrategyUse { name, settings });
        Ok(())
    }

    /// Whether `--set` reaches a parameter of this name.
    pub fn has_param(&self, name: &str) -> bool {
        inside::parameter_in(&self.file, name).is_some() || self.member_field(name).is_some()
    }

    /// The number of the file that declared this name first, if whoever wrote `place` could know of it.
    pub fn declared_before(&self, kind: Kind, name: &str, place: Span) -> Option<usize> {
        let declaring = self.names.first_file(kind, name)?;
        let is_bundled = |file: usize| matches!(self.locations[file], Location::Bundled(_));
        let could_know = |file: usize| declaring <= file && (is_bundled(declaring) || !is_bundled(file));
        self.file_of(place).is_none_or(could_know).then_some(declaring)
    }

    /// Whether `a` is in a file that was laid over the file of `b`.
    pub fn is_merged_later(&self, a: Span, b: Span) -> bool {
        self.file_of(a) > self.file_of(b)
    }

    /// Whether the author can mend what stands here, as opposed to having inherited it.
    pub fn is_own(&self, span: Span) -> bool {
        self.file_of(span).is_some_and(|index| self.files[index].1)
    }

    pub fn is_in_a_sheet(&self, span: Span) -> bool {
        self.sheets.iter().any(|(sheet, _)| sheet.touches(span.start))
    }

    /// The rule files, parents first, and then the spreadsheets.
    pub fn files_read(&self) -> impl Iterator<Item = String> {
        let spans = self.files.iter().map(|(file, _)| *file).chain(self.sheets.iter().map(|(sheet, _)| *sheet));
        spans.filter_map(|span| self.sources.place(span)).map(|place| place.source.name.clone())
    }

    /// A spreadsheet counts as a part of the file that names it.
    fn file_of(&self, span: Span) -> Option<usize> {
        let of_sheet = || self.sheets.iter().find(|(sheet, _)| sheet.touches(span.start)).map(|(_, file)| *file);
        self.files.iter().position(|(file, _)| file.touches(span.start)).or_else(of_sheet)
    }
}

#[derive(Default)]
struct Loader {
    wants_scenarios: bool,
    unsaved: Unsaved,
    sources: Sources,
    merger: Merger,
    /// The files being loaded, outermost first, each with its name.
    chain: Vec<(PathBuf, String)>,
    merged: HashSet<PathBuf>,
    files: Vec<(Span, bool)>,
    /// By file.
    locations: Vec<Location>,
}

impl Loader {
    /// Returns the file's direct parents. `own` files, the first and its parts, bring their scenarios.
    fn visit(&mut self, location: &Location, own: bool) -> Result<Vec<Location>, Diagnostics> {
        let identity = location.identity();
        if self.merged.contains(&identity) {
            return Ok(Vec::new());
        }
        let source = match self.unsaved.get(&identity) {
            Some(source) => {
                Source::require_size(&source.name, source.text.len(), limits::RULE_FILE_BYTES).map(|()| source.clone())
            }
            None => location.read(own && self.wants_scenarios),
        }?;
        let base = self.sources.add(source.clone());
        let mut table = tree::parse(&source.text, base, &mut self.merger.problems)
            .map_err(|problems| Diagnostics(problems.into_iter().map(|problem| self.locate(problem)).collect()))?;
        if let Some(format) = table.get("format").filter(|format| format.value != Data::Number(FORMAT)) {
            let problem = Problem::error(format.span, format!("this houserules reads only `format = {FORMAT}`"));
            return Err(self
                .locate(problem.help("the number has no quotes; a higher one needs a newer houserules"))
                .into());
        }
        if let Some(misplaced) = misplaced_extends(&table) {
            let problem =
                Problem::error(misplaced, "`extends` stands below a heading, so it is read as a part of that table");
            return Err(self.locate(problem.help("move it to the top of the file")).into());
        }
        self.chain.push((identity.clone(), location.name()));
        let mut parents = Vec::new();
        for entry in table.shift_remove("extends").iter().flat_map(|extends| extends.items()) {
            let parent = location.parent(entry, &self.unsaved).map_err(|problem| self.locate(problem))?;
            self.check_chain(&parent, entry.span).map_err(|problem| self.locate(problem))?;
            self.visit(&parent, own && parent.is_part())?;
            parents.push(parent);
        }
        self.chain.pop();
        if !own {
            table.shift_remove("tests");
        }
        self.merger.add(table);
        self.merged.insert(identity);
        self.locations.push(location.clone());
        self.files.push(((base..base + source.text.len()).into(), own));
        Ok(parents)
    }

    fn check_chain(&self, parent: &Location, span: Span) -> Result<(), Problem> {
        let identity = parent.identity();
        let message = if let Some(first) = self.chain.iter().position(|(other, _)| *other == identity) {
            let names: Vec<&str> = self.chain[first..].iter().map(|(_, name)| name.as_str()).collect();
            format!("these files extend each other in a circle: {} -> {}", names.join(" -> "), names[0])
        } else if self.chain.len() > limits::EXTENDS_DEPTH {
            format!("`extends` goes more than {} files deep, which is the limit", limits::EXTENDS_DEPTH)
        } else if self.chain.len() + self.merged.len() >= limits::RULE_FILES && !self.merged.contains(&identity) {
            format!("this game has more than {} rule files, which is the limit", limits::RULE_FILES)
        } else {
            return Ok(());
        };
        Err(Problem::error(span, message))
    }

    fn locate(&self, problem: Problem) -> Diagnostic {
        problem.locate(&self.sources)
    }
}

/// `flag` is the one that gave it.
fn setting(flag: &str, text: &str, sources: &mut Sources, problems: &mut Vec<Problem>) -> Result<Setting, Diagnostic> {
    let Some((name, value)) = text.split_once('=') else {
        let form = if flag == "--set" { "NAME=VALUE" } else { "STRATEGY:NAME=VALUE" };
        return Err(Diagnostic::error(format!("`{flag} {text}` gives no value")).help(format!("write `{flag} {form}`")));
    };
    let (name, value) = (name.trim(), value.trim());
    let base = sources.add(Source::new(flag, &format!("{name}={value}")));
    let value = tree::parse_value(value, base + name.len() + 1, problems);
    Ok(Setting { name: At { value: name.to_owned(), span: (base..base + name.len()).into() }, value })
}
