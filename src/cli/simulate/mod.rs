//! `houserules simulate`

mod conditions;
mod progress;
mod solve;
mod tune;
mod variants;

use std::path::PathBuf;

use clap::Args;
use conditions::Conditions;
use progress::Progress;
pub use solve::Solve;
pub use tune::Tune;

use super::files::{IfExists, Spool, Target};
use super::streams::Stream;
use super::{Verdict, streams};
use crate::diagnostics::{Diagnostic, Diagnostics};
use crate::flat::Drawing;
use crate::report::balance::{self, EachGame, Study};
use crate::tools::simulate::{Balance, Comparison, Outcome, Plan, Sweep, Tally, Variant, simulate};

/// Plays many games with random chance, and reports the balance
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
#[command(group = clap::ArgGroup::new("files").multiple(true))]
pub struct Simulate {
    /// A bundled game, or the path of a rule file
    rules: String,
    /// How many games to play, of each variant
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(1..))]
    games: u64,
    /// Plays these rules too, on the same seeds, and says what differs; may be repeated
    #[arg(long, value_name = "RULES")]
    vs: Vec<String>,
    /// Compares values of a parameter: a list (5,10,20), a range (5..20) or one with a step (5..20:5). Repeat it for a grid
    #[arg(long, value_name = "NAME=VALUES")]
    sweep: Vec<Sweep>,
    /// Counts the games at whose end this holds, and shows how to replay the first ten
    #[arg(long, value_name = "CONDITION", allow_hyphen_values = true)]
    find: Option<String>,
    /// Shows how to replay the ten games at whose end this is highest
    #[arg(long, value_name = "EXPRESSION", allow_hyphen_values = true)]
    find_max: Option<String>,
    /// Also writes a CSV file with a row for each game
    #[arg(long, value_name = "FILE", group = "files", conflicts_with_all = ["vs", "sweep"])]
    each_game: Option<PathBuf>,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    /// Prints CSV, with one figure on each line
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Also writes the report as one page that works offline
    #[arg(long, value_name = "FILE", group = "files")]
    html: Option<PathBuf>,
    /// Lets --html and --each-game replace their files
    #[arg(long, requires = "files")]
    force: bool,
    #[command(flatten)]
    conditions: Conditions,
}

impl Simulate {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        self.conditions.jobs.start()?;
        let variants::Variants { origins, mut variants, warnings, rule_files } = self.variants()?;
        let reads = self.conditions.reads(rule_files);
        let ready =
            |path: &Option<PathBuf>| path.as_deref().map(|path| Target::ready(path, &reads, self.force)).transpose();
        let (page, rows) = (ready(&self.html)?, ready(&self.each_game)?);
        if let Some(both) = page
            .as_ref()
            .and_then(Target::real_path)
            .filter(|page| rows.as_ref().and_then(Target::real_path) == Some(page))
        {
            anyhow::bail!("`--html` and `--each-game` would both write {}", both.display());
        }
        let spool = rows.as_ref().map(Spool::open).transpose()?;
        let progress = Progress::start(self.games.saturating_mul(variants.len() as u64))?;
        progress.above_bar(|| streams::show(&warnings));
        let tallies = self.play(&mut variants, &progress, spool.as_ref());
        drop(progress);
        let tallies = tallies?;

        let balances: Vec<_> =
            variants.iter().zip(tallies).map(|(variant, tally)| Balance::new(variant, tally)).collect();
        let study = Study {
            seed: self.conditions.play.seed,
            games_asked: self.games,
            sweeps: &self.sweep,
            origins: &origins,
            balances: &balances,
            comparison: &Comparison::of(&balances),
        };
        let mut warnings = study.warnings();
        if study.is_interrupted() {
            warnings.insert(0, Diagnostic::warning("interrupted: the report is of the games played so far"));
        }
        streams::show(&warnings);
        // Neither a closed pipe nor a full disk may cost the other form of a long run's report.
        let written = page.iter().try_for_each(|page| self.write_page(page, &study));
        let published = spool.map_or(Ok(()), |spool| spool.publish(IfExists::replace_if(self.force)));
        let on_output = page.iter().chain(&rows).find(|file| Target::stream_for_report(Some(file)) == Stream::Error);
        let printed = self.print(&study, Target::stream_for_report(on_output));
        written.and(published.map_err(Into::into)).and(printed).map(|()| Verdict::Good)
    }

    fn variants(&self) -> Result<variants::Variants<Variant>, Diagnostics> {
        let Self { rules, vs, sweep, conditions, .. } = self;
        let drawing = if self.html.is_some() { Drawing::Jumps } else { Drawing::Nothing };
        variants::Selection { rules, vs, sweep, conditions }.variants(
            |mut set, input, warnings| {
                set.search_for(self.find.as_deref(), self.find_max.as_deref());
                conditions.variant(set, input, self.games, drawing, warnings)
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
        table.iter().try_for_each(|(spool, table)| spool.write(table.heading().as_bytes()))?;
        let log = table.map(|(spool, table)| {
            move |games: &[Outcome]| {
                spool.write(&table.rows(games).map_err(|error| Diagnostic::error(error.to_string()))?)
            }
        });
        let plan = Plan {
            games: self.games,
            seed: self.conditions.play.seed,
            stop: progress.stop(),
            progress: &|games, unfinished| progress.advance(games, unfinished),
            pairs: variants.len() > 1,
            log: log.as_ref().map(|log| log as _),
        };
        simulate(variants, &plan)
    }

    fn write_page(&self, page: &Target, study: &Study<'_>) -> anyhow::Result<()> {
        Ok(page.write(balance::html(study)?.as_bytes(), IfExists::replace_if(self.force))?)
    }

    fn print(&self, study: &Study<'_>, stream: Stream) -> anyhow::Result<()> {
        if self.json {
            return stream.print_json(&balance::json(study));
        }
        Ok(stream.write(if self.csv { balance::csv(study)? } else { balance::text(study) }.as_bytes())?)
    }
}
