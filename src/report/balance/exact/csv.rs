//! The figures for a spreadsheet, one on each line, and the strategy of best play.

use std::collections::HashMap;

use serde::Serialize;

use super::Answers;
use super::json::BINS;
use super::rows::histogram;
use crate::report::balance::csv::inert;
use crate::solve::Decision;

#[derive(Default, Serialize)]
struct Record {
    variant: String,
    section: &'static str,
    name: String,
    value: f64,
    change: Option<f64>,
    fraction: Option<String>,
}

fn finish(writer: csv::Writer<Vec<u8>>) -> Result<Vec<u8>, csv::Error> {
    writer.into_inner().map_err(|error| error.into_error().into())
}

pub fn csv(answers: &Answers<'_>) -> Result<Vec<u8>, csv::Error> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let base: HashMap<_, _> =
        answers.variants[0].rows().into_iter().map(|row| ((row.section, row.key), row.value)).collect();
    for (index, solved) in answers.variants.iter().enumerate() {
        let (solution, record) = (&solved.solution, |section, name: &str, value| Record {
            variant: inert(&solved.origin.label),
            section,
            name: inert(name),
            value,
            ..Record::default()
        });
        writer.serialize(record("run", "states", solution.states as f64))?;
        writer.serialize(record("run", "error", solution.error))?;
        let cast = solved.cast();
        for (agent, seats) in cast.agents {
            writer.serialize(record("played_by", agent, seats as f64))?;
        }
        for choice in cast.at_random {
            writer.serialize(record("at_random", choice, 1.0))?;
        }
        for row in solved.rows() {
            let change = base.get(&(row.section, row.key.clone())).filter(|_| index > 0).map(|base| row.value - base);
            // A spreadsheet would read "3/8" as a date.
            let fraction = row.fraction.map(|fraction| format!("'{fraction}"));
            writer.serialize(Record { change, fraction, ..record(row.section.names().0, &row.key, row.value) })?;
        }
        if let Some(details) = &solution.details {
            let section = if details.is_in_turns { "turns_histogram" } else { "rounds_histogram" };
            for (from, to, chance) in histogram(&details.lengths, BINS) {
                writer.serialize(record(section, &format!("{from} to {to}"), chance))?;
            }
        }
        for option in solved.first_choice.iter().flat_map(|decision| &decision.options) {
            writer.serialize(record("first_choice", &option.label, option.payoff))?;
        }
    }
    finish(writer)
}

/// A line for each option of these decisions, which are numbered from `first`. The first of all has the heading.
pub fn policy(first: usize, decisions: &[Decision]) -> Result<Vec<u8>, csv::Error> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    if first == 1 {
        writer.write_record(["decision", "seat", "choice", "question", "state", "option", "payoff", "chance"])?;
    }
    for (number, decision) in (first..).zip(decisions) {
        let [choice, question, state] =
            [&decision.choice, &decision.question, &decision.state.join(" ")].map(|text| inert(text));
        for option in &decision.options {
            let label = inert(&option.label);
            writer.serialize((
                number,
                decision.seat,
                &choice,
                &question,
                &state,
                label,
                option.payoff,
                option.chance,
            ))?;
        }
    }
    finish(writer)
}
