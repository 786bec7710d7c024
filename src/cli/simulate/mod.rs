//! `houserules simulate`

mod conditions;
mod learn;
mod output;
mod progress;
mod solve;
mod tune;
mod variants;

use std::path::PathBuf;

use clap::Args;
pub use learn::Learn;
use output::Output;
use progress::Progress;
pub use solve::Solve;
pub use tune::Tune;
use variants::{Selection, Variants};

use super::files::Spool;
use super::{Verdict, streams};
use crate::lang::diagnostics::{Diagnostic, Diagnostics};
use crate::study::report::{EachGame, Report};
use crate::study::simulate::{Balance, Outcome, Plan, Tally, Variant, simulate};
use crate::vm::flat::Drawing;

#[derive(Args)]
#[command(after_help = "Examples:
  houserules simulate estates --games 100000
  houserules simulate estates --vs estates-salary --vs mine.toml
  houserules simulate estates --sweep toll_per_round=5,10,20 --html tolls.html
  houserules simulate chutes --sweep players=2..6 --csv
  houserules simulate estates --measure 'survivors=count(living)' --each-game games.csv
  houserules simulate estates --find 'round > 30'
  houserules simulate estates --agent cautious --agent usual --rotate

Ctrl-C stops a long run, and reports the games played so far.")]
pub struct Simulate {
    /// How many games to play, of each variant
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(1..))]
    games: u64,
    /// Counts the games at whose end this holds, and shows how to replay the first ten
    #[arg(long, value_name = "CONDITION", allow_hyphen_values = true)]
    find: Option<String>,
    /// Shows how to replay the ten games at whose end this is highest
    #[arg(long, value_name = "EXPRESSION", allow_hyphen_values = true)]
    find_max: Option<String>,
    /// Also writes a CSV file with a row for each game
    #[arg(long, value_name = "FILE", group = "files", conflicts_with_all = ["vs", "sweep"])]
    each_game: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    selection: Selection,
}

impl Simulate {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        let Selection { conditions, sweep, .. } = &self.selection;
        conditions.start()?;
        let Variants { origins, mut variants, warnings, rule_files } = self.variants()?;
        let files = self.output.ready("--each-game", self.each_game.as_deref(), &conditions.reads(rule_files))?;
        let spool = files.table.as_ref().map(Spool::open).transpose()?;
        let progress = Progress::start(self.games.saturating_mul(variants.len() as u64))?;
        progress.above_bar(|| streams::show(&warnings));
        let tallies = self.play(&mut variants, &progress, spool.as_ref());
        drop(progress);
        let tallies = tallies?;

        let balances: Vec<_> =
            variants.iter().zip(tallies).map(|(variant, tally)| Balance::new(variant, tally)).collect();
        let report = Report::of_games(sweep, &origins, &balances, conditions.play.seed(), self.games);
        let mut warnings = report.warnings();
        if report.is_interrupted() {
            warnings.insert(0, Diagnostic::warning("interrupted: the report is of the games played so far"));
        }
        streams::show(&warnings);
        let published = spool.map_or(Ok(()), |spool| spool.publish(self.output.if_exists()));
        let delivered = self.output.deliver(&report, &files);
        published.map_err(Into::into).and(delivered).map(|()| Verdict::Good)
    }

    fn variants(&self) -> Result<Variants<Variant>, Diagnostics> {
        let drawing = if self.output.has_page() { Drawing::Jumps } else { Drawing::Nothing };
        self.selection.variants(
            |mut set, input, warnings| {
                set.search_for(self.find.as_deref(), self.find_max.as_deref());
                self.selection.conditions.variant(set, input, self.games, drawing, warnings)
            },
            |variant| variant,
        )
    }

    fn play(
        &self,
        variants: &mut [Variant],
        progress: &Progress,
        spool: Option<&Spool<'_>>,
    ) -> Result<Vec<Tally>, Diagnostic> {
        let table = spool.map(|spool| (spool, EachGame::new(&variants[0])));
        if let Some((spool, table)) = &table {
            spool.write(table.heading().as_bytes())?;
        }
        let log = table.map(|(spool, table)| {
            move |games: &[Outcome]| {
                spool.write(&table.rows(games).map_err(|error| Diagnostic::error(error.to_string()))?)
            }
        });
        let plan = Plan {
            games: self.games,
            seed: self.selection.conditions.play.seed(),
            stop: progress.stop(),
            progress: &|games, unfinished| progress.advance(games, unfinished),
            pairs: variants.len() > 1,
            log: log.as_ref().map(|log| log as _),
        };
        simulate(variants, &plan)
    }
}
