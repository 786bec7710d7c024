//! `solve` against brute force and against simulation, on random rule files.

mod bags;
mod brute_force;
mod duels;
mod small_rules;

use std::time::Duration;

use num_traits::ToPrimitive;
use rayon::prelude::*;

use crate::game::Lineup;
use crate::game::Series;
use crate::game::loaded::{LoadedGame, Settings};
use crate::lang::diagnostics::Source;
use crate::lang::ir::Slot;
use crate::lang::rulefile::{Location, RuleSet};
use crate::solve::{Budget, Refusal, Request, Solution};
use crate::study::problem::Problem;
use crate::testing::fuzz::random_rules::random_rules;
use crate::vm::flat::Purpose;
use crate::vm::runtime::Chance;

const GAMES: u64 = 2_000;

fn files(usually: u64) -> u64 {
    std::env::var("RANDOM_GAMES").map_or(usually, |count| count.parse().unwrap())
}

fn settings() -> Settings<'static> {
    Settings { max_steps: Some(20_000), ..Settings::default() }
}

fn problem(rules: &str, agents: &[&str]) -> Result<Problem, String> {
    let set =
        RuleSet::load(&Location::Text(Source::new("random.toml", rules)), &[]).map_err(|errors| errors.to_string())?;
    let lineup = Lineup::new(&Vec::from_iter(agents.iter().map(|agent| agent.parse().unwrap())), Duration::MAX);
    Problem::new(set, None, lineup, &settings(), &mut Vec::new()).map_err(|errors| errors.to_string())
}

/// With every list in the order in which play leaves it.
fn unsorted(problem: &Problem) -> Problem {
    let lineup = problem.loaded.lineup.clone();
    let purpose = Purpose { has_agents: !lineup.is_usual(), takes_measures: true, ..Purpose::default() };
    let mut loaded = LoadedGame::of(problem.game().clone(), purpose);
    loaded.line_up(lineup);
    Problem::with_engine(loaded, None, &settings(), &mut Vec::new()).unwrap()
}

/// `None` if it is too large for a quick test.
fn solved(problem: &Problem, request: Request) -> Option<Solution> {
    match problem.solve(request, &Budget { states: 5_000, ..Budget::default() }) {
        Ok(solution) => Some(solution),
        Err(Refusal::TooLarge(..)) => None,
        Err(refusal) => panic!("{refusal:?}"),
    }
}

/// Each seat's wins, each ending, and the games without one.
fn chances(solution: &Solution) -> Vec<f64> {
    let shares = &solution.shares;
    let unfinished = shares.faults.values().sum::<f64>() + shares.endless.unwrap_or(0.0);
    [shares.wins.as_slice(), &shares.endings, &[unfinished]].concat()
}

fn counts(solution: &Solution) -> &[f64] {
    solution.details.as_ref().and_then(|details| details.counts.as_deref()).unwrap_or_default()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], margin: f64, rules: &str) {
    let is_close = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= margin);
    assert!(is_close, "{found:?} is not within {margin} of {expected:?}, in\n{rules}");
}

fn with_details() -> Request {
    Request { details: true, ..Request::default() }
}

#[test]
fn short_games_come_out_as_by_following_every_path() {
    let compare = |number: u64| {
        let rules = small_rules::write(Chance::new(2, number), small_rules::Kind::Short);
        let problem = problem(&rules, [&["usual"][..], &["random"]][number as usize % 2]).expect(&rules);
        let all = brute_force::follow(&unsorted(&problem))?;
        let solution = solved(&problem, Request { fractions: true, ..with_details() })?;
        assert!(solution.error < 1e-12, "{rules}");
        // Brute force rounds too, so the bound itself is held against the fractions.
        assert_close(&chances(&solution), &all.chances, 1e-12, &rules);
        let exact = solution.fractions.as_ref().unwrap().wins.iter().map(|wins| wins.to_f64().unwrap());
        assert_close(&solution.shares.wins, &Vec::from_iter(exact), solution.error, &rules);
        assert_close(&solution.details.as_ref().unwrap().lengths[..all.lengths.len()], &all.lengths, 1e-9, &rules);
        let own = problem.game().counted();
        assert_close(&counts(&solution)[..own], &all.counts[..own], 1e-9, &rules);
        assert_close(&counts(&solution)[own + 8..], &all.counts[own + 8..], 1e-9, &rules);
        let total: f64 = (0..).zip(&all.lengths).map(|(turns, chance)| f64::from(turns) * chance).sum();
        let mean = solution.shares.length.map_or(0.0, |[turns, _]| turns);
        assert_close(&[mean * solution.shares.finished()], &[total], 1e-9, &rules);
        Some(!solution.shares.faults.is_empty())
    };
    let with_faults: Vec<bool> = (0..files(60)).into_par_iter().filter_map(compare).collect();
    assert!(with_faults.len() as u64 > files(60) / 2, "only {} files were compared", with_faults.len());
    assert!(with_faults.contains(&true) && with_faults.contains(&false));
}

