//! No mutated rule file, expression or input panics or hangs.

use super::choose;
use crate::game::formats::invent;
use crate::lang::rulefile::bundled;
use crate::testing::fuzz;
use crate::vm::runtime::Chance;

const SCRAPS: &[&str] = &[
    "0",
    "1",
    "-1",
    "9223372036854775807",
    "-9223372036854775808",
    "1000000",
    "nobody",
    "nowhere",
    "none",
    "player",
    "square",
    "living",
    "[]",
    "true",
    "\"",
    "'",
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    ".",
    ",",
    "=",
    "/",
    "%",
    "*",
    "-",
    "\n",
    " ",
    "\\",
    "é",
    "蛋",
    "\u{feff}",
    "\r",
    "\u{1b}",
    "stop",
    "not",
];

/// Replaces, drops or repeats a few words or lines.
fn mutate(text: &str, chance: &mut Chance) -> String {
    let by_line = chance.below(3) == 0;
    let mut pieces: Vec<&str> =
        text.split_inclusive(|c: char| if by_line { c == '\n' } else { !(c.is_alphanumeric() || c == '_') }).collect();
    let mut spelt = Vec::new();
    for _ in 0..=chance.below(2) {
        let (at, other) = (chance.below(pieces.len() as u64) as usize, choose(chance, &pieces));
        let ending = pieces[at].trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        match chance.below(4) {
            0 => pieces[at] = if by_line { "" } else { ending },
            1 if by_line => pieces.insert(at, other),
            1 => spelt.push((at, format!("{}{ending}", other.trim_end_matches(|c: char| !c.is_alphanumeric())))),
            _ => spelt.push((at, format!("{}{ending}", choose(chance, SCRAPS)))),
        }
    }
    spelt.iter().for_each(|(at, word)| pieces[*at] = word);
    pieces.concat()
}

/// Both outcomes must occur, or the mutations try nothing.
#[track_caller]
fn assert_mixed(accepted: impl Iterator<Item = bool>) {
    let (valid, invalid): (Vec<bool>, Vec<bool>) = accepted.partition(|accepted| *accepted);
    assert!(
        20 * valid.len().min(invalid.len()) > valid.len() + invalid.len(),
        "{} valid, {} invalid",
        valid.len(),
        invalid.len()
    );
}

#[test]
fn mutated_rule_files_are_played_or_refused() {
    let is_quick = |game: &bundled::Bundled| !game.name.starts_with("eggy");
    let without_comments =
        |text: &str| text.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join("\n");
    let games: Vec<String> =
        bundled::games().into_iter().filter(is_quick).map(|game| without_comments(game.without_scenarios())).collect();
    assert_mixed((0..1500).map(|number| {
        fuzz::rule_file(mutate(&games[number % games.len()], &mut Chance::new(2, number as u64)).as_bytes())
    }));
}

#[test]
fn mutated_expressions_are_played_or_refused() {
    let samples = [
        "let x = take(player.hand); add(player.hand, [x * 2, twice(x) % 3]); pay(next(player), x / 1)",
        "for p in sorted(q in living if q != player: -q.cash) { p.trust[player] += first(links).to; if p.fuse > 0 { break } }",
        "match roll(pile) { 'go' { walk(player, roll(die)) } else { player.square = next_tile(player.square, 'b') } }",
        "any(s in squares if s.owner == nobody: s.number in 1..3) and not chance(1, 2) or max(player.hand) > abs(game.pot)",
        "{player} has {player.hand} on {ahead(player.square, -1)} as {player.role.camp.code} {if round > 1 { 'a' } else { 'b' }}",
    ];
    assert_mixed((0..2000).map(|number| {
        fuzz::expression(mutate(samples[number % samples.len()], &mut Chance::new(3, number as u64)).as_bytes())
    }));
}

#[test]
fn mutated_inputs_are_played_or_refused() {
    assert_mixed((0..4000).filter_map(|number| {
        let (choice, mut chance) = (number as usize % (2 * fuzz::READERS.len()), Chance::new(4, number));
        let valid = invent(&fuzz::READERS[choice / 2].1.executable, chance.clone(), false).ok()?;
        Some(fuzz::input(&[&[choice as u8], mutate(&valid, &mut chance).as_bytes()].concat()))
    }));
}
