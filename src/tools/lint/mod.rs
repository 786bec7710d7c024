//! Finds mistakes without playing.

mod conditions;
mod early_chance;
mod order;
mod unused;

use std::collections::HashSet;

use super::engine::Engine;
use crate::diagnostics::{Diagnostic, Problem};
use crate::ir::Game;
use crate::rulefile::RuleSet;
use crate::typecheck::{self, Mode, ScenarioGroup};

pub fn lint(set: &RuleSet) -> Vec<Diagnostic> {
    let mode = Mode { with_input: set.file.input.is_some(), inspecting: true, ..Mode::default() };
    let checked = typecheck::check(set, mode);
    let mut problems = checked.problems;
    problems.extend(typecheck::check(set, Mode { with_input: false, ..mode }).problems);
    let is_whole = !problems.iter().any(Problem::is_error);
    let of_scenarios = typecheck::check_scenarios(set, set.file.tests.iter(), |group| mistakes_of(group, is_whole));
    problems.extend(of_scenarios.into_iter().flatten());

    let open = typecheck::check(set, Mode { open_params: true, ..mode }).game;
    let mut warnings = conditions::impossible(&open);
    // What a rule with a mistake reads and raises is unknown, so these would be guesses.
    if is_whole {
        warnings.extend(unused::state(&open));
        warnings.extend(unused::events(&open));
        warnings.extend(order::early_stories(&open));
        warnings.extend(order::shadowed_choices(&open));
    }
    problems.extend(warnings.into_iter().filter(|warning| set.is_own(warning.span)));
    // A forecast is spoilt by a parent's draw as much as by the file's own.
    if is_whole {
        problems.extend(early_chance::before_forecast(&checked.game));
    }
    problems.extend(no_ending(set, &open, is_whole));

    let mut seen = HashSet::new();
    problems.retain(|problem| seen.insert((problem.severity, problem.span.start)));
    problems.sort_by_key(|problem| problem.span.start);
    let mut found: Vec<Diagnostic> = problems.into_iter().map(|problem| problem.locate(&set.sources)).collect();
    found.extend(Engine::for_inspection(set).ok().and_then(|engine| engine.opening()?.err()));
    found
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
    let file = &set.file;
    let is_declared = !file.endings.is_empty()
        || file.camps.values().any(|camp| !camp.endings.is_empty())
        || file.roles.values().any(|role| !role.endings.is_empty());
    let has_ending = if is_whole { game.endings.iter().any(|ending| ending.error.is_none()) } else { is_declared };
    let (last_file, _) = set.files.last()?;
    let help = "add one, as in `[endings.time_up]` with `when = \"round > 100\"`";
    (!has_ending).then(|| {
        Problem::warning((last_file.start..last_file.start).into(), "the game has no ending, so it can never finish")
            .help(help)
    })
}
