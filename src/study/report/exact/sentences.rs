//! Exact figures in words.

use super::{Solved, WANTED_ERROR};
use crate::game::Way;
use crate::lang::ir::EnumId;
use crate::study::report::Report;
use crate::study::report::numbers::{counted, exact_chance, exact_mean, figure};
use crate::study::simulate::{Figure, Section};

/// Rounded up to a power of ten.
pub fn bound(error: f64) -> String {
    format!("1e{}", error.max(1e-15).log10().ceil() + 0.0)
}

pub fn headline(solved: &Solved<'_>) -> String {
    let (shares, game) = (solved.shares(), solved.problem.game());
    let sides: Vec<(String, f64)> = match game.members(EnumId::CAMP) {
        [] => (1..).zip(&shares.wins).map(|(seat, wins): (u32, _)| (format!("Seat {seat}"), *wins)).collect(),
        camps => camps.iter().zip(&shares.camps).map(|(camp, wins)| (camp.shown().to_owned(), *wins)).collect(),
    };
    let most = sides.iter().map(|(_, wins)| *wins).fold(0.0, f64::max);
    // The error of an equilibrium is that of its strategies, and not of the chances that they give.
    let doubt = if solved.solution.information_sets.is_some() { WANTED_ERROR } else { solved.solution.error };
    let leaders: Vec<_> = sides.iter().filter(|(_, wins)| *wins >= most - 2.0 * doubt).collect();
    let result = match (leaders.as_slice(), sides.len()) {
        _ if most == 0.0 && shares.endless.is_some_and(|endless| endless > 1.0 - 1e-12) => "Play never ends".to_owned(),
        _ if most == 0.0 && shares.draws > 1.0 - 1e-12 => "Every game is a draw".to_owned(),
        _ if most == 0.0 => "Nobody wins".to_owned(),
        ([(name, _)], 1) => format!("{name} wins {}", exact_chance(most)),
        ([(name, _)], _) if most > 1.0 - 1e-12 => format!("{name} always wins"),
        ([(name, _)], _) => format!("{name} wins most: {}", exact_chance(most)),
        (_, all) if leaders.len() == all => format!("All have the same chance to win: {}", exact_chance(most)),
        _ => format!("{} share the best chance to win: {}", leaders.len(), exact_chance(most)),
    };
    let length = match shares.length {
        Some([0.0, 0.0]) | None => String::new(),
        Some([0.0, rounds]) => format!("; a game lasts {} rounds on average", exact_mean(rounds)),
        Some([turns, _]) => format!("; a game lasts {} turns on average", exact_mean(turns)),
    };
    match (&solved.solution.information_sets, best_reply(solved)) {
        (_, Some(reply)) => format!("{reply}. {result}{length}"),
        (Some(seats), None) if seats.len() > 1 => {
            let seat = seats.iter().map(|(seat, _)| *seat).min().unwrap_or(1);
            let digits = (-solved.solution.error.log10()).floor().clamp(0.0, 6.0) as usize;
            let value = format!("{:+.digits$}", shares.payoffs[seat as usize - 1]);
            let value = if value.trim_matches(['+', '-', '0', '.']).is_empty() { "0" } else { &value };
            format!("With best play, a game is worth {value} to seat {seat}. {result}{length}")
        }
        _ => result + &length,
    }
}

/// Where one seat plays best, and one other agent has all the others.
fn best_reply(solved: &Solved<'_>) -> Option<String> {
    let problem = solved.problem;
    let specs = (1..=problem.players()).map(|seat| (seat, &problem.loaded.lineup.specs[problem.agent_of(seat)]));
    let (best, others): (Vec<_>, Vec<_>) = specs.partition(|(_, spec)| spec.way == Way::Best);
    let ([(seat, _)], [(_, other), ..]) = (&best[..], &others[..]) else { return None };
    let (payoff, name) = (solved.shares().payoffs[*seat as usize - 1], &other.text);
    let (verb, from) = if payoff < 0.0 { ("loses", "to") } else { ("takes", "from") };
    let reply = format!("The best reply, in seat {seat}, {verb} {} a game {from} `{name}`", exact_mean(payoff.abs()));
    others.iter().all(|(_, spec)| spec.text == *name).then_some(reply)
}

pub fn remarks(solved: &Solved<'_>) -> Vec<String> {
    let (shares, problem) = (solved.shares(), solved.problem);
    let mut remarks = Vec::new();
    remarks.extend(shares.endless.map(|endless| {
        format!("Play goes on for ever in {} of games, so it has no mean length.", exact_chance(endless))
    }));
    remarks.extend(
        shares
            .faults
            .iter()
            .take(3)
            .map(|(cause, rate)| format!("{} of games end in a fault: {cause}.", exact_chance(*rate))),
    );
    if let Some(seats) = solved.solution.information_sets.as_ref().filter(|seats| !seats.is_empty()) {
        let counts = Vec::from_iter(seats.iter().map(|(seat, count)| format!("{count} for seat {seat}")));
        remarks.push(format!(
            "Information sets, which are what a seat may know when it is asked: {}.",
            counts.join(", and ")
        ));
    }
    if solved.solution.unexplored > 0.0 {
        remarks.push(
            "The game has more states than were explored, but the chance of reaching them is within the error."
                .to_owned(),
        );
    }
    if !problem.game().choices.is_empty() && problem.loaded.lineup.is_usual() {
        remarks.push("These are the odds of usual play. `--agent best` gives those of perfect play.".to_owned());
    }
    remarks
}

/// What was solved, and how closely.
pub fn extent(variants: &[Solved<'_>]) -> String {
    let solutions = || variants.iter().map(|solved| &solved.solution);
    let who = match variants {
        [only] if only.solution.is_apart => counted(only.problem.players() as u64, "player") + " solved apart",
        [only] => counted(only.problem.players() as u64, "player"),
        all => counted(all.len() as u64, "variant"),
    };
    let states = counted(solutions().map(|solution| solution.states as u64).sum(), "state");
    format!("{who}, {states}, error below {}", bound(solutions().map(|solution| solution.error).fold(0.0, f64::max)))
}

/// The headline of a comparison.
pub fn verdict(report: &Report<'_>) -> String {
    let mut verdict = "No figure differs between the variants".to_owned();
    // A chance comes before any mean.
    let mut largest = (false, f64::NEG_INFINITY);
    for row in report.comparison.rows.iter().filter(|row| row.is_telling && row.section != Section::Squares) {
        for (origin, cell) in report.origins.iter().zip(&row.cells) {
            let (Some(base), Some(cell)) = (row.cells[0], cell) else { continue };
            let is_chance = matches!(base.figure, Figure::Exact { is_chance: true, .. });
            let size = cell.change.unwrap_or(0.0).abs();
            if cell.differs() && (is_chance, size) > largest {
                largest = (is_chance, size + WANTED_ERROR);
                let (what, from, to) = (row.section.names().1.to_lowercase(), figure(base.figure), figure(cell.figure));
                verdict =
                    format!("The largest change is with {}: {what}, {}, from {from} to {to}", origin.label, row.label);
            }
        }
    }
    verdict
}
