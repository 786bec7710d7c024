//! The open documents, and the games that they are in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{TextDocumentContentChangeEvent as Change, Uri};
use indexmap::IndexMap;

use super::positions::Lines;
use super::statements;
use super::uris::{self, Copies, WriteCopy};
use crate::lang::diagnostics::{Diagnostics, Place, Source};
use crate::lang::rulefile::{Location, RuleSet, Unsaved, bundled, has_toml_ending};
use crate::limits;

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    pub lines: Lines,
    /// The text with its broken lines blanked out, so that it is valid TOML and every offset stays.
    pub mended: Arc<Source>,
    pub path: PathBuf,
}

impl Document {
    fn new(uri: Uri, version: i32, text: &str) -> Self {
        let path = uris::path_of(&uri);
        let source = Source::new(path.display().to_string(), text);
        let fits = source.text.len() as u64 <= limits::RULE_FILE_BYTES;
        let mended = if fits { Source::new(&source.name, &statements::mend(&source.text)) } else { source.clone() };
        Self { uri, version, lines: Lines::new(&source), mended, path }
    }

    pub fn text(&self) -> &str {
        &self.lines.source.text
    }

    pub fn name(&self) -> &str {
        &self.lines.source.name
    }

    pub fn location(&self) -> Location {
        Location::File(self.path.clone())
    }

    pub fn has(&self, place: &Place) -> bool {
        place.source.name == self.name()
    }

    /// The offset of its first byte among the sources of a rule set.
    pub fn base_in(&self, set: &RuleSet) -> Option<usize> {
        let is_this = |file: &_| set.sources.place(*file).is_some_and(|place| self.has(&place));
        set.files.iter().map(|(file, _)| *file).find(is_this).map(|file| file.start)
    }
}

#[derive(Clone, Copy)]
pub enum Texts {
    AsTyped,
    Mended,
}

pub struct Workspace {
    documents: IndexMap<Uri, Document>,
    copies: Copies,
}

impl Workspace {
    pub fn new(write_copy: WriteCopy) -> Self {
        Self { documents: IndexMap::new(), copies: Copies::new(write_copy) }
    }

    pub fn get(&self, uri: &Uri) -> Option<&Document> {
        self.documents.get(uri)
    }

    pub fn open(&mut self, uri: Uri, version: i32, text: &str) -> &Document {
        let (index, _) = self.documents.insert_full(uri.clone(), Document::new(uri, version, text));
        &self.documents[index]
    }

    /// The server asks for whole texts, but takes edits too.
    pub fn change(&mut self, uri: Uri, version: i32, changes: Vec<Change>) -> Option<&Document> {
        let mut text = self.get(&uri)?.text().to_owned();
        for change in changes {
            text = match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => whole.text,
                Change::TextDocumentContentChangePartial(edit) => {
                    let lines = Lines::new(&Source::new("", &text));
                    let (old, start) = (&lines.source.text, lines.offset(edit.range.start));
                    [&old[..start], &edit.text, &old[lines.offset(edit.range.end).max(start)..]].concat()
                }
            };
        }
        Some(self.open(uri, version, &text))
    }

    pub fn close(&mut self, uri: &Uri) {
        self.documents.shift_remove(uri);
    }

    pub fn remove_copies(&mut self) {
        self.copies.remove();
    }

    pub fn unsaved(&self, texts: Texts) -> Unsaved {
        let text = |document: &Document| match texts {
            Texts::AsTyped => document.lines.source.clone(),
            Texts::Mended => document.mended.clone(),
        };
        self.documents.values().map(|document| (document.location().identity(), text(document))).collect()
    }

    /// The game that a document is in, with `own` as the document's text.
    pub fn load(&self, document: &Document, own: Arc<Source>, others: Texts) -> Result<RuleSet, Diagnostics> {
        let game = self.game_of_part(document).unwrap_or_else(|| document.location());
        self.load_game(game, document, own, others)
    }

    fn load_game(
        &self,
        game: Location,
        document: &Document,
        own: Arc<Source>,
        others: Texts,
    ) -> Result<RuleSet, Diagnostics> {
        let mut unsaved = self.unsaved(others);
        // A file at the path of a bundled part is that part, or our copy of it.
        let is_this =
            |file: &&bundled::Bundled| file.is_part() && document.path.ends_with(Path::new("rules").join(&file.path));
        let as_bundled = bundled::all().iter().find(is_this).cloned().map(Location::Bundled);
        unsaved.extend(
            as_bundled.into_iter().chain([document.location()]).map(|location| (location.identity(), own.clone())),
        );
        RuleSet::load_unsaved(&[game], unsaved)
    }

    /// A part is no whole game, so it is checked in one that names it: an open one, one beside its folder, or a bundled one.
    fn game_of_part(&self, part: &Document) -> Option<Location> {
        let stem = if part.location().is_part() { part.path.file_stem()?.to_str()? } else { return None };
        let folder = part.path.ancestors().find(|folder| folder.ends_with("parts"))?.parent()?;
        let open = self.documents.values().filter(|document| document.text().contains(stem)).map(Document::location);
        let names_it =
            |path: &PathBuf| Source::open(path, limits::RULE_FILE_BYTES).is_ok_and(|file| file.text.contains(stem));
        let beside = rule_files_in(folder).into_iter().filter(names_it).map(Location::File);
        let bundled = bundled::games().into_iter().filter(|game| game.text().contains(stem)).map(Location::Bundled);
        open.chain(beside).chain(bundled).filter(|game| !game.is_part()).find(|game| {
            let set = self.load_game(game.clone(), part, Source::new(part.name(), ""), Texts::Mended);
            set.is_ok_and(|set| part.base_in(&set).is_some())
        })
    }

    /// A place as an editor can open it.
    pub fn locate(&self, place: &Place) -> Option<gen_lsp_types::Location> {
        let name = &place.source.name;
        let bundled = bundled::all().iter().cloned().map(Location::Bundled).find(|file| file.name() == *name);
        let uri = self.uri_of(&bundled.unwrap_or_else(|| Location::File(name.into())))?;
        Some(gen_lsp_types::Location { uri, range: Lines::new(&place.source).range(place.range.clone()) })
    }

    pub fn uri_of(&self, file: &Location) -> Option<Uri> {
        if let Location::Bundled(file) = file {
            return self.copies.path_of(file).map(|path| uris::uri_of(&path));
        }
        let path = file.identity();
        let open = self.documents.values().find(|document| document.location().identity() == path);
        Some(open.map_or_else(|| uris::uri_of(&path), |document| document.uri.clone()))
    }
}

/// In order of name.
pub fn rule_files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<PathBuf> =
        paths.filter(|path| has_toml_ending(&path.to_string_lossy()) && path.is_file()).collect();
    files.sort();
    files
}
