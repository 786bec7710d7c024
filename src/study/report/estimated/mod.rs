//! What `simulate` found, as the findings of a report.

mod charts;
mod league;
mod measures;
mod options;
mod sentences;

pub use charts::beyond_the_tables;
pub use measures::found;
pub use sentences::replays;
use serde_json::{Value as Json, json};

use super::csv::Line;
use super::{Cast, Chart, Findings, Origin, Report, Room, Sample};
use crate::agents::Mishaps;
use crate::lang::diagnostics::Diagnostic;
use crate::study::simulate::{Balance, Example, Figure, Sweep, Variant};

impl<'a> Report<'a> {
    pub fn of_games(
        sweeps: &'a [Sweep],
        origins: &'a [Origin],
        balances: &'a [Balance<'a>],
        seed: u64,
        games_asked: u64,
    ) -> Self {
        let interrupted = balances.iter().any(|balance| balance.games < games_asked && !balance.variant.is_given_up);
        let sample = Sample { seed, games_asked, interrupted };
        Self::new(Some(sample), sentences::extent(balances, sample), sweeps, origins, balances)
    }
}

impl Findings for Balance<'_> {
    fn variant(&self) -> &Variant {
        self.variant
    }

    fn headline(&self) -> String {
        sentences::headline(self)
    }

    fn remarks(&self) -> Vec<String> {
        sentences::remarks(self)
    }

    fn cast(&self) -> Cast<'_> {
        Cast::of(self.variant, |choice| self.choices[choice.index()].1 > 0)
    }

    fn charts(&self, room: Room) -> Vec<Chart> {
        charts::charts(self, room)
    }

    fn warnings(&self, origin: &Origin, whose: &str) -> Vec<Diagnostic> {
        let mut warnings = sentences::unfinished_warnings(self, origin, whose);
        warnings.extend(measures::warnings(self, origin, whose));
        if let Some(of_playouts) = self.variant.mishaps().warning() {
            warnings.push(Diagnostic { message: format!("{whose}{}", of_playouts.message), ..of_playouts });
        }
        warnings
    }

    fn json_of_run(&self, origin: &Origin) -> Json {
        let example = |Example { game, turns, rounds }| json!({ "game": game, "turns": turns, "rounds": rounds, "replay": origin.replay(game) });
        let failure = |(game, cause): &(u64, Diagnostic)| json!({ "game": game, "cause": cause.summary(), "replay": origin.replay(*game) });
        let mut run = json!({
            "games": self.games,
            "unfinished_games": self.first_unfinished.iter().map(failure).collect::<Json>(),
            "shortest": self.shortest.map(example),
            "longest": self.longest.map(example),
            "fair_share": self.fair_share(),
        });
        if self.variant.lineup.has_search() {
            let Mishaps { questions, loosened, as_usual, .. } = self.variant.mishaps();
            run["search"] = json!({ "questions": questions, "loosened": loosened, "as_usual": as_usual });
        }
        for measured in &self.measures {
            run["measures"][&measured.measure.name]["first_failure"] =
                json!(measured.first_failure.as_ref().map(failure));
        }
        if let Some(found) = &self.found {
            let game = |(game, value): &(u64, i64)| match found.measure.is_rate {
                true => json!({ "game": game, "replay": origin.replay(*game) }),
                false => json!({ "game": game, "value": value, "replay": origin.replay(*game) }),
            };
            let games: Json = found.best.iter().map(game).collect();
            run["found"] = json!({ "count": found.whole.count, "games": games, "failures": found.failures });
        }
        league::add_json(self, &mut run);
        options::add_json(self, &mut run);
        run
    }

    fn csv_of_run(&self) -> Vec<Line> {
        let mut lines = vec![Line::new("games", "fair_share", None, Some(self.fair_share()))];
        for (name, example) in [("shortest", self.shortest), ("longest", self.longest)] {
            lines.extend(example.map(|example| Line::new("replay", name, Some(example.game), None)));
        }
        lines
            .extend(self.first_unfinished.iter().map(|(game, _)| Line::new("replay", "unfinished", Some(*game), None)));
        if let Some(found) = &self.found {
            lines.push(Line::of("games", "found", Figure::share(found.whole.count, self.games)));
            let value = |value: i64| (!found.measure.is_rate).then_some(value as f64);
            lines.extend(found.best.iter().map(|(game, best)| Line::new("replay", "found", Some(*game), value(*best))));
        }
        lines.extend(league::csv(self).chain(options::csv(self)));
        lines
    }

    fn games(&self) -> Option<&Balance<'_>> {
        Some(self)
    }
}
