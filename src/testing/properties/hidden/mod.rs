//! What each seat knows, in random games that hide things: no more than it was shown, and no less.

mod brute_force;
mod proofs;
mod rules;

use std::sync::Arc;
use std::time::Duration;

use brute_force::{Histories, odds, variables};
use num_traits::ToPrimitive;
use rayon::prelude::*;

use crate::agents::{Agents, Fit, Shared, Worlds};
use crate::game::loaded::Settings;
use crate::game::{Backend, Event, Lineup, LoadedGame, Seat, Session};
use crate::lang::diagnostics::Source;
use crate::lang::ir::{Policy, Value};
use crate::lang::rulefile::{Location, RuleSet};
use crate::lang::secrecy::Hidden;
use crate::solve::{Budget, Forms, Refusal, Request, Seated, solve};
use crate::testing::fuzz::compare_engines;
use crate::vm::flat::{Place, Tracing};
use crate::vm::runtime::{Chance, Executable, Machine, Stream, Tape};

struct Case {
    rules: String,
    set: RuleSet,
    loaded: LoadedGame,
    seated: Machine,
}

impl Case {
    /// `None` if a choice would read what its player cannot see.
    fn new(rules: String, agents: &[&str]) -> Option<Self> {
        let set = RuleSet::load(&Location::Text(Source::new("random.toml", &rules)), &[]).expect(&rules);
        let loaded = LoadedGame::with_agents(&mut set.clone(), false, Tracing::Off, lineup(agents)).ok()?;
        let seated = loaded.seat(None, &Settings::default()).unwrap().0;
        Some(Self { rules, set, loaded, seated })
    }

    fn start(&self, executable: &Arc<Executable>, seat: Value) -> Session {
        let mut session = Session::new(executable, self.seated.clone());
        session.seat_from_outside([seat]);
        session
    }
}

fn lineup(agents: &[&str]) -> Lineup {
    Lineup::new(&Vec::from_iter(agents.iter().map(|agent| agent.parse().unwrap())), Duration::MAX)
}

/// Tries a property on some random games. At least this share of them must be ones that it says something about.
fn on_random_games(seed: u64, has_secrets: bool, share: f64, property: impl Fn(String, u64) -> Option<()> + Sync) {
    let files = std::env::var("RANDOM_GAMES").map_or(60, |count| count.parse().unwrap());
    let tried = (0..files)
        .into_par_iter()
        .filter_map(|number| property(rules::write(Chance::new(seed, number), has_secrets), number));
    let tried = tried.count();
    assert!(tried as f64 >= share * files as f64, "only {tried} of {files} games were tried");
}

/// All that a person or a program is shown at a question.
fn screen(seat: &Seat<'_>) -> String {
    let mut view = seat.view();
    let labels = view.labels().unwrap();
    let values = (view.state(), view.values(), view.options(&labels));
    format!("{values:?} {labels:?} {:?} {:?} {:?}", view.question(), view.position(false), view.story(seat.record()))
}

fn search_answer(case: &Case, shared: &Arc<Shared>, session: &Session) -> String {
    let (mut agents, mut start) =
        (Agents::new(&case.loaded.lineup, shared.clone(), &[]), case.start(session.executable(), 1));
    agents.begin(&mut start, 1);
    let answers = (0..3).map(|_| agents.answer(&session.seat().unwrap(), Budget::default().stop).unwrap());
    format!("{:?}", Vec::from_iter(answers))
}

