//! What the figures come to, in words.

use std::cmp::Reverse;

use crate::lang::diagnostics::{Diagnostic, Severity, shorten};
use crate::study::report::numbers::{FEW, amount, counted, grouped, interval, listed, short_percent, signed};
use crate::study::report::{Origin, Sample};
use crate::study::simulate::{Balance, Lead, Lengths};

/// Turns, or rounds in a game that has none.
pub fn length<'a>(balance: &'a Balance<'_>) -> (&'static str, &'a Lengths) {
    if balance.has_turns() { ("turn", &balance.turns) } else { ("round", &balance.rounds) }
}

pub fn headline(balance: &Balance<'_>) -> String {
    let (unit, lengths) = length(balance);
    let Some(mean) = lengths.mean() else {
        return match balance.first_unfinished.first() {
            Some((game, cause)) => format!("no game finished; in game {game}, {}", cause.message),
            None => "no game was played".to_owned(),
        };
    };
    let which = if balance.unfinished.count > 0 { "a game that finishes" } else { "a game" };
    let lasts = format!("{which} lasts {} {unit}s on average", amount(mean.value));
    let (seat, wins) = balance.best_seat();
    let rate = short_percent(wins.value());
    let mut camps: Vec<_> = balance.camps.iter().filter(|camp| camp.wins.count > 0).collect();
    camps.sort_by_key(|camp| Reverse(camp.wins.count));
    if let Some(verdict) = agents_verdict(balance) {
        verdict
    } else if wins.count == 0 {
        format!("nobody ever wins; {lasts}")
    } else if balance.seats.len() == 1 {
        format!("the only player wins {rate} of games; {lasts}")
    } else if let Some((best, others)) = camps.split_first() {
        let others =
            others.iter().take(FEW - 1).map(|camp| format!("{} {}", camp.title, short_percent(camp.wins.value())));
        let best = format!("camp {} wins {} of games", best.title, short_percent(best.wins.value()));
        std::iter::once(best).chain(others).collect::<Vec<_>>().join(", ")
    } else {
        let fair = format!("a fair share is {}", short_percent(balance.fair_share()));
        let worst = balance.seats_below().into_iter().min_by_key(|seat| balance.seats[seat - 1].count);
        if !balance.seats_above(Lead::BeyondNoise).is_empty() {
            format!("seat {seat} wins {rate} of games; {fair}")
        } else if let Some(worst) = worst {
            format!("seat {worst} wins only {} of games; {fair}", short_percent(balance.seats[worst - 1].value()))
        } else if !balance.seats_above(Lead::Possible).is_empty() {
            format!("seat {seat} may lead, with {rate} of games; {fair}")
        } else {
            format!("No seat leads beyond noise; {fair}")
        }
    }
}

/// Which seats are off a fair share. `None` if none is.
fn seats_remark(balance: &Balance<'_>) -> Option<String> {
    let findings = [
        (balance.seats_above(Lead::BeyondNoise), ["is", "are"], "above a fair share, beyond noise"),
        (balance.seats_below(), ["is", "are"], "below a fair share, beyond noise"),
        (balance.seats_above(Lead::Possible), ["may be"; 2], "above a fair share; more games would tell"),
    ];
    let (seats, [one, several], finding) = findings.into_iter().find(|(seats, ..)| !seats.is_empty())?;
    let first: Vec<String> = seats.iter().take(FEW).map(usize::to_string).collect();
    let named = listed(&first, (seats.len() - first.len()) as u64);
    Some(if seats.len() == 1 {
        format!("Seat {named} {one} {finding}.")
    } else {
        format!("Seats {named} {several} {finding}.")
    })
}

/// Which agent is better, if there are several.
fn agents_verdict(balance: &Balance<'_>) -> Option<String> {
    let (best, lead) = balance.best_agent()?;
    let mut others = Vec::from_iter(balance.agents.iter().filter(|other| other.name != best.name && other.wins.of > 0));
    if !balance.meetings.is_empty() {
        others.sort_by(|a, b| b.payoff.value.total_cmp(&a.payoff.value));
    }
    let figures = [best].into_iter().chain(others).take(FEW).map(|agent| match balance.game.payoff {
        Some(_) => format!("{} gets {}", shorten(&agent.name), signed(agent.payoff.value)),
        None => {
            format!("{} wins {} ({})", shorten(&agent.name), short_percent(agent.wins.value()), interval(agent.wins))
        }
    });
    let rank = if balance.agents.len() == 2 { "better" } else { "the best" };
    let verdict = match (lead, balance.game.payoff) {
        (Lead::None, None) => "no agent is better than all others beyond noise".to_owned(),
        (Lead::None, Some(_)) => "no agent gets a higher payoff than all others beyond noise".to_owned(),
        (Lead::Possible, _) => format!("{} may be {rank}, and more games would tell", shorten(&best.name)),
        (Lead::BeyondNoise, _) => format!("{} is {rank}", shorten(&best.name)),
    };
    Some(format!("{verdict}: {}", figures.collect::<Vec<_>>().join(", ")))
}

