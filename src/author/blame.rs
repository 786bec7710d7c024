//! Finds the entries of a variant that lead to a fault inside its parent, by playing again without each.

use std::sync::Arc;

use crate::game::loaded::{LoadedGame, Settings};
use crate::lang::diagnostics::{Diagnostic, Source, Span};
use crate::lang::ir::Game;
use crate::lang::rulefile::{At, Data, Location, Named, RuleSet, is_replaced_whole};
use crate::limits;
use crate::vm::flat::{Cause, Purpose};
use crate::vm::runtime::Fault;

const MOST_NAMED: usize = 3;
/// As in `roles.fool.rules.loiter`.
const DEEPEST_ENTRY: usize = 4;

/// What has come of playing the same games with other rules.
pub enum Replay {
    Sound,
    SameFault,
    /// The rules are no whole game, or have another fault.
    Unclear,
}

impl Replay {
    pub fn of(found: Option<&Fault>, original: &Fault) -> Self {
        let place = |fault: &Fault| fault.location.map(|location| location.span);
        match found {
            None => Self::Sound,
            Some(found) if place(found) == place(original) => Self::SameFault,
            Some(_) => Self::Unclear,
        }
    }
}

/// A game may go on for ever, use up its input or end as an `error` with rules that are as their author meant them.
pub fn is_a_slip(fault: &Fault, game: &Game) -> bool {
    let is_an_ending = fault.location.is_some_and(|at| game.endings.iter().any(|ending| ending.site == at.site));
    match fault.cause {
        Cause::Steps | Cause::ForecastSteps(_) | Cause::OutOfDice(_) | Cause::OutOfMoves(_) => false,
        Cause::Declared(_) => !is_an_ending,
        _ => true,
    }
}

/// Adds to the message of a fault the entries without which `replay` is sound.
pub fn blame(
    message: Diagnostic,
    fault: &Fault,
    game: &Game,
    set: &RuleSet,
    replay: &mut dyn FnMut(RuleSet) -> Replay,
) -> Diagnostic {
    let written =
        |at: crate::vm::flat::Location| if at.span == Span::default() { game.sites[at.site].span } else { at.span };
    let place = fault.location.map(written).unwrap_or_default();
    if set.is_own(place) || set.files.iter().all(|(_, is_own)| *is_own) {
        return message;
    }
    let mut search = Inquiry { set, replay, tries_left: limits::SUSPECTS, path: Vec::new(), found: Vec::new() };
    for setting in &set.settings {
        if let Some(Replay::Sound) = search.without(setting.name.span) {
            search.found.push((setting.name.span, setting.name.value.clone()));
        }
    }
    for ((file, is_own), location) in set.files.iter().zip(&set.locations).rev() {
        if *is_own || (set.is_merged_later(*file, place) && !matches!(location, Location::Bundled(_))) {
            search.table(&set.written_in(*file));
        }
    }
    search.found.into_iter().take(MOST_NAMED).fold(message, |message, (span, name)| {
        message.related(set.sources.place(span), format!("there is no such fault without `{name}`"))
    })
}

/// As `blame`, for one run. Agents that answer from outside would not answer alike again.
pub fn blame_in_a_run(
    message: Diagnostic,
    fault: &Fault,
    set: &RuleSet,
    loaded: &LoadedGame,
    input: Option<&Arc<Source>>,
    settings: &Settings<'_>,
) -> Diagnostic {
    if loaded.has_outsiders() || !is_a_slip(fault, loaded.game()) {
        return message;
    }
    let mut steps_left = limits::RANDOM_STEPS;
    blame(message, fault, loaded.game(), set, &mut |rules| {
        let purpose = Purpose { has_agents: !loaded.lineup.is_usual(), ..Purpose::default() };
        let other = (steps_left > 0).then(|| LoadedGame::checked(&rules, input.is_some(), purpose));
        let Some(Ok(mut other)) = other else { return Replay::Unclear };
        other.line_up(loaded.lineup.clone());
        let played = other.run(input, settings);
        let of_forecasts: u64 = played.forecasts.iter().map(|forecast| forecast.steps).sum();
        steps_left = steps_left.saturating_sub(played.steps.max(played.machine.steps_used()) + of_forecasts);
        match (&played.error, played.fault.as_deref()) {
            (Some(_), None) => Replay::Unclear,
            (_, found) => Replay::of(found, fault),
        }
    })
}

struct Inquiry<'a> {
    set: &'a RuleSet,
    replay: &'a mut dyn FnMut(RuleSet) -> Replay,
    tries_left: usize,
    path: Vec<String>,
    found: Vec<(Span, String)>,
}

impl Inquiry<'_> {
    fn without(&mut self, entry: Span) -> Option<Replay> {
        self.tries_left = self.tries_left.checked_sub(1)?;
        Some(self.set.without(entry).map_or(Replay::Unclear, &mut self.replay))
    }

    fn table(&mut self, table: &Named<At<Data>>) {
        for (key, item) in table.iter() {
            self.path.push(key.value.clone());
            self.entry(key, &item.value);
            self.path.pop();
        }
    }

    /// A whole table is left out first, which clears all that is in it at once.
    fn entry(&mut self, key: &At<String>, value: &Data) {
        // A short form's own key has the place of the entry's.
        let is_divisible = |table: &&Named<At<Data>>| {
            self.path.len() < DEEPEST_ENTRY
                && !is_replaced_whole(&self.path)
                && table.keys().all(|inner| inner.span != key.span && !matches!(inner.as_str(), "remove" | "override"))
        };
        let inner = value.as_table().filter(is_divisible);
        if let Some(only) = inner.filter(|inner| inner.len() == 1) {
            return self.table(only);
        } else if matches!(key.as_str(), "title" | "about" | "source" | "code") {
            return;
        }
        let (outcome, earlier) = (self.without(key.span), self.found.len());
        if let (Some(Replay::Sound | Replay::Unclear), Some(inner)) = (&outcome, inner) {
            self.table(inner);
        }
        if matches!(outcome, Some(Replay::Sound)) && self.found.len() == earlier {
            self.found.push((key.span, self.path.join(".")));
        }
    }
}