#[test]
fn games_that_differ_only_in_what_a_seat_is_not_shown_look_alike_to_it() {
    on_random_games(11, true, 0.8, |rules, number| {
        let case = Case::new(rules, &["search:8", "random"])?;
        let shared = Shared::new(&case.loaded, &case.seated, Backend::Interpreter).unwrap();
        let play = |noise: u64| {
            let (mut session, mut seen) = (Session::new(&case.loaded.executable, case.seated.clone()), Vec::new());
            session.machine.seed(Chance::new(5, number));
            let mut agents = Agents::new(&case.loaded.lineup, shared.clone(), &[]);
            agents.begin(&mut session, 1);
            session.pauses.draws = true;
            assert!(matches!(session.advance(), Event::Draw(_)));
            session.answer(noise);
            loop {
                let event = session.advance();
                seen.extend(session.seat().filter(|seat| seat.number() == 1).map(|seat| screen(&seat)));
                if let Event::End(_) = event {
                    let m = &session.machine;
                    let (place, _) = Place::all(&m.game).find(|(_, variable)| variable.name == "noise").unwrap();
                    assert_eq!(m.state.values[m.state.addresses(place)], [noise as Value]);
                    // The record has the search's answers too.
                    return (seen, m.observer.records.of(1).unwrap().shown.clone());
                }
                agents.respond(&mut session, &event, Budget::default().stop).unwrap();
            }
        };
        assert_eq!(play(0), play(1), "{}", case.rules);
        Some(())
    });
}

#[test]
fn a_screen_and_a_search_go_by_nothing_but_the_record() {
    on_random_games(12, true, 0.6, |rules, _| {
        let case = Case::new(rules, &["search:4", "random"])?;
        let shared = Shared::new(&case.loaded, &case.seated, Backend::Interpreter).unwrap();
        let histories = Histories::of(&case.start(&case.loaded.executable, 1), 1)?;
        for (index, moments) in histories.moments.values().enumerate() {
            let [first, last] = [&moments[0], &moments[moments.len() - 1]].map(|moment| &moment.session);
            let expected = screen(&first.seat().unwrap());
            moments
                .iter()
                .for_each(|moment| assert_eq!(screen(&moment.session.seat().unwrap()), expected, "{}", case.rules));
            if index % histories.moments.len().div_ceil(4) == 0 {
                assert_eq!(search_answer(&case, &shared, first), search_answer(&case, &shared, last), "{}", case.rules);
            }
        }
        Some(())
    });
}

/// With their weights: the states that a world stands for, by all the ways in which its shuffles can come out.
fn states_of(world: &Session, weight: f64) -> Vec<(Vec<Vec<Value>>, f64)> {
    let (mut tape, mut states) = (Tape::default(), Vec::new());
    loop {
        let mut m = world.machine.clone();
        tape.picks.clear();
        m.unseen.tape = tape;
        (0..m.state.lists.len()).for_each(|list| m.look_at_list(list as Value));
        states.push((variables(&m), weight * m.unseen.tape.chance()));
        tape = m.unseen.tape;
        if !tape.script_the_next() {
            return states;
        }
    }
}

#[test]
fn the_worlds_of_a_search_are_those_that_fit_the_record_with_their_true_odds() {
    on_random_games(13, true, 0.6, |rules, number| {
        let seat = 1 + number as Value % 2;
        let case = Case::new(rules, &[["search", "random"], ["random", "search"]][seat as usize - 1])?;
        let histories = Histories::of(&case.start(&case.loaded.executable, seat), seat)?;
        for moments in histories.moments.values().step_by(histories.moments.len().div_ceil(6).max(1)) {
            let seat = moments[0].session.seat().unwrap();
            let mut worlds = Worlds::new(&seat, 100_000, Stream(number)).unwrap();
            worlds.follow(&seat);
            let found = odds(worlds.sessions().flat_map(|(world, weight)| states_of(world, weight)));
            let expected = odds(moments.iter().map(|moment| (variables(&moment.session.machine), moment.chance)));
            let context = format!("{found:?} and {expected:?}, after {:?} in\n{}", seat.record(), case.rules);
            assert!(!found.is_empty() && found.keys().all(|state| expected.contains_key(state)), "{context}");
            if worlds.fit() != Fit::All {
                return None;
            }
            assert!(
                expected.iter().all(|(state, odds)| found.get(state).is_some_and(|own| (own - odds).abs() < 1e-9)),
                "{context}"
            );
        }
        Some(())
    });
}

