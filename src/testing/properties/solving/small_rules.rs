//! Random rule files that are small enough to solve.

use crate::testing::properties::choose;
use crate::vm::runtime::Chance;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// It is over after three turns.
    Short,
    /// No step touches another player, or the game's state.
    Race,
    Tangled,
}

const OWN_STEPS: &[&str] = &[
    "walk(player, roll(die))",
    "walk(player, roll(die) - 1)",
    "player.luck = (player.luck + roll(die)) % 3",
    "if player.luck == 1 { walk(player, 1) }",
    "player.spare = roll(die); if player.spare > 1 { walk(player, player.spare) }",
    "if chance(1, 4) { player.square = 0 }",
    "if player.square == 2 and player.turns_to_miss == 0 { player.turns_to_miss += 1 }",
    "if player.square == 3 and chance(1, 2) { player.extra_turns = 1 }",
    "if dare(player) { walk(player, 2) } else { player.luck = 0 }",
    "walk(player, stride(player))",
    "player.unread += roll(die); add(player.log, player.square)",
    "if player.square == 1 and player.luck == 2 { player.stuck = true }",
    "walk(player, first(shuffled([0, 1, 1])))",
    "walk(player, random([0, 0, 1]))",
];
const LOOPING_STEPS: &[&str] = &["while roll(die) == 1 { player.luck = 2 - player.luck }"];
const SHARED_STEPS: &[&str] = &[
    "for p in living if p != player and p.square == player.square { p.square = 0 }",
    "if next(player).luck == 2 { walk(player, 1) }",
    "if player.square == 4 and player.luck == 2 { next(player).luck = 1 }",
    "game.pot = (game.pot + player.square) % 3; if game.pot == 2 { walk(player, 1) }",
    "walk(player, roll(pack))",
    "if peek(die) == 1 { player.luck = 1 }",
    "if round == 2 { walk(player, 1) }",
    "if turns > 2 and player.luck == 0 { walk(player, 1) }",
    "shuffle(game.pile)",
    "shuffle(game.pile); walk(player, first(game.pile))",
    "if any(game.pile) { add(player.hand, take(game.pile)) }",
    "if any(player.hand) { walk(player, first(player.hand)); add(game.pile, take(player.hand)) }",
    "add(game.pile, player.hand); clear(player.hand); game.pile = shuffled(game.pile)",
    "if any(game.pile) and last(game.pile) == 2 { player.luck = 2 }",
    "if 0 in player.hand { walk(player, 1) }",
    "if player.square == 3 and count(living) > 1 and player.luck == 1 { eliminate(player) }",
    "player.luck = 2 / (3 - player.square) % 3",
    "if player.square == 4 { fail 'a trap for {player}' }",
    "echo(player, 2)",
];

pub fn write(mut chance: Chance, kind: Kind) -> String {
    let mut steps = OWN_STEPS.to_vec();
    steps.extend(LOOPING_STEPS.iter().filter(|_| kind != Kind::Short));
    steps.extend(SHARED_STEPS.iter().chain(SHARED_STEPS).filter(|_| kind != Kind::Race));
    let rules = (0..2 + chance.below(3)).map(|index| {
        let step = choose(&mut chance, &steps);
        format!("rules.r{index} = {{ on = 'turn', when = 'not player.stuck', do = \"{step}\" }}\n")
    });
    let rules: String = rules.collect();
    let [die, pile, past_end] = [
        &["sides = 2", "sides = 3", "faces = [1, 1, 2]"][..],
        &["[0, 1, 2]", "shuffled([0, 1, 2])", "shuffled([1, 1, 2, 0])"],
        &["stop", "stay", "bounce"],
    ]
    .map(|choices| choose(&mut chance, choices));
    let pile = if kind == Kind::Race { "[0]" } else { pile };
    let last = match kind {
        Kind::Short => "endings.time = { on = 'turn', when = 'turns == 3', winners = 'most(p in living: p.square)' }",
        _ => "rules.drift = { on = 'turn', when = 'not player.stuck and chance(1, 3)', do = 'walk(player, 1)' }",
    };
    format!(
        "params.players = {}\nboard = {{ squares = 6, numbered_from = 0, past_end = '{past_end}' }}\n\
        dice = {{ die = {{ {die} }}, pack = {{ faces = [0, 1, 1], deck = true }} }}\n\
        state.game = {{ pot = 0, pile = '{pile}' }}\n\
        state.player = {{ luck = 0, spare = 0, unread = 0, stuck = false, hand.type = 'list of int', log.type = 'list of square' }}\n\
        choices = {{ dare.usual = 'player.luck > 0', stride = {{ options = '0..player.luck', prefer = 'option % 2' }} }}\n\
        events.echo = 'player, depth: int'\n\
        rules.echo = {{ on = 'echo', for = 'n in 1..depth', do = 'if n == 2 {{ walk(player, 1) }}; echo(player, n - 1)' }}\n\
        {rules}endings.home = {{ on = 'turn', when = 'player.square == 5', winners = 'player' }}\n{last}\n",
        2 + chance.below(4) / 3,
    )
}
