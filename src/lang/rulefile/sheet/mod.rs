//! Packs whose cards come from a spreadsheet. The rows become tables, as if the rule file had them.

mod cards;
mod cells;

use std::path::Path;
use std::sync::Arc;

use super::decode::are_rules;
use super::tree::{Table, table_in};
use super::{At, Data, Location, Named};
use crate::lang::diagnostics::{Diagnostic, Diagnostics, Problem, Source, Sources, Span};
use crate::limits;

pub struct Reader<'a> {
    /// The rule files, parents first.
    pub files: &'a [(Span, bool)],
    pub locations: &'a [Location],
    pub sources: &'a mut Sources,
    pub warnings: &'a mut Vec<Problem>,
}

fn table(entries: Table, span: Span) -> At<Data> {
    At { value: Data::Table(Named(entries)), span }
}

fn has_sheet_ending(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("csv") || ending.eq_ignore_ascii_case("tsv"))
}

impl Reader<'_> {
    /// Gives the whole of each spreadsheet, with the number of the file that names it.
    pub fn fill_packs(mut self, merged: &mut Table) -> Result<Vec<(Span, usize)>, Diagnostics> {
        let Some(packs) = merged.get("packs").and_then(|packs| packs.as_table()) else { return Ok(Vec::new()) };
        if packs.values().all(|pack| pack.get("from").is_none()) {
            return Ok(Vec::new());
        }
        let enums = merged.get("enums").and_then(|enums| enums.as_table()).cloned().unwrap_or_default();
        let packs = merged.get_mut("packs").and_then(table_in).into_iter().flat_map(|packs| packs.values_mut());
        let mut sheets = Vec::new();
        for pack in packs.filter_map(table_in) {
            let Some(At { value: Data::Text(name), span }) = pack.get("from").cloned() else { continue };
            let Some(file) = self.file_of(span) else { continue };
            let source = self.open(&self.locations[file], &name, span)?;
            let base = self.sources.add(source.clone());
            sheets.push((Span::from(base..base + source.text.len()), file));

            let mut cards =
                cards::read(&source.text, base, &enums, self.warnings).map_err(|mistakes| self.refusal(mistakes))?;
            if let Some(written) = pack.get("cards") {
                self.add_written(&mut cards, written, file).map_err(|mistake| self.refusal(vec![mistake]))?;
            }
            self.warn_of_bare_rows(&cards, base);
            pack.insert(At { value: "cards".to_owned(), span }, table(cards, span));
        }
        Ok(sheets)
    }

    fn file_of(&self, span: Span) -> Option<usize> {
        self.files.iter().position(|(file, _)| file.touches(span.start))
    }

    fn refusal(&self, mistakes: Vec<Problem>) -> Diagnostics {
        Diagnostics(mistakes.into_iter().map(|mistake| mistake.locate(self.sources)).collect())
    }

    /// Only a spreadsheet in the rule file's folder is opened, so that a stranger's rules cannot show any other file.
    fn open(&self, rule_file: &Location, name: &str, span: Span) -> Result<Arc<Source>, Diagnostic> {
        let refuse = |message: String, help: &str| Err(Problem::error(span, message).help(help).locate(self.sources));
        if !has_sheet_ending(Path::new(name)) {
            return refuse(format!("`{name}` is no `.csv` or `.tsv` file"), "save the spreadsheet as CSV, in UTF-8");
        }
        let missing = |path: &Path| {
            refuse(format!("there is no file {}", path.display()), "a path starts from this file's folder")
        };
        let folder = match rule_file {
            Location::File(path) => path.parent().unwrap_or(Path::new("")),
            Location::Bundled(file) if let Some((path, text)) = file.neighbour(name) => {
                return Ok(Source::new(format!("rules/{path}"), text));
            }
            #[cfg(any(test, fuzzing))]
            Location::Text(source) => {
                let rows = Vec::from_iter(source.text.lines().filter_map(|line| line.strip_prefix("#|")));
                return Ok(Source::new(name, &rows.join("\n")));
            }
            Location::Bundled(_) => return missing(Path::new(name)),
        };
        let path = folder.join(name);
        let (Ok(real), Ok(real_folder)) = (path.canonicalize(), folder.join(".").canonicalize()) else {
            return missing(&path);
        };
        if !real.starts_with(real_folder) || !has_sheet_ending(&real) || !real.is_file() {
            let message = format!("`{name}` does not lead to a spreadsheet in this file's folder or below");
            return refuse(message, "a rule file can read no other, so copy the spreadsheet there");
        }
        Source::open(&path, limits::RULE_FILE_BYTES)
    }

    /// Lays the cards of the rule files over the rows. A spreadsheet counts for more than the parents of its file.
    fn add_written(&mut self, cards: &mut Table, written: &At<Data>, sheet_file: usize) -> Result<(), Problem> {
        let entries: Vec<(At<String>, At<Data>)> = match &written.value {
            Data::Table(entries) => entries.0.clone().into_iter().collect(),
            _ => {
                let bare =
                    |name: &At<Data>| (At { value: name.plain(), span: name.span }, table(Table::default(), name.span));
                written.items().iter().map(bare).collect()
            }
        };
        for (name, card) in entries {
            let mut fields = match card.value {
                Data::Table(Named(fields)) => fields,
                _ => Table::from_iter([(At { value: "copies".to_owned(), span: name.span }, card)]),
            };
            let Some(row) = cards.get_mut(&name).and_then(table_in) else {
                if fields.len() == 1 && fields.get("rules").is_some_and(|rules| are_rules(rules)) {
                    if self.file_of(name.span) >= Some(sheet_file) {
                        let problem = Problem::error(name.span, format!("the spreadsheet has no card called `{name}`"));
                        return Err(problem.suggest(&name, cards.keys()));
                    }
                    // A variant's spreadsheet has left it out, but inherited rules may name it.
                    let key = At { value: "copies".to_owned(), span: name.span };
                    fields.insert(key, At { value: Data::Number(0), span: name.span });
                    let key = At { value: "title".to_owned(), span: name.span };
                    fields.insert(key, At { value: Data::Text(name.value.clone()), span: name.span });
                }
                let span = name.span;
                cards.insert(name, table(fields, span));
                continue;
            };
            for (key, value) in fields {
                let file = self.file_of(value.span);
                match row.get(&key) {
                    Some(_) if are_rules(&value) || file > Some(sheet_file) => {}
                    Some(_) if file < Some(sheet_file) => continue,
                    Some(cell) if key.as_str() != "title" => {
                        let problem = Problem::warning(
                            cell.span,
                            format!("this `{key}` has no effect, because the rule file gives another"),
                        );
                        self.warnings.push(problem.related(value.span, "given here").help("take one of the two out"));
                    }
                    _ => {}
                }
                row.insert(key, value);
            }
        }
        Ok(())
    }

    /// Among cards with fields, a row with nothing but a name may be a heading or a note.
    fn warn_of_bare_rows(&mut self, cards: &Table, base: usize) {
        let is_bare =
            |card: &At<Data>| card.as_table().is_some_and(|fields| fields.keys().all(|key| key.as_str() == "title"));
        if cards.values().all(is_bare) {
            return;
        }
        for (name, _) in cards.iter().filter(|(name, card)| name.span.start >= base && is_bare(card)) {
            let problem = Problem::warning(name.span, "this row has only a name, and makes a card");
            self.warnings
                .push(problem.help("if it is a heading or a note, take it out; if it is a card, fill in another cell"));
        }
    }
}
