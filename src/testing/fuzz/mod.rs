//! Entry points for the fuzzer and for the tests that mutate files. Whatever they are given, they must return.

mod engines;
pub(crate) mod random_rules;
pub(crate) mod random_tables;

use std::sync::{Arc, LazyLock};

pub(crate) use engines::compare_engines;

use crate::author::{changes, explain, lint};
use crate::game::Backend;
use crate::game::formats::invent;
use crate::game::loaded::{LoadedGame, Settings};
use crate::game::{Lineup, Spec};
use crate::lang::diagnostics::{Diagnostics, Source};
use crate::lang::ir::EndingId;
use crate::lang::rulefile::{Location, RuleSet, bundled};
use crate::vm::flat::Tracing;
use crate::vm::runtime::{Chance, Fallible};

const SETTINGS: Settings<'static> = Settings {
    seed: 0,
    strict: false,
    max_steps: Some(3000),
    backend: Backend::Interpreter,
    random_game: None,
    scenario: None,
    picks: &[],
    rounds: None,
    keeps_sightings: false,
    flipped: None,
    skips_forecasts: false,
};

/// Loads, lints, explains and plays a rule file. Returns whether it was a valid one.
pub fn rule_file(bytes: &[u8]) -> bool {
    let load = |source| RuleSet::load(&Location::Text(source), &[]);
    let played =
        Source::decode("fuzz.toml".into(), bytes).map_err(Diagnostics::from).and_then(load).and_then(|set| play(&set));
    played.map_err(|mistakes| mistakes.to_string()).is_ok()
}

fn play(set: &RuleSet) -> Result<(), Diagnostics> {
    lint::lint(set).iter().for_each(|found| drop(found.to_string()));
    let alone = LoadedGame::for_inspection(set)?;
    explain::explain(set, &alone);
    let _ = changes::changes(set);
    if alone.game().input.is_none() {
        alone.run(None, &Settings { random_game: Some(1), ..SETTINGS }).error.map(|error| error.to_string());
    }
    let traced = LoadedGame::new(set, set.file.input.is_some(), Tracing::Changes)?;
    let input = invent(&traced.executable, Chance::new(0, 1), false).ok().map(|text| Source::new("fuzz.in", &text));
    // A forecast would multiply the work, and adds nothing that one game doesn't try.
    traced.run(input.as_ref(), &Settings { rounds: Some(20), ..SETTINGS }).error.map(|error| error.to_string());
    Ok(())
}

/// Writes a rule file as the bytes decide, and plays it in every way. Returns whether it was a valid one.
#[cfg(fuzzing)]
pub fn engines(bytes: &[u8]) -> bool {
    match bytes.split_first() {
        Some((kind, bytes)) if kind % 2 == 0 => random_game(bytes).is_some(),
        Some((_, bytes)) => random_game_at_a_table(bytes).is_some(),
        None => false,
    }
}

/// The first byte chooses the agents and the step limit, which is often so small that it falls in the middle of something.
pub(crate) fn random_game(bytes: &[u8]) -> Option<Vec<Fallible<EndingId>>> {
    play_in_every_way(bytes, 2, |decisions, has_agents| random_rules::random_rules(decisions, has_agents, false))
}

/// Likewise, of a game about squares and cards.
pub(crate) fn random_game_at_a_table(bytes: &[u8]) -> Option<Vec<Fallible<EndingId>>> {
    play_in_every_way(bytes, 20, |decisions, _| random_tables::random_table(decisions))
}

fn play_in_every_way(bytes: &[u8], scale: u64, write: fn(&[u8], bool) -> String) -> Option<Vec<Fallible<EndingId>>> {
    let (limit, decisions) = bytes.split_first()?;
    let max_steps = if limit % 3 == 0 { 100 + scale * u64::from(*limit) } else { 10_000 * scale };
    let agents: &[&str] = [&[][..], &["usual"], &["random"], &["bold:nerve=3", "random"]][usize::from(limit / 3 % 4)];
    let rules = write(decisions, !agents.is_empty());
    let specs: Vec<Spec> = agents.iter().filter_map(|agent| agent.parse().ok()).collect();
    let lineup = Lineup::new(&specs, std::time::Duration::MAX);
    let set = RuleSet::load(&Location::Text(Source::new("random.toml", &rules)), &[]).ok()?;
    let compared = std::panic::catch_unwind(|| compare_engines(&set, &lineup, 5, Some(max_steps)));
    compared.unwrap_or_else(|_| panic!("with at most {max_steps} steps and the agents {agents:?}, in\n{rules}"))
}

/// A game with a little of everything, whose last rule takes the text as each kind of string.
pub fn expression(bytes: &[u8]) -> bool {
    const GAME: &str = r#"
        params = { players = 3, links = [{ from = 1, to = 2 }] }
        enums.suit = ["hearts", "clubs"]
        board = { shape = "ring", layout = "A B A B" }
        tiles = { a.code = "A", b.code = "B" }
        camps.good = {}
        roles.seer.camp = "good"
        dice = { die.sides = 6, pile = { faces = ["go", "stay"], deck = true } }
        state = { game.pot = 0, player = { cash = 5, hand = [1, 2] }, square.owner = "nobody", pair.trust = 0 }
        timers.player.fuse = 2
        functions.twice = { of = "n: int", is = "n * 2" }
        events.pay = "player, amount: int"
        endings.time_up = { when = "round > 3 + count(links)", winners = "living" }
    "#;
    let text = serde_json::Value::from(String::from_utf8_lossy(bytes).as_ref());
    let works_as = |key: &&str| {
        let source = Source::new("fuzz.toml", &format!("{GAME}rules.fuzzed = {{ on = \"turn\", {key} = {text} }}"));
        let loaded = RuleSet::load(&Location::Text(source), &[])
            .and_then(|set| LoadedGame::new(&set, false, if *key == "when" { Tracing::Off } else { Tracing::Changes }));
        loaded
            .map(|loaded| loaded.run(None, &SETTINGS).error.map(|error| error.to_string()))
            .map_err(|mistakes| mistakes.to_string())
            .is_ok()
    };
    ["when", "do", "say"].iter().filter(|key| works_as(key)).count() > 0
}

/// The bundled games that have an input, by name.
pub static READERS: LazyLock<Vec<(String, LoadedGame)>> = LazyLock::new(|| {
    let reader = |game: bundled::Bundled| {
        let (name, set) = (game.name.clone(), RuleSet::load(&Location::Bundled(game), &[]).ok()?);
        let is_own_format = set.file.input.is_some() && set.parents.iter().all(Location::is_part);
        Some((name, LoadedGame::new(&set, true, Tracing::Off).ok().filter(|_| is_own_format)?))
    };
    bundled::games().into_iter().filter_map(reader).collect()
});

/// The first byte chooses the game, and whether to read strictly.
pub fn input(bytes: &[u8]) -> bool {
    let Some((choice, bytes)) = bytes.split_first() else { return false };
    let (_, loaded) = &READERS[usize::from(choice / 2) % READERS.len()];
    let settings = Settings { strict: choice % 2 == 1, rounds: Some(50), max_steps: Some(50_000), ..SETTINGS };
    let play = |source: Arc<Source>| loaded.run(Some(&source), &settings).into_output();
    Source::decode("fuzz.in".into(), bytes).and_then(play).map_err(|error| error.to_string()).is_ok()
}
