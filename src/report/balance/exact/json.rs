//! The figures for scripts, under the keys that `simulate` has for them.

use serde_json::{Map, Value as Json, json};

use super::rows::{histogram, quantile};
use super::{Answers, Solved, sentences};
use crate::ir::EnumId;
use crate::report::JSON_FORMAT;
use crate::solve::{Fraction, Shares};

/// The most bins of a histogram.
pub const BINS: usize = 40;

pub fn json(answers: &Answers<'_>) -> Json {
    let mut report = Map::from_iter([("format".to_owned(), json!(JSON_FORMAT))]);
    if let Json::Object(first) = figures(&answers.variants[0]) {
        report.extend(first);
    }
    let sweeps: Vec<Json> =
        answers.sweeps.iter().map(|sweep| json!({ "parameter": sweep.parameter, "values": sweep.values })).collect();
    if let Some(first) = sweeps.first() {
        report.extend([("sweep".to_owned(), first.clone()), ("sweeps".to_owned(), json!(sweeps))]);
    }
    if answers.compares() || !sweeps.is_empty() {
        report.insert("variants".to_owned(), answers.variants.iter().map(figures).collect());
        report.insert("comparison".to_owned(), json!({ "differences": differences(answers) }));
    }
    report.into()
}

impl Solved<'_> {
    /// The key is left out where there is no such fraction.
    fn with(&self, mut object: Json, key: &str, of: impl Fn(&Shares<Fraction>) -> Option<Fraction>) -> Json {
        if let Some(fraction) = self.fraction(of) {
            object[key] = json!(fraction);
        }
        object
    }
}

fn named<'n>(entries: impl Iterator<Item = (&'n str, Json)>) -> Json {
    entries.map(|(name, value)| (name.to_owned(), value)).collect()
}

fn figures(solved: &Solved<'_>) -> Json {
    let (solution, shares, game) = (&solved.solution, solved.shares(), solved.problem.game());
    let seat = |index: usize| {
        let seat = json!({ "seat": index + 1, "win_rate": shares.wins[index], "payoff": shares.payoffs[index] });
        let seat = solved.with(seat, "win_fraction", |exact| Some(exact.wins[index].clone()));
        solved.with(seat, "payoff_fraction", |exact| Some(exact.payoffs[index].clone()))
    };
    let camps = game.members(EnumId::CAMP).iter().enumerate().map(|(index, camp)| {
        let wins = json!({ "win_rate": shares.camps[index] });
        (camp.code(), solved.with(wins, "win_fraction", |exact| Some(exact.camps[index].clone())))
    });
    let roles = game.members(EnumId::ROLE).iter().enumerate().map(|(index, role)| {
        let wins = json!({ "win_rate": shares.roles[index].value() });
        (role.name.as_str(), solved.with(wins, "win_fraction", |exact| exact.roles[index].value()))
    });
    let agents =
        solved.agents().into_iter().map(|(name, [wins, payoff])| (name, json!({ "win_rate": wins, "payoff": payoff })));
    let endings = || (0..game.endings.len()).map(|index| (game.ending_name(index.into()), index));
    let measures = game.measures.iter().enumerate().map(|(index, own)| (own.name.as_str(), measure(solved, index)));
    let first_choice = solved.first_choice.as_ref().map(|decision| {
        let options = decision.options.iter().map(|own| json!({ "option": own.label, "payoff": own.payoff, "best": own.chance > 0.0 }));
        json!({ "seat": decision.seat, "choice": decision.choice, "question": decision.question, "options": options.collect::<Json>() })
    });
    let mut figures = json!({
        "variant": solved.origin.label,
        "summary": sentences::headline(solved),
        "played_by": solved.cast().sentence,
        "at_random": solved.cast().at_random,
        "states": solution.states,
        "bytes": solution.bytes,
        "solved_apart": solution.is_apart,
        "error": solution.error,
        "unexplored": solution.unexplored,
        "draw_rate": shares.draws,
        "loss_rate": shares.losses,
        "endless": shares.endless.unwrap_or(0.0),
        "fault_rate": solved.fault_rate(),
        "faults": shares.faults.iter().map(|(cause, rate)| json!({ "cause": cause, "rate": rate })).collect::<Json>(),
        "turns": length(solved, 0),
        "rounds": length(solved, 1),
        "fair_share": shares.wins.iter().sum::<f64>() / shares.wins.len() as f64,
        "seats": (0..shares.wins.len()).map(seat).collect::<Json>(),
        "agents": named(agents),
        "camps": named(camps),
        "roles": named(roles),
        "ending_rates": named(endings().map(|(name, index)| (name, json!(shares.endings[index])))),
        "measures": named(measures),
        "first_choice": first_choice,
    });
    if let Some(exact) = &solution.fractions {
        figures["draw_fraction"] = json!(exact.draws.to_string());
        figures["loss_fraction"] = json!(exact.losses.to_string());
        figures["endless_fraction"] = json!(exact.endless.as_ref().map_or("0".to_owned(), Fraction::to_string));
        figures["ending_fractions"] =
            named(endings().map(|(name, index)| (name, json!(exact.endings[index].to_string()))));
    }
    if let Some((fired, asked, squares)) = solved.counts() {
        figures["rules"] =
            named(fired.iter().enumerate().map(|(index, times)| (game.rule_name(index.into()), json!(times))));
        figures["choices"] =
            named(game.choices.iter().zip(asked).map(|(choice, times)| (choice.name.as_str(), json!(times))));
        let squares = squares.iter().map(|(square, landings)| {
            let texts = [("name", square.name()), ("tile", square.tile.map(|tile| tile.name.as_str()))];
            let texts = texts.into_iter().filter_map(|(key, text)| Some((key, json!(text?))));
            named([("square", json!(square.number)), ("landings", json!(landings))].into_iter().chain(texts))
        });
        figures["squares"] = squares.collect();
    }
    figures
}

