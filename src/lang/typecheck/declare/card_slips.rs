//! Any name makes a new card or a new field, so a slip of the pen would otherwise go unnoticed.

use std::collections::HashSet;

use indexmap::IndexSet;

use crate::lang::diagnostics::{Problem, closest};
use crate::lang::ir::Type;
use crate::lang::rulefile::{At, Data, Named};
use crate::lang::syntax::words;
use crate::lang::typecheck::checker::Checker;

impl Checker<'_> {
    /// A new card whose name is nearly that of an inherited one, or of one in a spreadsheet.
    pub fn warn_of_misspelt_cards(&mut self, cards: &Named<At<Data>>) {
        let set = self.set;
        for (card, fields) in cards.iter() {
            if set.is_in_a_sheet(card.span) || fields.get("title").is_some() {
                continue;
            }
            let is_older =
                |other: &&At<String>| set.is_merged_later(card.span, other.span) || set.is_in_a_sheet(other.span);
            let older = Vec::from_iter(self.candidates(cards.keys().filter(is_older)));
            let Some((meant, its_fields)) = closest(card, &older).and_then(|meant| cards.get_key_value(meant)) else {
                continue;
            };
            // A change gives only what it changes, and a card that is written out in full is new.
            let is_in_full = match its_fields.as_table() {
                Some(its_fields) if its_fields.len() > 1 => its_fields.keys().all(|key| fields.get(key).is_some()),
                _ => fields.as_table().is_some_and(|fields| fields.is_empty()) && !self.has_rules(card),
            };
            if !is_in_full {
                let problem = Problem::warning(card.span, format!("this makes a new card called `{card}`"));
                let help = format!("did you mean `{meant}`? If the card is new, give it a `title`");
                self.report(problem.did_you_mean(card, meant).help(help));
            }
        }
    }

    fn has_rules(&self, card: &str) -> bool {
        self.file.packs.values().any(|pack| pack.rules_of_cards.contains_key(card))
    }

    /// Play warns only of a likely slip. Text may be there for people, so `lint` lets that be too.
    pub fn warn_of_unread_card_fields(&mut self) {
        let Some(kind) = self.game.cards.as_ref().map(|cards| cards.of) else { return };
        // Code with a mistake may not have been read to its end, and the input isn't always checked.
        if self.needs_input.is_some() || self.problems.iter().any(Problem::is_error) {
            return;
        }
        let input = self.set.tree.get("input").map(|input| input.to_string()).unwrap_or_default();
        let mentioned: HashSet<&str> =
            words(&input).chain(self.set.replaced_words.iter().map(String::as_str)).collect();
        let is_read =
            |name: &str| self.usage.read_fields.contains(&(kind, name.to_owned())) || mentioned.contains(name);

        let cards = self.file.packs.values().filter_map(|pack| pack.cards.as_ref()?.as_table());
        let tables = cards.flat_map(|cards| cards.values()).filter_map(|card| card.as_table());
        let written: IndexSet<&At<String>> = tables.flat_map(|fields| fields.keys()).collect();
        let fields = &self.game.types.enums[kind].fields;
        let mut warnings = Vec::new();
        for field in fields.iter().filter(|field| !is_read(&field.name)) {
            let Some(key) = written.iter().find(|key| key.value == field.name) else { continue };
            let alike = fields.iter().filter(|other| other.of == field.of && is_read(&other.name));
            let setting = if field.of == Type::Text { "title" } else { "copies" };
            let known = Vec::from_iter(alike.map(|other| other.name.as_str()).chain([setting]));
            let problem = Problem::warning(key.span, format!("nothing reads the field `{key}` of a card"));
            if let Some(meant) = closest(key, &known) {
                warnings.push(problem.did_you_mean(key, meant));
            } else if self.mode.linting && field.of != Type::Text {
                warnings.push(problem.help(format!("use it in a rule, as in `card.{key}`, or take it out")));
            }
        }
        self.problems.extend(warnings);
    }
}
