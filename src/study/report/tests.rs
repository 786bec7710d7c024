//! Headlines against the intervals below them, over many short runs.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::*;
use crate::game::commands::Replay;
use crate::game::loaded::{LoadedGame, Settings};
use crate::game::{Lineup, Spec};
use crate::lang::diagnostics::Source;
use crate::lang::rulefile::{Location, RuleSet};
use crate::study::simulate::{Plan, Variant, simulate};

/// Seat 1 takes `edge` games in 100, `draws` in 100 of the rest are drawn, and any seat may win the others.
const RULES: &str = r#"
    params = { players = 2, edge = 0, draws = 0, long = 1 }
    state.game.taken = "chance(edge, 100)"
    [endings.over]
    on = "round_end"
    when = "round == long"
    winners = "if game.taken { [players[1]] } else if chance(draws, 100) { [] } else { [random(players)] }"
"#;

fn variant(more: &str, settings: &[String], agents: &[&str]) -> Variant {
    let source = Location::Text(Source::new("game.toml", &format!("{more}\n{RULES}")));
    let specs: Vec<Spec> = agents.iter().map(|agent| agent.parse().unwrap()).collect();
    let mut set = RuleSet::load(&source, settings).unwrap();
    let loaded =
        LoadedGame::measuring(&mut set, false, Default::default(), Lineup::new(&specs, Duration::MAX)).unwrap();
    let (seated, _) = loaded.seat(None, &Settings::default()).unwrap();
    Variant::new(&loaded, &seated, &Settings::default()).unwrap()
}

/// Calls `check` with the headline of each of many runs.
fn each_run(variants: &mut [Variant], mut check: impl FnMut(&str, &Report<'_>, &Balance<'_>)) {
    let origin = |label: &str| Origin {
        label: label.to_owned(),
        replay: Replay::new("", Vec::new(), &Settings::default()),
        input: None,
    };
    let origins = &[origin("A"), origin("B")][..variants.len()];
    for (seed, games) in (0..).zip([1, 2, 3, 4, 5, 6, 8, 10, 15, 29, 60, 100].repeat(5)) {
        let (stop, pairs) = (&AtomicBool::new(false), variants.len() > 1);
        let tallies = simulate(variants, &Plan { games, seed, stop, progress: &|_, _| {}, pairs, log: None }).unwrap();
        let balances = &Vec::from_iter(variants.iter().zip(tallies).map(|(one, tally)| Balance::new(one, tally)));
        let report = Report::of_games(&[], origins, balances, seed, games);
        check(&Vec::from_iter(text(&report).split_whitespace()).join(" "), &report, &balances[0]);
    }
}

fn settings() -> impl Iterator<Item = (u32, Vec<String>)> {
    let all = [(2, 0, 0), (2, 20, 0), (2, 100, 0), (2, 10, 90), (3, 0, 0), (3, 30, 30), (6, 0, 0), (6, 100, 0)];
    all.into_iter().map(|(players, edge, draws)| {
        (edge, vec![format!("players={players}"), format!("edge={edge}"), format!("draws={draws}")])
    })
}

#[test]
fn a_seat_is_said_to_lead_just_if_its_interval_is_above_a_fair_share() {
    let (mut fair_runs, mut alarms) = (0, 0);
    for ((edge, settings), camps) in
        settings().flat_map(|one| [(one.clone(), ""), (one, "camps = { a.seats = 1, b = {} }")])
    {
        each_run(&mut [variant(camps, &settings, &[])], |text, _, balance| {
            let is_above = balance.seats.iter().any(|wins| wins.interval()[0] > balance.fair_share());
            let is_below = balance.seats.iter().any(|wins| wins.interval()[1] < balance.fair_share());
            assert!(!(is_above && text.contains("No seat leads")), "{text}");
            assert!(is_above || !text.contains("above a fair share"), "{text}");
            assert!(is_below || !text.contains("below a fair share"), "{text}");
            let is_sure = text.contains("a fair share, beyond noise");
            assert!(is_sure || edge < 100 || balance.games < 6, "{text}");
            fair_runs += u32::from(edge == 0);
            alarms += u32::from(edge == 0 && is_sure);
        });
    }
    assert!(20 * alarms <= fair_runs, "{alarms} false alarms in {fair_runs} runs");
}

#[test]
fn an_agent_is_said_to_be_better_just_if_its_interval_is_above_the_others() {
    let own = "game.payoff = 'if player in winners { 7 } else { 0 }'";
    for ((edge, settings), payoff) in settings().flat_map(|one| [(one.clone(), ""), (one, own)]) {
        each_run(&mut [variant(payoff, &settings, &["usual", "random"])], |text, _, balance| {
            let [a, b] = [0, 1].map(|index| &balance.agents[index]);
            let are_apart = |a: [f64; 2], b: [f64; 2]| a[0] > b[1] || b[0] > a[1];
            let by_payoff = a.payoff.interval().zip(b.payoff.interval()).is_some_and(|(a, b)| are_apart(a, b));
            let by_wins = payoff.is_empty() && are_apart(a.wins.interval(), b.wins.interval());
            assert_eq!(text.starts_with("no agent"), !by_payoff && !by_wins, "{text}");
            let is_sure = text.contains(" is better: ");
            assert!(!is_sure || (by_payoff && (by_wins || !payoff.is_empty())), "{text}");
            assert!(edge < 100 || is_sure == (balance.games >= 6), "{text}");
        });
    }
}

#[test]
fn a_variant_is_said_to_differ_just_if_the_interval_of_a_change_leaves_out_zero() {
    for other in ["edge=0", "edge=10", "edge=100", "draws=50", "long=3"] {
        each_run(&mut [variant("", &[], &[]), variant("", &[other.to_owned()], &[])], |text, report, balance| {
            let cells = || report.comparison.rows.iter().filter_map(|row| row.cells[1]);
            let leaves_out_zero = |[low, high]: [f64; 2]| low > 0.0 || high < 0.0;
            let shows = cells().filter_map(|cell| cell.change_interval).any(leaves_out_zero);
            assert_eq!(text.starts_with("B does not differ"), !shows, "{text}");
            assert!(cells().all(|cell| !cell.differs() || cell.change_interval.is_some_and(leaves_out_zero)), "{text}");
            assert!(other != "long=3" || balance.games < 10 || text.starts_with("B differs"), "{text}");
        });
    }
}
