//! The fast paths give what the general path gives, and so does a traced game.

use std::fmt::Write;

use super::choose;
use crate::diagnostics::Source;
use crate::effects::Options;
use crate::play::Replayer;
use crate::rulefile::{Location, RuleSet, bundled};
use crate::runtime::Chance;
use crate::tools::engine::{Engine, Settings};

/// The last state of each game, and the counts of all.
fn history(set: &RuleSet, options: Options, games: u64) -> Option<String> {
    let engine = Engine::new(set, false, options).ok()?;
    let (seated, _) = engine.seat(None, &Settings::default()).unwrap();
    let (mut replayer, mut history) = (Replayer::new(&engine.table, &seated), String::new());
    for game in 1..=games {
        let (ending, m) = (replayer.play(7, game).ok(), &mut replayer.machine);
        m.trace = Default::default();
        let fault = m.fault.as_ref().map(|_| m.diagnostic().to_string());
        let counters = [crate::ir::Slot::ROUND, crate::ir::Slot::TURNS].map(|slot| m.get(slot));
        writeln!(history, "{ending:?} {fault:?} {counters:?} {:?} {:?}", m.lists[crate::ir::ListId::WINNERS], m.tables)
            .unwrap();
    }
    let counted = replayer.counted();
    Some(format!("{history}{:?} {:?}", &counted.fired[..engine.game().rules.len()], counted.landings))
}

#[track_caller]
fn plays_alike(set: &RuleSet, games: u64, what: &str) -> bool {
    let general = history(set, Options { general: true, trace: false }, games);
    assert!(general == history(set, Options::default(), games), "the fast paths differ in\n{what}");
    assert!(general == history(set, Options { general: false, trace: true }, games), "tracing differs in\n{what}");
    general.is_some()
}

#[test]
fn every_bundled_game_plays_alike_on_every_path() {
    let alike = |game: &bundled::Bundled| {
        plays_alike(&RuleSet::load(&Location::Bundled(game.clone()), &[]).unwrap(), 5, &game.name)
    };
    assert!(bundled::games().iter().filter(|game| alike(game)).count() >= 15);
}

/// A game of walking, put together from pieces that each fast path must notice.
fn random_game(chance: &mut Chance) -> String {
    let shapes = ["shape = 'ring'", "past_end = 'stop'", "past_end = 'stay'", "past_end = 'bounce'"];
    let dice = [
        "sides = 6",
        "sides = 6",
        "sides = 2",
        "sides = 30",
        "min = -3\nmax = 4",
        "sides = 3\ncount = 2",
        "faces = [1, 2, 5]",
    ];
    let effects = [
        "player.square = 3",
        "player.square = 3",
        "player.square = square.link",
        "player.square = square.link",
        "player.cash += 1",
        "pay(player, square.owner, 2)",
        "pay(player, next(player), player.cash)",
        "pay(square.owner, player, 1)",
        "square.owner = player",
        "square.link = ahead(square, 2)",
        "square.tile = 'b'",
        "player.turns_to_miss += 1",
        "if chance(1, 2) { player.extra_turns += 1 }",
        "if chance(1, 4) { eliminate(player) }",
        "if chance(1, 2) { walk(player, -2) }",
        "next(player).square = square",
        "if peek(die) > 2 { stop }",
        "player.cash += count(s in squares if s.owner == player and s > 2)",
    ];
    let endings = [
        "on = 'turn'\nwhen = 'player.square == 9'\nwinners = 'player'",
        "on = 'turn'\nwhen = 'player.square >= 9 and player.cash > 1'\nwinners = 'player'",
        "on = 'turn'\nwhen = 'turns > 25'",
        "on = 'land'\nwhen = 'square == 8'\nwinners = 'player'",
        "when = 'any(p in living if p.square == 9)'\nwinners = 'living'",
        "when = 'turns == 17'",
        "when = 'count(living) == 1'\nwinners = 'living'",
        "when = 'round == 7'",
    ];
    let mut game = format!(
        "params.players = {}\n[board]\nsquares = {}\nnumbered_from = {}\n{}\n[dice.die]\n{}\n",
        choose(chance, &["1", "2", "3", "4", "17"]),
        10 + chance.below(40),
        chance.below(2),
        choose(chance, &shapes),
        choose(chance, &dice),
    );
    game += "[state]\nplayer.cash = 3\nsquare = { owner = 'nobody', link = 'ahead(square, -3)' }\n\
        [events]\npay = 'player, to: player, amount: int'\n\
        [rules.move]\non = 'turn'\ndo = 'walk(player, roll(die))'\n\
        [rules.pay]\non = 'pay'\ndo = 'player.cash -= amount; if to != nobody { to.cash += amount }; if player.cash < 0 { eliminate(player) }'\n";
    for tile in ["a", "b", "c"] {
        writeln!(
            game,
            "[tiles.{tile}]\nat = {}",
            choose(chance, &["[2, 7]", "4", "[5, 9]", "6", "[1, 8]", "'random(1..9)'"])
        )
        .unwrap();
        for rule in 0..chance.below(4).div_ceil(2) {
            let on = choose(chance, &["land", "land", "enter"]);
            writeln!(game, "[tiles.{tile}.rules.r{rule}]\non = '{on}'\ndo = \"{}\"", choose(chance, &effects)).unwrap();
        }
    }
    // The last ending is tested only after turns, so that a round can be nothing but turns.
    let last = choose(
        chance,
        &["on = 'round_end'\nwhen = 'round >= 30'", "on = 'turn'\nwhen = 'player.square > 5 and round >= 30'"],
    );
    game + &format!(
        "[endings.first]\n{}\n[endings.last]\n{last}\n[endings.empty]\nwhen = 'count(living) == 0'\n",
        choose(chance, &endings)
    )
}

#[test]
fn random_games_of_walking_play_alike_on_every_path() {
    let mut compared = 0;
    for number in 0..600 {
        let text = random_game(&mut Chance::new(1, number));
        let set = RuleSet::load(&Location::Text(Source::new("random.toml", &text)), &[]).unwrap();
        // The paths count steps a little differently, so a game that runs into the limit is left out.
        let engine = Engine::new(&set, false, Options::default()).unwrap();
        let is_endless = |game| {
            let settings =
                Settings { seed: 7, random_game: Some(game), max_steps: Some(50_000), ..Settings::default() };
            engine.run(None, &settings).machine.fault == Some(crate::runtime::Fault::Steps)
        };
        compared += usize::from(!(1..=6).any(is_endless) && plays_alike(&set, 6, &text));
    }
    assert!(compared > 450, "only {compared} games were compared");
}