/// Within five standard errors.
fn assert_simulation_agrees(problem: &Problem, solution: &Solution, rules: &str) {
    let problem = unsorted(problem);
    let mut series = Series::from_seats(&problem.loaded.executable, &problem.seated);
    series.expect(&problem.loaded.policies);
    let (mut runner, chances, mut lengths) = (series.runner(&[]), chances(solution), Vec::new());
    let mut times = vec![0.0; chances.len()];
    for game in 1..=GAMES {
        let Ok(ending) = runner.play(Chance::new(3, game)) else {
            times[chances.len() - 1] += 1.0;
            continue;
        };
        times[problem.players() as usize + ending.index()] += 1.0;
        runner.machine().state.winners().iter().for_each(|seat| times[*seat as usize - 1] += 1.0);
        lengths.push(runner.machine().state.get(Slot::TURNS) as f64);
    }
    for (times, chance) in times.into_iter().zip(chances) {
        let expected = chance * GAMES as f64;
        let margin = if chance == 0.0 { 0.0 } else { 3.0 + 5.0 * (expected * (1.0 - chance).max(0.0)).sqrt() };
        assert_close(&[times], &[expected], margin, rules);
    }
    if let Some([turns, _]) = solution.shares.length.filter(|_| lengths.len() > 500) {
        let (count, mean) = (lengths.len() as f64, lengths.iter().sum::<f64>() / lengths.len() as f64);
        let variance = lengths.iter().map(|length| (length - mean).powi(2)).sum::<f64>() / count;
        assert_close(&[mean], &[turns], 0.02 + 5.0 * (variance / count).sqrt(), rules);
    }
}

#[test]
fn games_with_cycles_come_out_as_simulated_and_alike_whether_players_are_solved_apart_or_not() {
    let compare = |number: u64| {
        let kind = if number.is_multiple_of(2) { small_rules::Kind::Race } else { small_rules::Kind::Tangled };
        let rules = small_rules::write(Chance::new(4, number), kind);
        let problem = problem(&rules, &["random", "usual"]).expect(&rules);
        let request = Request { details: number.is_multiple_of(4), ..Request::default() };
        let (solution, joint) =
            (solved(&problem, request.clone())?, solved(&problem, Request { joint: true, ..request })?);
        assert!(solution.error.max(joint.error) < 1e-9, "{rules}");
        assert_close(&chances(&solution), &chances(&joint), solution.error + joint.error, &rules);
        let lengths = [&solution, &joint].map(|own| own.shares.length.unwrap_or([-1.0; 2]));
        assert_close(&lengths[0], &lengths[1], 1e-9, &rules);
        let own = problem.game().counted().min(counts(&joint).len());
        assert_close(&counts(&solution)[..own], &counts(&joint)[..own], 1e-9, &rules);
        if solution.shares.endless.is_none() {
            assert_simulation_agrees(&problem, &solution, &rules);
        }
        Some(solution.is_apart)
    };
    let apart: Vec<bool> = (0..files(40)).into_par_iter().filter_map(compare).collect();
    let times = |wanted: bool| apart.iter().filter(|is_apart| **is_apart == wanted).count() as u64;
    assert!(times(true).min(times(false)) > files(40) / 8, "{} apart and {} not", times(true), times(false));
}

#[test]
fn the_first_round_of_games_that_use_the_whole_language_comes_out_as_simulated() {
    let compare = |number: u64| {
        let (mut chance, has_choices) = (Chance::new(5, number), number.is_multiple_of(2));
        let mut decisions = Vec::from_iter((0..1500).map(|_| chance.below(256) as u8));
        // The first few settle the board and the number of players.
        (decisions[0], decisions[4]) = (0, 0);
        let rules = random_rules(&decisions, has_choices, false);
        let rules = rules
            .replace("round >= 12", "round >= 1")
            .replace("round == 9", "round == 2")
            .replace("turns >= 20", "turns >= 3");
        let rules = rules.replace("shuffled(1..12)", "shuffled(1..4)");
        let problem = problem(&rules, if has_choices { &["random"] } else { &[] }).ok()?;
        let solution = problem.solve(Request::default(), &Budget { states: 2_000, ..Budget::default() }).ok()?;
        // A simulation gives up a long game, which `solve` follows to its end.
        solution.shares.endless.is_none().then(|| assert_simulation_agrees(&problem, &solution, &rules))
    };
    let compared = (0..files(12)).into_par_iter().filter_map(compare).count() as u64;
    assert!(compared > files(12) / 4, "only {compared} files were compared");
}