/// `unit` is 0 for turns, and 1 for rounds.
fn length(solved: &Solved<'_>, unit: usize) -> Json {
    let mean = json!({ "mean": solved.shares().length.map(|length| length[unit]) });
    let mut length = solved.with(mean, "mean_fraction", |exact| Some(exact.length.as_ref()?[unit].clone()));
    if let Some(details) = solved.solution.details.as_ref().filter(|details| details.is_in_turns == (unit == 0)) {
        let bins = histogram(&details.lengths, BINS).into_iter();
        length["median"] = json!(quantile(&details.lengths, 0.5));
        length["min"] = json!(quantile(&details.lengths, 0.0));
        length["histogram"] = bins.map(|(from, to, rate)| json!({ "from": from, "to": to, "rate": rate })).collect();
        length["distribution"] = json!(details.lengths);
    }
    length
}

fn measure(solved: &Solved<'_>, index: usize) -> Json {
    let measured = &solved.shares().measures[index];
    let whole = json!({ "mean": measured.whole.value(), "failure_rate": measured.failures });
    let mut whole = solved.with(whole, "mean_fraction", |exact| exact.measures[index].whole.value());
    if solved.problem.game().measures[index].by.is_some() {
        let groups = measured
            .groups
            .iter()
            .map(|(key, own)| json!({ "name": solved.group_name(index, *key), "mean": own.value() }));
        whole["groups"] = groups.collect();
    }
    whole
}

fn differences(answers: &Answers<'_>) -> Json {
    let first = &answers.variants[0];
    let base: std::collections::HashMap<_, _> =
        first.rows().into_iter().map(|row| ((row.section, row.key.clone()), row)).collect();
    let rows = answers.variants[1..].iter().flat_map(|solved| solved.rows().into_iter().map(move |row| (solved, row)));
    let difference = |(solved, row): (&Solved<'_>, super::rows::Row)| {
        let base = base.get(&(row.section, row.key.clone()))?;
        Some(json!({
            "variant": solved.origin.label,
            "section": row.section.names().0,
            "name": row.key,
            "base": base.value,
            "value": row.value,
            "change": row.value - base.value,
            "differs": solved.differs(&row, first, base),
        }))
    };
    rows.filter_map(difference).collect()
}
