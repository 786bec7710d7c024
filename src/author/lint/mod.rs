//! Finds mistakes by reading the rules, and by playing a few games.

mod choices;
mod conditions;
mod dice;
mod input_checks;
mod lines;
mod order;
mod peeks;
mod templates;
mod tiles;
mod trial;
mod unused;

use super::blame::{Replay, blame};
use crate::game::loaded::LoadedGame;
use crate::lang::diagnostics::{Diagnostic, Problem, Span};
use crate::lang::ir::Game;
use crate::lang::rulefile::RuleSet;
use crate::lang::typecheck::{self, Mode, NamedScenario, Outcome, ScenarioGroup};

pub fn lint(set: &RuleSet) -> Vec<Diagnostic> {
    let mut findings = Lints::of_game(set);
    findings.add_scenarios(set, set.file.tests.iter());
    let mut fault = None;
    if findings.is_whole && findings.of_opening.is_none() && findings.is_worth_playing {
        let outranked;
        (outranked, fault) = trial::findings(set);
        findings.problems.extend(outranked);
    }
    findings.diagnostics(set).into_iter().chain(fault).collect()
}

/// What has been found so far. Scenarios take the most time, so an editor adds them a few at a time.
pub struct Lints {
    problems: Vec<Problem>,
    is_whole: bool,
    /// It has an ending, and a set-up that an input could have.
    is_worth_playing: bool,
    /// What goes wrong when the game is set up without an input.
    of_opening: Option<Diagnostic>,
}

impl Lints {
    pub fn of_game(set: &RuleSet) -> Self {
        let mode = Mode { inspecting: true, linting: true, ..Mode::default() };
        let has_input = set.file.input.is_some();
        let for_input = has_input.then(|| typecheck::check(set, Mode { with_input: true, ..mode }));
        let alone = typecheck::check(set, mode);
        let mut problems: Vec<Problem> =
            for_input.iter().chain([&alone]).flat_map(|checked| checked.problems.clone()).collect();
        let is_whole = !problems.iter().any(Problem::is_error);

        let open = typecheck::check(set, Mode { with_input: has_input, open_params: true, ..mode }).game;
        let mut warnings = conditions::impossible(&open);
        warnings.extend(dice::numbers_as_names(set));
        warnings.extend(templates::without_braces(set));
        warnings.extend(templates::in_plain_text(set));
        warnings.extend(tiles::listed_twice_on_a_map(set));
        // What a rule with a mistake reads and raises is unknown, so these would be guesses.
        if is_whole {
            warnings.extend(choices::warnings(set, &open));
            warnings.extend(unused::state(&open));
            warnings.extend(unused::events(&open));
            warnings.extend(order::early_stories(&open));
            warnings.extend(order::idle_turn_counts(&open));
            warnings.extend(order::before_an_empty_group(set, &open));
            warnings.extend(order::shadowed_choices(&open));
            warnings.extend(dice::idle_repeats(set, &open));
            warnings.extend(peeks::in_templates(&open));
        }
        problems.extend(warnings.into_iter().filter(|warning| set.is_own(warning.span)));
        let no_ending = no_ending(set, &open, is_whole);
        let is_worth_playing = no_ending.is_none();
        problems.extend(no_ending);
        let mut findings = Self { problems, is_whole, is_worth_playing, of_opening: None };
        let can_play_alone = alone.needs_input.is_none() && !alone.problems.iter().any(Problem::is_error);
        let for_input = if is_whole { for_input } else { None };
        if can_play_alone {
            findings.try_set_up(set, alone.game, for_input);
        }
        findings
    }

    /// The set-up that the parameters give. A variant's value can spoil what it inherits, so all files count.
    fn try_set_up(&mut self, set: &RuleSet, alone: Game, for_input: Option<Outcome>) {
        let loaded = LoadedGame::of(alone, Default::default());
        if let Some(Err((fault, message))) = loaded.opening() {
            let mut replay =
                |rules| match LoadedGame::checked(&rules, false, Default::default()).map(|own| own.opening()) {
                    Ok(Some(Ok(_))) => Replay::Sound,
                    Ok(Some(Err((Some(found), _)))) if let Some(fault) = &fault => Replay::of(Some(&found), fault),
                    _ => Replay::Unclear,
                };
            self.of_opening = Some(match &fault {
                Some(fault) => blame(message, fault, loaded.game(), set, &mut replay),
                None => message,
            });
            return;
        }
        let refused = for_input
            .map(|checked| input_checks::on_params(set, &LoadedGame::of(checked.game, Default::default()).executable))
            .unwrap_or_default();
        self.is_worth_playing &= refused.is_empty();
        // Where a parameter is refused, tiles that clash only follow from that.
        self.problems.extend(if refused.is_empty() { tiles::placed_twice(&loaded) } else { refused });
    }

    pub fn add_scenarios<'a>(&mut self, set: &RuleSet, scenarios: impl IntoIterator<Item = NamedScenario<'a>>) {
        let found = typecheck::check_scenarios(set, scenarios, |group| mistakes_of(group, self.is_whole));
        self.problems.extend(found.into_iter().flatten());
    }

    pub fn has_any_in(&self, span: Span) -> bool {
        self.problems.iter().any(|problem| span.touches(problem.span.start))
    }

    pub fn diagnostics(&self, set: &RuleSet) -> Vec<Diagnostic> {
        typecheck::in_order(self.problems.clone())
            .into_iter()
            .map(|problem| problem.locate(&set.sources))
            .chain(self.of_opening.clone())
            .collect()
    }
}

fn mistakes_of(ScenarioGroup { scenarios, outcome }: ScenarioGroup<'_>, is_game_whole: bool) -> Vec<Problem> {
    let mut mistakes = outcome.problems;
    for ((name, _), problems) in scenarios {
        mistakes.extend(problems);
        if is_game_whole && outcome.needs_input.is_some() {
            let message = format!("this game needs an input, so the scenario `{name}` needs `input`");
            mistakes.push(Problem::error(name.span, message));
        }
    }
    mistakes.retain(Problem::is_error);
    mistakes
}

fn no_ending(set: &RuleSet, game: &Game, is_whole: bool) -> Option<Problem> {
    let is_declared = set.file.all_endings().next().is_some();
    let has_ending = if is_whole { game.endings.iter().any(|ending| ending.error.is_none()) } else { is_declared };
    let (last_file, _) = set.files.last()?;
    let help = "add one, as in `[endings.time_up]` with `when = \"round > 100\"`";
    (!has_ending).then(|| {
        Problem::warning((last_file.start..last_file.start).into(), "the game has no ending, so it can never finish")
            .help(help)
    })
}
