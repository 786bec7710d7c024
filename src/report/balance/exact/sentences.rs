//! Exact figures in words.

use super::{Answers, Solved};
use crate::ir::EnumId;
use crate::report::balance::numbers::counted;

/// With four decimals. What is rare never reads as impossible, nor what is likely as certain.
pub fn chance(share: f64) -> String {
    match share {
        _ if share <= 0.0 => "0%".to_owned(),
        _ if share >= 1.0 - 1e-12 => "100%".to_owned(),
        _ if share < 1e-5 => format!("{:.2e}%", share * 100.0),
        _ if share > 1.0 - 5e-7 => ">99.9999%".to_owned(),
        _ => format!("{:.4}%", share * 100.0),
    }
}

/// With up to six decimals.
pub fn mean(value: f64) -> String {
    let text = format!("{:.*}", if value.abs() < 10.0 { 6 } else { 4 }, value);
    let text = text.trim_end_matches('0').trim_end_matches('.');
    if text == "-0" { "0" } else { text }.to_owned()
}

/// Rounded up to a power of ten.
pub fn bound(error: f64) -> String {
    format!("1e{}", error.max(1e-15).log10().ceil())
}

pub fn headline(solved: &Solved<'_>) -> String {
    let (shares, game) = (solved.shares(), solved.problem.game());
    let sides: Vec<(String, f64)> = match game.members(EnumId::CAMP) {
        [] => (1..).zip(&shares.wins).map(|(seat, wins): (u32, _)| (format!("Seat {seat}"), *wins)).collect(),
        camps => camps.iter().zip(&shares.camps).map(|(camp, wins)| (camp.shown().to_owned(), *wins)).collect(),
    };
    let most = sides.iter().map(|(_, wins)| *wins).fold(0.0, f64::max);
    let leaders: Vec<_> = sides.iter().filter(|(_, wins)| *wins >= most - 2.0 * solved.solution.error).collect();
    let result = match (leaders.as_slice(), sides.len()) {
        _ if most == 0.0 && shares.endless.is_some_and(|endless| endless > 1.0 - 1e-12) => "Play never ends".to_owned(),
        _ if most == 0.0 && shares.draws > 1.0 - 1e-12 => "Every game is a draw".to_owned(),
        _ if most == 0.0 => "Nobody wins".to_owned(),
        ([(name, _)], 1) => format!("{name} wins {}", chance(most)),
        ([(name, _)], _) if most > 1.0 - 1e-12 => format!("{name} always wins"),
        ([(name, _)], _) => format!("{name} wins most: {}", chance(most)),
        (_, all) if leaders.len() == all => format!("All have the same chance to win: {}", chance(most)),
        _ => format!("{} share the best chance to win: {}", leaders.len(), chance(most)),
    };
    let length = match shares.length {
        Some([0.0, 0.0]) | None => String::new(),
        Some([0.0, rounds]) => format!("; a game lasts {} rounds on average", mean(rounds)),
        Some([turns, _]) => format!("; a game lasts {} turns on average", mean(turns)),
    };
    result + &length
}

pub fn remarks(solved: &Solved<'_>) -> Vec<String> {
    let (shares, problem) = (solved.shares(), solved.problem);
    let mut remarks = Vec::new();
    remarks.extend(
        shares
            .endless
            .map(|endless| format!("Play goes on for ever in {} of games, so it has no mean length.", chance(endless))),
    );
    remarks.extend(
        shares
            .faults
            .iter()
            .take(3)
            .map(|(cause, rate)| format!("{} of games end in a fault: {cause}.", chance(*rate))),
    );
    if solved.solution.unexplored > 0.0 {
        remarks.push(
            "The game has more states than were explored, but the chance of reaching them is within the error."
                .to_owned(),
        );
    }
    if !problem.game().choices.is_empty() && problem.engine.lineup.is_usual() {
        remarks.push("These are the odds of usual play. `--agent best` gives those of perfect play.".to_owned());
    }
    remarks
}

pub fn title(answers: &Answers<'_>) -> String {
    let first = &answers.variants[0];
    first.problem.game().title.clone().unwrap_or_else(|| first.origin.label.clone())
}

/// What was solved, and how closely.
pub fn extent(answers: &Answers<'_>) -> String {
    let solutions = || answers.variants.iter().map(|solved| &solved.solution);
    let who = match answers.variants.as_slice() {
        [only] if only.solution.is_apart => counted(only.problem.players() as u64, "player") + " solved apart",
        [only] => counted(only.problem.players() as u64, "player"),
        all => counted(all.len() as u64, "variant"),
    };
    let states = counted(solutions().map(|solution| solution.states as u64).sum(), "state");
    format!("{who}, {states}, error below {}", bound(solutions().map(|solution| solution.error).fold(0.0, f64::max)))
}

/// The headline of a comparison.
pub fn verdict(answers: &Answers<'_>) -> String {
    let (base, lines) = (&answers.variants[0], super::rows::side_by_side(&answers.variants));
    let changes = lines.iter().flat_map(|line| {
        let others = answers.variants.iter().zip(&line.rows).skip(1);
        others.filter_map(move |(variant, row)| Some((line, variant, line.rows[0].as_ref()?, row.as_ref()?)))
    });
    let weight = |from: &super::rows::Row, to: &super::rows::Row| (from.is_chance, (to.value - from.value).abs());
    let changes = changes.filter(|(_, variant, from, to)| variant.differs(to, base, from));
    let largest = changes.reduce(|a, b| {
        let (of_a, of_b) = (weight(a.2, a.3), weight(b.2, b.3));
        if of_b > (of_a.0, of_a.1 + super::WANTED_ERROR) { b } else { a }
    });
    largest.map_or("No figure differs between the variants".to_owned(), |(line, variant, from, to)| {
        let (what, (from, to)) = (line.section.names().1.to_lowercase(), (from.figure(), to.figure()));
        format!("The largest change is with {}: {what}, {}, from {from} to {to}", variant.origin.label, line.label)
    })
}