pub fn remarks(balance: &Balance<'_>) -> Vec<String> {
    let mut remarks = Vec::from_iter(balance.variant.mishaps().lost_track().map(|remark| remark + "."));
    let won = balance.games - balance.draws.count - balance.losses.count - balance.unfinished.count;
    if balance.agents.len() > 1 && !balance.variant.lineup.rotates {
        remarks.push("The agents kept their seats, which may matter too; `--rotate` moves them round.".to_owned());
    }
    remarks.extend(super::league::remark(balance));
    if won > 0 && balance.seats.len() > 1 {
        let is_in_headline = balance.agents.len() < 2 && balance.camps.iter().all(|camp| camp.wins.count == 0);
        match seats_remark(balance) {
            Some(remark) => remarks.push(remark),
            None if is_in_headline => {}
            None => remarks.push("No seat leads by more than noise.".to_owned()),
        }
    }
    if balance.wins() > won {
        remarks.push("A shared win counts for each winner.".to_owned());
    }
    for (rate, what) in
        [(balance.draws, "draws"), (balance.losses, "lost by everyone"), (balance.unfinished, "unfinished")]
    {
        if (1..balance.games).contains(&rate.count) {
            remarks.push(format!("{} of games are {what}.", short_percent(rate.value())));
        }
    }
    if (1..balance.games).contains(&balance.unfinished.count) {
        remarks.push("Lengths and measures are of the others.".to_owned());
    }
    remarks
}

pub fn extent(balances: &[Balance<'_>], sample: Sample) -> String {
    let played: u64 = balances.iter().map(|balance| balance.games).sum();
    let asked = sample.games_asked.saturating_mul(balances.len() as u64);
    let (who, games) = match balances {
        [only] => (counted(only.seats.len() as u64, "player"), counted(played, "game")),
        _ => (counted(balances.len() as u64, "variant"), counted(sample.games_asked, "game") + " of each"),
    };
    let ended = if sample.interrupted { "interrupted" } else { "given up" };
    let games =
        if played < asked { format!("{ended} after {} of {}", grouped(played), counted(asked, "game")) } else { games };
    format!("{who}, {games}, seed {}", sample.seed)
}

/// Games worth a look, each with the command that plays it again.
pub fn replays(origin: &Origin, balance: &Balance<'_>) -> Vec<(String, String)> {
    let mut replays = Vec::new();
    for (which, example) in [("Shortest", balance.shortest), ("Longest", balance.longest)] {
        let Some(example) = example else { continue };
        let length =
            if balance.has_turns() { counted(example.turns, "turn") } else { counted(example.rounds, "round") };
        replays.push((format!("{which}: game {}, {length}", example.game), origin.replay(example.game)));
    }
    if let Some((first, _)) = balance.first_unfinished.first() {
        replays.push((format!("Unfinished: {}", unfinished_games(balance)), origin.replay(*first)));
    }
    replays
}

fn unfinished_games(balance: &Balance<'_>) -> String {
    let named: Vec<String> = balance.first_unfinished.iter().map(|(game, _)| game.to_string()).collect();
    let count = balance.unfinished.count;
    format!("{} {}", if count == 1 { "game" } else { "games" }, listed(&named, count - named.len() as u64))
}

/// How many games are unfinished, and the first few causes.
pub fn unfinished_warnings(balance: &Balance<'_>, origin: &Origin, whose: &str) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    if balance.unfinished.count > 0 {
        let (count, games) = (balance.unfinished.count, counted(balance.games, "game"));
        let verb = if count == 1 { "is" } else { "are" };
        let message = format!("{whose}{} of {games} {verb} unfinished", grouped(count));
        warnings.push(Diagnostic::warning(message).note(unfinished_games(balance)));
        if balance.variant.is_given_up {
            let message = format!("{whose}so many games reach the step limit that only the first {games} were played");
            warnings
                .push(Diagnostic::warning(message).help("with `--max-steps`, all games are played, up to that limit"));
        }
        let mut by_place = indexmap::IndexMap::new();
        for (game, cause) in &balance.first_unfinished {
            by_place.entry(cause.place.as_ref().map(ToString::to_string)).or_insert((game, cause));
        }
        for (game, cause) in by_place.into_values().take(FEW) {
            let message = format!("{whose}game {game}: {}", cause.message);
            let warning = Diagnostic { severity: Severity::Warning, message, ..cause.clone() };
            warnings.push(warning.help(format!("to watch it: {}", origin.replay(*game))));
        }
    }
    warnings
}
