//! Random games for two, with secrets, cards, sealed choices, `seen_by` and fog, that are small enough to go through.

use crate::testing::properties::choose;
use crate::vm::runtime::Chance;

/// None of these needs a secret, but some hide something all the same.
const OPEN_STEPS: &[&str] = &[
    "game.pot = roll(coin)",
    "let x = roll(coin); say '{x}'; if guess(player) == x { player.score += 2 }",
    "let x = roll(coin); if guess(player) == x { player.score += 2 }",
    "let x = roll(coin); if told(player, x) == x { player.score += 1 }",
    "let x = roll(coin); say '{x}'; if x == 1 { player.score += guess(player) } else { player.score -= guess(player) }",
    "if chance(1, 3) { player.score += guess(player) } else { player.score -= guess(player) }",
    "let x = guess(player); if guess(next(player)) == x { player.score -= 1 }",
    "if peek(coin) == 1 { game.pot += 1 }; if guess(player) == roll(coin) { player.score += 1 }",
    "game.pot = roll(deck); say '{game.pot}'",
    "if roll(deck) == 1 { game.pot = 1 }",
    "player.bid = offer(player); if player.bid == next(player).bid { player.score += 1 }",
    "if guess(player) == game.pot { player.score += 1 }",
];
const SECRET_STEPS: &[&str] = &[
    "game.code = roll(coin)",
    "player.note = roll(coin); say '{player} notes {player.note}'",
    "player.note = guess(player)",
    "if guess(player) == game.code { player.score += 1 }",
    "if guess(player) == next(player).note { player.score += 1 }",
    "whisper(player, game.code)",
    "whisper(next(player), player.note); player.note = 0",
    "game.pot = (game.code + player.note) % 2",
    "if any(game.stock) { deal(game.stock, player.hand) }",
    "if any(game.stock) { deal(game.stock, game.table) }",
    "if any(game.stock) { deal(game.stock, game.bin) }",
    "if any(player.hand) { deal(player.hand, next(player).hand) }",
    "if any(player.hand) and guess(player) == 1 { deal(player.hand, game.table) }",
    "add(game.stock, game.table); clear(game.table); if round == 1 and player.seat == 1 { shuffle(game.stock) }",
    "if any(game.table) { put(last(game.table), game.table, game.stock) }",
    "if any(game.stock) { whisper(player, first(game.stock).number) }",
    "if any(game.stock) and guess(player) + 1 == first(game.stock).number { player.score += 1 }",
    "if guess(player) == count(c in next(player).hand if c == 'a') { player.score += 1 }",
    "if 'b' in player.hand { player.score += guess(player) }",
    "player.note = offer(player); if player.note == 1 and any(game.stock) { deal(game.stock, player.hand) }",
];
/// Seat 1 is shown nothing that depends on `noise`.
const NOISY_STEPS: &[&str] = &[
    "say 'The noise is {game.noise}'",
    "if game.noise == 1 { say 'It is loud' }",
    "players[2].echo = game.noise; say '{players[2].echo}'",
    "whisper(players[2], game.noise)",
    "if game.noise == 1 { game.junk = reversed(game.junk) }",
    "if game.noise == 1 { deal(game.junk, players[2].spare) } else { put(last(game.junk), game.junk, players[2].spare) }; deal(players[2].spare, game.junk)",
    "let x = 0; repeat 2 { say '{x}'; x = game.noise }",
    "let x = 0; repeat 3 { if game.noise == 1 { break }; x += 1 }; say '{x}'",
];

const SECRETS: &str = "state.game.noise = { value = 'random(0..1)', secret = true }\n\
    state.game.code = { value = 0, secret = true }\npacks.pack.cards = ['a', 'b', 'c']\n\
    state.game.table.type = 'list of card'\nstate.game.bin = { type = 'list of card', secret = true }\n\
    state.game.junk = { value = 'pack', secret = true }\nstate.player.spare = { type = 'list of card', secret = true }\n\
    state.player.echo = { value = 0, secret = true }\nevents.whisper = 'player, n: int'\n\
    rules.whisper = { on = 'whisper', seen_by = 'player', say = 'Psst: {n}' }\n";

/// With secrets, its first draw is `noise`.
pub fn write(mut chance: Chance, has_secrets: bool) -> String {
    let (mut rules, mut steps) = (String::new(), Vec::new());
    if has_secrets {
        let [stock, hand, note, fog] = [
            &["secret = true", "secret = true", "secret = false", "seen_by = 'players'", "seen_by = 'players[2]'"][..],
            &["secret = true", "secret = true", "seen_by = 'nobody'", "seen_by = 'p in players if p != player'"],
            &["secret = true", "secret = true", "seen_by = 'next(player)'"],
            &["", "", "", "game.hidden = true\nposition.lines.score = '{player.score}'\n"],
        ]
        .map(|choices| choose(&mut chance, choices));
        rules += &format!(
            "{fog}{SECRETS}state.game.stock = {{ value = 'shuffled(pack)', {stock} }}\n\
            state.player.hand = {{ type = 'list of card', {hand} }}\nstate.player.note = {{ value = 0, {note} }}\n"
        );
        steps.push(choose(&mut chance, NOISY_STEPS));
        steps.extend((0..2 + chance.below(2)).map(|_| choose(&mut chance, SECRET_STEPS)));
    }
    for _ in 0..chance.below(2) + u64::from(!has_secrets) {
        steps.insert(chance.below(steps.len() as u64 + 1) as usize, choose(&mut chance, OPEN_STEPS));
    }
    if !steps.iter().any(|step| ["guess(", "told(", "offer("].iter().any(|call| step.contains(call))) {
        steps.push("if guess(player) == game.pot % 2 { player.score += 1 }");
    }
    for (index, step) in steps.iter().enumerate() {
        rules += &format!("rules.r{index} = {{ on = 'turn', do = \"{step}\" }}\n");
    }
    format!(
        "params.players = 2\ngame.payoff = 'player.score - next(player).score'\n\
        dice = {{ coin = {{ min = 0, max = 1 }}, deck = {{ faces = [0, 1, 1], deck = true }} }}\n\
        state.game.pot = 0\nstate.player.score = 0\nstate.player.bid = 0\n\
        choices.guess.options = '0..1'\nchoices.told = {{ takes = 'player, n: int', options = '0..1' }}\n\
        choices.offer = {{ options = '0..1', sealed = true }}\n{rules}\
        endings.time = {{ on = 'turn', when = 'turns == {}', winners = 'most(p in players: p.score)' }}\n",
        2 + chance.below(2)
    )
}