#[test]
fn where_the_game_itself_is_searched_the_record_tells_all_of_it() {
    on_random_games(14, false, 0.3, |rules, number| {
        let seat = 1 + number as Value % 2;
        let case = Case::new(rules, &[["program:none", "random"], ["random", "program:none"]][seat as usize - 1])?;
        let mut program = case.loaded.executable.program.clone();
        let hidden = std::mem::replace(&mut program.hidden, Hidden::More);
        if hidden == Hidden::More {
            return None;
        }
        let histories = Histories::of(&case.start(&Arc::new(Executable::new(program)), seat), seat)?;
        for moments in histories.moments.values().filter(|moments| !moments[0].session.machine.state.is_sealed()) {
            for moment in moments {
                assert_eq!(
                    variables(&moment.session.machine),
                    variables(&moments[0].session.machine),
                    "{}",
                    case.rules
                );
                assert!((moment.payoff - moments[0].payoff).abs() < 1e-9, "{}", case.rules);
            }
        }
        Some(())
    });
}

#[test]
fn keeping_records_draws_no_chance_and_spends_no_fuel() {
    on_random_games(15, true, 0.8, |rules, number| {
        let (plain, recorded) = (Case::new(rules.clone(), &["random"])?, Case::new(rules, &["program:none"])?);
        let play = |case: &Case, seats: &[Value]| {
            let mut session = Session::new(&case.loaded.executable, case.seated.clone());
            session.machine.agents.iter_mut().for_each(|agent| agent.policy = Policy::Random.code());
            session.machine.seed(Chance::new(6, number));
            session.seat_from_outside(seats.iter().copied());
            let (ending, m) = (session.play_to_the_end().unwrap(), &session.machine);
            assert_eq!(m.observer.records.kept.len(), seats.len());
            (ending, variables(m), m.fuel, m.chance.clone())
        };
        assert_eq!(play(&plain, &[]), play(&recorded, &[1, 2]), "{}", plain.rules);
        if number % 6 == 0 {
            compare_engines(&plain.set, &plain.loaded.lineup, 4, None).unwrap();
        }
        Some(())
    });
}

#[test]
fn a_best_reply_gets_what_the_best_of_all_pure_strategies_gets() {
    on_random_games(16, true, 0.3, |rules, number| {
        let seat = 1 + number as Value % 2;
        let case = Case::new(rules, &[["best", "random"], ["random", "best"]][seat as usize - 1])?;
        let histories = Histories::of(&case.start(&case.loaded.executable, seat), seat)?;
        let game = Seated { executable: &case.loaded.executable, machine: &case.seated };
        let request = Request { policies: case.loaded.policies.clone(), fractions: true, ..Request::default() };
        let solution = solve(game.into(), &request, &Budget::default()).expect(&case.rules);
        let sets: usize = solution.information_sets.iter().flatten().map(|(_, sets)| sets).sum();
        assert_eq!(sets, histories.moments.len(), "{}", case.rules);
        let (expected, exact) = (histories.best_reply()?, &solution.fractions.unwrap().payoffs[seat as usize - 1]);
        for found in [solution.shares.payoffs[seat as usize - 1], exact.to_f64().unwrap()] {
            assert!((found - expected).abs() < 1e-9, "{found} is not {expected}, in\n{}", case.rules);
        }
        Some(())
    });
}

#[test]
fn the_graph_answers_only_where_it_agrees_with_the_tree() {
    on_random_games(17, true, 0.1, |rules, number| {
        let case = Case::new(rules, &[["best", "random"], ["random", "best"], ["best", "best"]][number as usize % 3])?;
        let game = Seated { executable: &case.loaded.executable, machine: &case.seated };
        let request = Request { policies: case.loaded.policies.clone(), ..Request::default() };
        let on_the_graph = match solve(Forms { recorded: None, ..game.into() }, &request, &Budget::default()) {
            Err(Refusal::Hidden(..)) => return None,
            solved => solved.expect(&case.rules),
        };
        let on_the_tree = solve(game.into(), &request, &Budget::default()).expect(&case.rules);
        assert!(on_the_graph.information_sets.is_none() && on_the_tree.information_sets.is_some());
        let [graph, tree] = [&on_the_graph, &on_the_tree].map(|solution| solution.shares.payoffs[0]);
        assert!(
            (graph - tree).abs() <= on_the_graph.error + on_the_tree.error,
            "{graph} is not {tree}, in\n{}",
            case.rules
        );
        Some(())
    });
}
