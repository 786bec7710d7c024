//! What `simulate` says of options is what one finds by stepping through its games and writing everything down.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::game::loaded::{LoadedGame, Settings};
use crate::game::{Backend, Event, Lineup, Session, View};
use crate::lang::diagnostics::Source;
use crate::lang::ir::Value;
use crate::lang::rulefile::{Location, RuleSet};
use crate::study::simulate::{Balance, Plan, Variant, simulate};
use crate::vm::flat::{Drawing, Tracing};
use crate::vm::runtime::Chance;

/// Options of every sort, some of them outside any domain. Some players win together, and some games have a fault.
const MEDLEY: &str = r#"
    params = { players = 3, times = 1 }
    enums.fruit = ["fig", "plum", "pear"]
    state.player.score = 0
    state.game = { wide = 300, slip = 0 }
    phases.turn = { choose = true, ask = "What now?", pass = "rest" }
    choices.early = { options = "fruit", usual = "'plum'" }
    choices.sure = {}
    choices.few = { options = "n in -2..3 if n != player.score % 3" }
    choices.wide = { options = "[-5, 0, 7, game.wide, 1000000 * game.wide]" }
    choices.pair = { options = "n in [1, game.wide] for f in fruit: { size = n, sort = f }" }
    choices.some = { options = "subsets([1, 2, 3])" }
    choices.whom = { options = "p in players if p.seat <= 3", pass = "no one" }
    choices.word = { options = "['this', 'that']" }
    choices.bid = { options = "-1..2", pass = "no bid" }
    choices.lot = { options = "f in fruit: { size = 2, sort = f }", pass = "no lot" }
    choices.only = { options = "1..1 + round % 2" }
    rules.start = { on = "setup", do = "for p in players { if early(p) == 'fig' { p.score += 1 } }" }
    [rules.work]
    on = "turn"
    pick = "hours in [1, 2, game.wide]"
    do = """
    repeat times { player.score += few(player) }
    if sure(player) { player.score += wide(player) % 3 + pair(player).size % 2 + count(some(player)) }
    if bid(player) == none or lot(player) == none { player.score += 1 }
    if whom(player) == player or word(player) == 'this' { player.score += only(player) + hours % 2 }"""
    [rules.idle]
    on = "turn"
    do = "game.slip = 1 / (random(0..60) + players[1].score % 2 + player.seat / 4)"
    [endings.over]
    when = "round == 3"
    on = "round_end"
    winners = "p in players if p.score % 3 == 0"
"#;

/// By choice and text: the times offered and taken, the players who took it, and those of them who won.
type Counts = BTreeMap<(String, String), [u64; 4]>;

fn at_random() -> Lineup {
    Lineup::new(&["random".parse().unwrap()], Duration::MAX)
}

fn stepped(set: &RuleSet, games: u64) -> Counts {
    let loaded = LoadedGame::with_agents(&mut set.clone(), false, Tracing::Off, at_random()).unwrap();
    let (seated, mut counts) = (loaded.seat(None, &Settings::default()).unwrap().0, Counts::new());
    for game in 1..=games {
        let mut session = Session::new(&loaded.executable, seated.clone());
        session.machine.seed(Chance::new(0, game));
        session.pauses.choices = true;
        let mut takers: BTreeSet<((String, String), Value)> = BTreeSet::new();
        let ending = loop {
            match session.advance() {
                Event::End(ending) => break ending,
                Event::Question(question) => {
                    let labels = View::new(&loaded.executable, &session.machine, &question).labels().unwrap();
                    let key = |label: &String| (loaded.game().choices[question.choice].name.clone(), label.clone());
                    labels.iter().for_each(|label| counts.entry(key(label)).or_default()[0] += 1);
                    let taken = key(&labels[question.proposed as usize]);
                    counts.entry(taken.clone()).or_default()[1] += 1;
                    takers.insert((taken, question.player));
                }
                _ => {}
            }
        };
        for (option, seat) in takers {
            let own = counts.entry(option).or_default();
            own[2] += 1;
            own[3] += u64::from(ending.is_ok() && session.machine.state.winners().contains(&seat));
        }
    }
    counts
}

fn simulated(set: &RuleSet, games: u64, backend: Backend) -> Counts {
    let loaded = LoadedGame::measuring(&mut set.clone(), false, Drawing::Nothing, at_random()).unwrap();
    let settings = Settings { backend, ..Settings::default() };
    let mut variants = [Variant::new(&loaded, &loaded.seat(None, &settings).unwrap().0, &settings).unwrap()];
    let plan = Plan { games, seed: 0, stop: &AtomicBool::new(false), progress: &|_, _| {}, pairs: false, log: None };
    let tally = simulate(&mut variants, &plan).unwrap().remove(0);
    let mut counts = Counts::new();
    for choice in Balance::new(&variants[0], tally).options {
        for option in choice.options {
            let [players, winners] = option.wins.map_or([0; 2], |wins| [wins.of, wins.count]);
            let own = [option.offered.unwrap(), option.taken, players, winners];
            assert_eq!(counts.insert((choice.name.to_owned(), option.text), own), None);
        }
    }
    counts
}

#[track_caller]
fn assert_counted_plainly(set: &RuleSet, games: u64) {
    let expected = stepped(set, games);
    assert!(expected.values().any(|[.., players, winners]| 0 < *winners && winners < players));
    for backend in [Backend::Interpreter, Backend::Native] {
        assert_eq!(simulated(set, games, backend), expected, "{backend:?}");
    }
}

fn medley(settings: &[&str]) -> RuleSet {
    let settings = Vec::from_iter(settings.iter().map(|setting| (*setting).to_owned()));
    RuleSet::load(&Location::Text(Source::new("medley.toml", MEDLEY)), &settings).unwrap()
}

#[test]
fn options_of_every_sort_are_counted_as_a_session_shows_them() {
    assert_counted_plainly(&medley(&[]), 200);
}

#[test]
fn a_crowd_in_a_long_game_is_counted_alike() {
    assert_counted_plainly(&medley(&["players=70", "times=70"]), 2);
}

#[test]
fn the_options_of_bundled_games_are_counted_as_a_session_shows_them() {
    for name in ["tic-tac-toe", "connect-four", "pig", "nim", "breakthrough", "market-town"] {
        assert_counted_plainly(&RuleSet::load(&Location::parse(name).unwrap(), &[]).unwrap(), 4);
    }
}
