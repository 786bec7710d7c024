//! The CSV of `--each-game`, with a row for each game.

use super::csv::inert;
use crate::study::simulate::{Outcome, Variant};

const COLUMNS: [&str; 5] = ["game", "turns", "rounds", "ending", "winners"];

pub struct EachGame {
    headings: Vec<String>,
    endings: Vec<String>,
}

impl EachGame {
    pub fn new(variant: &Variant) -> Self {
        let mut headings = Vec::from(COLUMNS.map(str::to_owned));
        for (_, measure) in variant.columns() {
            let name = &measure.name;
            if measure.is_of_a_seat() {
                headings.extend((1..=variant.players()).map(|seat| format!("{name}.{seat}")));
            } else {
                headings.push(if COLUMNS.contains(&name.as_str()) { format!("measures.{name}") } else { name.clone() });
            }
        }
        let game = variant.game();
        Self { headings, endings: (0..game.endings.len()).map(|id| inert(game.ending_name(id.into()))).collect() }
    }

    pub fn heading(&self) -> String {
        self.headings.join(",") + "\n"
    }

    pub fn rows(&self, outcomes: &[Outcome]) -> Result<Vec<u8>, csv::Error> {
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        for Outcome { game, end } in outcomes {
            let Some(end) = end else {
                let blanks = vec![""; self.headings.len() - COLUMNS.len()];
                writer.serialize((game, "", "", "(unfinished)", "", blanks))?;
                continue;
            };
            let winners = Vec::from_iter(end.winners.iter().map(i64::to_string)).join(" ");
            writer.serialize((game, end.turns, end.rounds, &self.endings[end.ending], winners, &end.values))?;
        }
        Ok(writer.into_inner().map_err(|error| error.into_error())?)
    }
}
