//! How often intervals hold the true value, and how often a comparison takes noise for a difference.

use std::sync::atomic::AtomicBool;

use super::*;
use crate::game::loaded::{LoadedGame, Settings};
use crate::lang::diagnostics::Source;
use crate::lang::rulefile::{Location, RuleSet};

/// Seat 1 wins `edge` games in 100. One game in ten makes zombies of all ten players, who win together.
const TOSS: &str = r#"
    params = { players = 10, edge = 50, idle_draws = 0 }
    state.game = { luck = 0, size = 0, bonus = 0 }
    camps.all = {}
    roles = { villager.camp = "all", zombie = { camp = "all", seats = 1 } }
    rules.toss = { on = "setup", do = """
        repeat idle_draws { game.luck = random(1..2) }
        game.luck = random(1..100); game.size = random(1..10); game.bonus = random(1..6) + random(1..6)
        if game.size == 1 { for p in players { p.role = 'zombie' } }""" }
    endings.outbreak = { on = "round_end", when = "game.size == 1 and round == game.bonus", winners = "players" }
    [endings.calm]
    on = "round_end"
    when = "round == game.bonus"
    winners = "p in players if p.role != 'zombie' and (p.seat == 1) == (game.luck <= edge)"
    [measures]
    heads = "game.luck <= edge"
    shared = { for = "n in 1..game.size", is = "game.bonus", by = "n % 2" }
    shared_rate = { for = "n in 1..game.size", is = "game.luck <= 30" }
"#;

fn variant(location: &Location, settings: &[&str]) -> Variant {
    let settings: Vec<String> = settings.iter().map(|setting| (*setting).to_owned()).collect();
    let loaded = LoadedGame::measuring(
        &mut RuleSet::load(location, &settings).unwrap(),
        false,
        Default::default(),
        Default::default(),
    )
    .unwrap();
    let (seated, _) = loaded.seat(None, &Settings::default()).unwrap();
    Variant::new(&loaded, &seated, &Settings::default()).unwrap()
}

fn toss(settings: &[&str]) -> Variant {
    variant(&Location::Text(Source::new("toss.toml", TOSS)), settings)
}

fn tallies(variants: &mut [Variant], games: u64, seed: u64) -> Vec<Tally> {
    let (stop, pairs) = (&AtomicBool::new(false), variants.len() > 1);
    simulate(variants, &Plan { games, seed, stop, progress: &|_, _| {}, pairs, log: None }).unwrap()
}

fn compare(variants: &[Variant], tallies: Vec<Tally>) -> Comparison {
    Comparison::of(&Vec::from_iter(variants.iter().zip(tallies).map(|(variant, tally)| Balance::new(variant, tally))))
}

/// One for each seed.
fn reports(variants: &mut [Variant], games: u64, count: u64) -> Vec<Comparison> {
    let report = |seed| {
        let tallies = tallies(variants, games, seed);
        compare(variants, tallies)
    };
    (0..count).map(report).collect()
}

fn last_cell(report: &Comparison, section: Section, key: &str) -> Cell {
    let row = report.rows.iter().find(|row| row.section == section && row.key == key).unwrap();
    row.cells.last().unwrap().unwrap()
}

/// Of 400 intervals, 380 should hold the value, give or take 4.4.
#[track_caller]
fn assert_covers(intervals: impl Iterator<Item = Option<[f64; 2]>>, truth: f64, what: &str) {
    let held = intervals.flatten().filter(|[low, high]| (*low..=*high).contains(&truth)).count();
    assert!((366..=393).contains(&held), "{held} of 400 intervals hold the true {what}");
}

#[test]
fn each_kind_of_interval_holds_the_true_value_19_times_in_20() {
    let all = reports(&mut [toss(&[])], 150, 400);
    for (section, key, truth) in [
        (Section::Endings, "outbreak", 0.1),
        (Section::Roles, "zombie", 10.0 / 19.0),
        (Section::Rounds, "mean", 7.0),
        (Section::Measures, "heads", 0.5),
        (Section::Measures, "shared", 7.0),
        (Section::Measures, "shared_rate", 0.3),
        (Section::Groups, "shared[0]", 7.0),
    ] {
        assert_covers(all.iter().map(|report| last_cell(report, section, key).figure.interval()), truth, key);
    }
}

