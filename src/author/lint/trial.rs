//! Plays the first games that `simulate` would, to find what only play shows.

use crate::author::blame::{Replay, blame, is_a_slip};
use crate::author::outranking::{Rivals, idle_rules};
use crate::author::scenarios;
use crate::game::loaded::{LoadedGame, Settings};
use crate::lang::diagnostics::{Diagnostic, Problem, plural};
use crate::lang::rulefile::RuleSet;
use crate::limits;
use crate::vm::flat::Purpose;
use crate::vm::runtime::{Fault, Sightings};

/// Fewer may well be chance.
const LEAST_OUTRANKINGS: u32 = 5;

#[derive(Default)]
struct Trial {
    games: u64,
    steps: u64,
    /// Each with the number of its game, and its message.
    faults: Vec<(u64, Box<Fault>, Diagnostic)>,
    /// By rule.
    fired: Vec<u64>,
    sightings: Option<Box<Sightings>>,
}

impl Trial {
    /// Plays on while the limits allow and `goes_on` says so. `None` if the players cannot be seated.
    fn of(loaded: &LoadedGame, goes_on: impl Fn(&Self) -> bool) -> Option<Self> {
        let settings = Settings::default();
        let (seated, _) = loaded.seat(None, &settings).ok()?;
        let mut trial =
            Self { fired: vec![0; loaded.game().rules.len()], sightings: Some(Box::default()), ..Self::default() };
        while trial.games < limits::LINT_GAMES && trial.steps < limits::LINT_STEPS && goes_on(&trial) {
            let mut m = seated.clone();
            m.observer.sightings = trial.sightings;
            trial.games += 1;
            if let Err(fault) = loaded.play(&mut m, &settings, trial.games, None) {
                let message = m.diagnostic(&fault);
                trial.faults.push((trial.games, fault, message));
            }
            // Setting up a large board costs time too.
            trial.steps += m.steps_used_with_text() + m.state.values.len() as u64 / 8;
            trial.fired.iter_mut().zip(m.observer.fired()).for_each(|(all, more)| *all += more);
            trial.sightings = m.observer.sightings;
        }
        Some(trial)
    }
}

/// For rules that have no mistake. Gives the rules that were outranked, and a fault.
pub fn findings(set: &RuleSet) -> (Vec<Problem>, Option<Diagnostic>) {
    let loaded = LoadedGame::checked(set, false, Purpose::default()).ok();
    let tried = loaded.as_ref().and_then(|loaded| Some((loaded, Trial::of(loaded, |_| true)?)));
    let fault = tried.as_ref().and_then(|(loaded, trial)| fault(set, loaded, trial));
    let has_rivals =
        set.file.events.values().any(|event| event.choose) || set.file.phases.values().any(|phase| phase.choose);
    if !has_rivals {
        return (Vec::new(), fault);
    }
    let verdicts = scenarios::run_all(set);
    let mut outranked = Vec::from_iter(verdicts.iter().flat_map(|verdict| verdict.outranked.clone()));
    if let Some((loaded, trial)) = tried {
        let mut game = loaded.game().clone();
        let mut idle = idle_rules(set, &game, &trial.fired);
        idle.retain(|rule| verdicts.iter().all(|verdict| !verdict.fired.contains(game.rule_name(*rule))));
        if !idle.is_empty() {
            let rivals = Rivals::put_into(&mut game, &idle);
            let watched = LoadedGame::of(game, Purpose::default());
            if let Some(Trial { games, sightings: Some(seen), .. }) = Trial::of(&watched, |own| own.games < trial.games)
            {
                let play = format!("in {}", plural(games, "game"));
                outranked.extend(rivals.warnings(watched.game(), &seen, LEAST_OUTRANKINGS, &play));
            }
        }
    }
    (outranked, fault)
}

fn fault(set: &RuleSet, loaded: &LoadedGame, trial: &Trial) -> Option<Diagnostic> {
    let none_ends = trial.faults.len() as u64 == trial.games;
    let slip = trial.faults.iter().find(|(_, fault, _)| is_a_slip(fault, loaded.game()));
    let (number, fault, message) = slip.or(trial.faults.first().filter(|_| none_ends))?;
    let mut steps_left = limits::RANDOM_STEPS;
    let mut replay = |rules: RuleSet| {
        let loaded = (steps_left > 0).then(|| LoadedGame::checked(&rules, false, Purpose::default()).ok()).flatten();
        // Any change may steer one game round a rare fault, so it has to stay away from as many games as there were.
        let games = if none_ends { trial.games.min(5) } else { trial.games };
        let Some(again) =
            loaded.and_then(|loaded| Trial::of(&loaded, |own| own.faults.is_empty() && own.games < games))
        else {
            return Replay::Unclear;
        };
        steps_left = steps_left.saturating_sub(again.steps);
        Replay::of(again.faults.first().map(|(_, found, _)| &**found), fault)
    };
    let outcome = match trial.faults.len() {
        _ if trial.games == 1 => "the first random game fails".to_owned(),
        1 => format!("1 of {} random games fails", trial.games),
        failed => format!("{failed} of {} random games fail", trial.games),
    };
    let warning = blame(message.clone().into_warning(&outcome), fault, loaded.game(), set, &mut replay);
    Some(warning.note(format!("`run` with `--random --game {number} --trace` tells that game")))
}
