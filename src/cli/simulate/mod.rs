//! `houserules simulate`

mod progress;
mod variants;

use std::path::{Path, PathBuf};

use clap::Args;

use super::arguments::{Agents, Jobs, Params, Play};
use super::files::{IfExists, Reads, Target};
use super::streams::Stream;
use super::{Verdict, streams};
use crate::diagnostics::Diagnostic;
use crate::report::balance::{self, Study};
use crate::tools::check::file_behind;
use crate::tools::simulate::{Balance, Comparison, Plan, Sweep, simulate};

/// Plays many games with random chance, and reports the balance
#[derive(Args)]
#[command(after_help = "Examples:
  houserules simulate estates --games 100000
  houserules simulate estates --vs estates-salary --vs mine.toml
  houserules simulate estates --sweep toll_per_round=5,10,20 --html tolls.html
  houserules simulate chutes --sweep players=2..6 --csv
  houserules simulate estates --agent cautious --agent usual --rotate

Ctrl-C stops a long run, and reports the games played so far.")]
pub struct Simulate {
    /// A bundled game, or the path of a rule file
    rules: String,
    /// An input whose set-up is kept, while its dice give way to chance
    input: Option<PathBuf>,
    /// How many games to play, of each variant
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(1..))]
    games: u64,
    /// Plays these rules too, on the same seeds, and says what differs; may be repeated
    #[arg(long, value_name = "RULES")]
    vs: Vec<String>,
    /// Compares values of a parameter: a list (5,10,20), a range (5..20) or one with a step (5..20:5)
    #[arg(long, value_name = "NAME=VALUES")]
    sweep: Option<Sweep>,
    /// Moves the agents on by one seat from each game to the next
    #[arg(long)]
    rotate: bool,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    /// Prints CSV, with one figure on each line
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Also writes the report as one page that works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Lets --html replace its file
    #[arg(long, requires = "html")]
    force: bool,
    #[command(flatten)]
    params: Params,
    #[command(flatten)]
    play: Play,
    #[command(flatten)]
    agents: Agents,
    #[command(flatten)]
    jobs: Jobs,
}

impl Simulate {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        self.jobs.start()?;
        let variants::Variants { origins, mut variants, warnings, rule_files } = self.variants()?;
        let page = self.html.as_deref().map(|path| self.find_page(path, rule_files)).transpose()?;
        let progress = progress::Progress::start(self.games.saturating_mul(variants.len() as u64))?;
        progress.above_bar(|| streams::show(&warnings));
        let advance = |games, unfinished| progress.advance(games, unfinished);
        let plan = Plan { games: self.games, seed: self.play.seed, stop: progress.stop(), progress: &advance };
        let tallies = simulate(&mut variants, &plan);
        drop(progress);
        let tallies = tallies?;
        let mut warnings: Vec<Diagnostic> =
            variants.iter_mut().flat_map(|variant| variant.warnings.drain(..)).collect();
        warnings.dedup_by_key(|warning| warning.summary());

        let balances: Vec<_> =
            variants.iter().zip(tallies).map(|(variant, tally)| Balance::new(variant, tally)).collect();
        let study = Study {
            seed: self.play.seed,
            games_asked: self.games,
            sweep: self.sweep.as_ref(),
            origins: &origins,
            balances: &balances,
            comparison: &Comparison::of(&balances),
        };
        warnings.extend(balance::unfinished_warnings(&study));
        if study.is_interrupted() {
            warnings.insert(0, Diagnostic::warning("interrupted: the report is of the games played so far"));
        }
        streams::show(&warnings);
        // Neither a closed pipe nor a full disk may cost the other form of a long run's report.
        let written = page.iter().try_for_each(|page| self.write_page(page, &study));
        let printed = self.print(&study, Target::stream_for_report(page.as_ref()));
        written.and(printed).map(|()| Verdict::Good)
    }

    fn find_page(&self, path: &Path, rule_files: Vec<PathBuf>) -> Result<Target, Diagnostic> {
        let input = self
            .input
            .as_deref()
            .map(|input| if input == Path::new("-") { "/dev/stdin".into() } else { file_behind(input).to_owned() });
        let page = Target::find(path, &Reads::of(rule_files.into_iter().chain(input)))?;
        if page.is_taken() && !self.force {
            return Err(Diagnostic::error(format!("{} exists; `--force` replaces it", path.display())));
        }
        page.require_folder()?;
        page.probe()?;
        Ok(page)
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