#[test]
fn so_does_the_mean_of_five_games() {
    let all = reports(&mut [toss(&[])], 5, 400);
    assert_covers(all.iter().map(|report| last_cell(report, Section::Rounds, "mean").figure.interval()), 7.0, "mean");
}

#[test]
fn so_does_the_interval_of_a_change() {
    let all = reports(&mut [toss(&[]), toss(&["edge=65"])], 100, 400);
    let changes = all.iter().map(|report| last_cell(report, Section::Measures, "heads").change_interval);
    assert_covers(changes, 0.15, "change");
}

#[test]
fn equivalent_games_are_marked_in_at_most_one_report_in_twenty() {
    let all = reports(&mut [toss(&[]), toss(&["idle_draws=1"])], 100, 400);
    for is_about_winners in [true, false] {
        let is_marked =
            |report: &&Comparison| report.differences(1).any(|row| (row.section == report.winners) == is_about_winners);
        let alarms = all.iter().filter(is_marked).count();
        assert!(alarms <= 20, "{alarms} false alarms in 400 reports");
    }
}

/// Apart, 3 points at 1,000 games are 1.3 standard errors.
#[test]
fn pairing_finds_a_small_shift() {
    let all = reports(&mut [toss(&[]), toss(&["edge=53"])], 1000, 10);
    assert!(all.iter().all(|report| last_cell(report, Section::Measures, "heads").differs()));
    assert!(all.iter().all(|report| last_cell(report, Section::Seats, "1").differs()));
    assert!(all.iter().all(|report| !last_cell(report, Section::Measures, "shared").differs()));
}

/// Of so many reports, each on two samples of `chutes` with seeds of their own, those that find any difference.
fn unpaired_reports_with_a_difference(settings: &[&str], reports: u64) -> usize {
    let mut variants = [&[], settings].map(|settings| variant(&Location::parse("chutes").unwrap(), settings));
    let differs = |report: &u64| {
        let apart = [0, 1].map(|index| tallies(&mut variants[index..=index], 250, 2 * report + index as u64).remove(0));
        compare(&variants, apart.into()).differences(1).next().is_some()
    };
    (0..reports).filter(differs).count()
}

#[test]
fn two_samples_of_one_game_differ_in_at_most_one_report_in_ten() {
    let alarms = unpaired_reports_with_a_difference(&[], 400);
    assert!(alarms <= 40, "{alarms} false alarms in 400 reports");
}

#[test]
fn samples_of_two_games_differ_in_every_report() {
    assert_eq!(unpaired_reports_with_a_difference(&["players=2"], 20), 20);
}

/// Seat 1 wins `edge` games in 1000. In `edge` of them, the bonus is far higher.
const COIN: &str = r#"
    params = { players = 2, edge = 500 }
    state.game.face = "random(1..1000)"
    endings.over = { on = "turn", winners = "players[if game.face <= edge { 1 } else { 2 }]" }
    measures.bonus = "if game.face <= edge { 50 } else { 0 }"
"#;

#[test]
fn a_change_in_one_game_of_a_few_hundred_is_covered() {
    let coin = |settings| variant(&Location::Text(Source::new("coin.toml", COIN)), settings);
    let all = reports(&mut [coin(&[]), coin(&["edge=505"])], 200, 400);
    for (section, key, truth) in [(Section::Seats, "1", 0.005), (Section::Measures, "bonus", 0.25)] {
        let intervals = all.iter().filter_map(|report| last_cell(report, section, key).change_interval);
        let held = intervals.filter(|[low, high]| (*low..=*high).contains(&truth)).count();
        assert!(held >= 372, "{held} of 400 intervals hold the change of {key}");
    }
}
