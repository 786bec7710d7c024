//! `houserules solve`

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Args;
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

use super::conditions::Conditions;
use super::variants::{Selection, Variants};
use crate::cli::files::{IfExists, Spool, Target};
use crate::cli::streams::{self, Stream};
use crate::cli::{Verdict, signals};
use crate::diagnostics::Diagnostic;
use crate::limits;
use crate::report::balance::Origin;
use crate::report::balance::exact::{self, Answers, Solved};
use crate::solve::{Budget, Excess, Refusal, Request, Solution, Stage};
use crate::tools::simulate::Sweep;
use crate::tools::solve::worded;

static STOP: AtomicBool = AtomicBool::new(false);
/// Of a strategy, this many are written at a time.
const DECISIONS: usize = 4_096;

/// Works out the exact odds of a game, and its best play
#[derive(Args)]
#[command(after_help = "Examples:
  houserules solve chutes
  houserules solve chutes --vs chutes-bump --set players=2
  houserules solve mafia --sweep players=5..12 --fractions
  houserules solve pig --agent best --policy pig.csv
  houserules solve pig --agent best --agent usual")]
#[command(group = clap::ArgGroup::new("files").multiple(true))]
// A command of `simulate` works here too, but these of its flags make no difference, or are refused.
#[command(mut_args(|arg| {
    let is_unused = ["rotate", "seed", "max_steps", "engine", "timeout"].contains(&arg.get_id().as_str());
    arg.hide(is_unused)
}))]
pub struct Solve {
    /// A bundled game, or the path of a rule file
    rules: String,
    /// Solves these rules too, and says what differs; may be repeated
    #[arg(long, value_name = "RULES")]
    vs: Vec<String>,
    /// Compares values of a parameter: a list (5,10,20), a range (5..20) or one with a step (5..20:5). Repeat it for a grid
    #[arg(long, value_name = "NAME=VALUES")]
    sweep: Vec<Sweep>,
    /// Also works out the distribution of the length, the landings and the rules fired
    #[arg(long)]
    details: bool,
    /// Also gives exact fractions, if the game is small enough
    #[arg(long)]
    fractions: bool,
    /// Writes the whole strategy of `--agent best` as a CSV file
    #[arg(long, value_name = "FILE", group = "files", conflicts_with_all = ["vs", "sweep"])]
    policy: Option<PathBuf>,
    /// Solves all players together, even if they never affect each other
    #[arg(long)]
    joint: bool,
    /// The most states to store
    #[arg(long, value_name = "N", default_value_t = limits::SOLVE_STATES as u64, value_parser = clap::value_parser!(u64).range(1..))]
    max_states: u64,
    /// The most memory to use, such as 500M or 8G; a bare number is in MiB
    #[arg(long, value_name = "SIZE", default_value = "2G", value_parser = size)]
    max_memory: u64,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    /// Prints CSV, with one figure on each line
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Also writes the report as one page that works offline
    #[arg(long, value_name = "FILE", group = "files")]
    html: Option<PathBuf>,
    /// Lets --html and --policy replace their files
    #[arg(long, requires = "files")]
    force: bool,
    #[command(flatten)]
    conditions: Conditions,
}

fn size(text: &str) -> Result<u64, &'static str> {
    let text = text.trim().to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
    let bits = match unit {
        "k" | "kb" | "kib" => Some(10),
        "" | "m" | "mb" | "mib" => Some(20),
        "g" | "gb" | "gib" => Some(30),
        _ => None,
    };
    let bytes = number.trim().parse::<f64>().ok().zip(bits).map(|(number, bits)| number * f64::from(1 << bits));
    bytes
        .filter(|bytes| *bytes >= f64::from(1 << 20))
        .map(|bytes| bytes as u64)
        .ok_or("it must be a size of at least 1M, such as 500M or 8G")
}

impl Solve {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        self.conditions.jobs.start()?;
        let selection =
            Selection { rules: &self.rules, vs: &self.vs, sweep: &self.sweep, conditions: &self.conditions };
        let Variants { origins, variants: problems, warnings, rule_files } = selection.variants(
            |set, input, warnings| self.conditions.problem(set, input, warnings),
            |problem| &problem.variant,
        )?;
        if self.policy.is_some() && !problems[0].engine.lineup.has_best() {
            anyhow::bail!("`--policy` writes the strategy of best play, so it needs `--agent best`");
        }
        let reads = self.conditions.reads(rule_files);
        let ready =
            |path: &Option<PathBuf>| path.as_deref().map(|path| Target::ready(path, &reads, self.force)).transpose();
        let (page, policy) = (ready(&self.html)?, ready(&self.policy)?);
        let [of_page, of_policy] = [&page, &policy].map(|file| file.as_ref().and_then(Target::real_path));
        if let Some(both) = of_page.filter(|_| of_page == of_policy) {
            anyhow::bail!("`--html` and `--policy` would both write {}", both.display());
        }
        streams::show(&warnings);

        signals::on_stop(|_| STOP.store(true, Ordering::Relaxed))?;
        let style = ProgressStyle::with_template("{wide_bar} {msg}")?;
        let bar = ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear);
        let budget = Budget {
            states: self.max_states.try_into().unwrap_or(usize::MAX),
            bytes: self.max_memory.try_into().unwrap_or(usize::MAX),
            threads: rayon::current_num_threads(),
            stop: &STOP,
            progress: &|stage| show(&bar, stage),
        };
        let mut variants = Vec::new();
        for (origin, problem) in origins.iter().zip(&problems) {
            let request =
                Request { details: self.details, fractions: self.fractions, joint: self.joint, policies: Vec::new() };
            let solution =
                problem.solve(request, &budget).map_err(|refusal| explain(&refusal, &budget, origin, origins.len()))?;
            policy.iter().try_for_each(|file| self.write_policy(file, &solution))?;
            variants.push(Solved::new(origin, problem, solution));
        }
        bar.finish_and_clear();

        let answers = Answers { sweeps: &self.sweep, variants, wants_fractions: self.fractions };
        streams::show(&answers.warnings());
        // Neither a closed pipe nor a full disk may cost the other form of the report.
        let written = page.iter().try_for_each(|page| -> anyhow::Result<()> {
            Ok(page.write(exact::html(&answers)?.as_bytes(), IfExists::replace_if(self.force))?)
        });
        let on_output = page.iter().chain(&policy).find(|file| Target::stream_for_report(Some(file)) == Stream::Error);
        written.and(self.print(&answers, Target::stream_for_report(on_output))).map(|()| Verdict::Good)
    }

    fn write_policy(&self, file: &Target, solution: &Solution) -> anyhow::Result<()> {
        let (spool, mut decisions) = (Spool::open(file)?, solution.decisions());
        for first in (1..).step_by(DECISIONS) {
            anyhow::ensure!(!STOP.load(Ordering::Relaxed), "interrupted before the strategy was written");
            let some: Vec<_> = decisions.by_ref().take(DECISIONS).collect();
            spool.write(&exact::policy(first, &some)?)?;
            if some.len() < DECISIONS {
                break;
            }
        }
        Ok(spool.publish(IfExists::replace_if(self.force))?)
    }

    fn print(&self, answers: &Answers<'_>, stream: Stream) -> anyhow::Result<()> {
        if self.json {
            return stream.print_json(&exact::json(answers));
        }
        Ok(stream.write(&if self.csv { exact::csv(answers)? } else { exact::text(answers).into_bytes() })?)
    }
}

fn show(bar: &ProgressBar, stage: Stage) {
    let (verb, done, of) = match stage {
        Stage::Exploring { done, found } => ("explored", done as u64, found as u64),
        Stage::Solving { done, of } => ("solved", done as u64, of as u64),
    };
    if !bar.is_hidden() {
        bar.set_length(of);
        bar.set_position(done);
        bar.set_message(format!("{} of {} states {verb}", HumanCount(done), HumanCount(of)));
    }
}

fn explain(refusal: &Refusal, budget: &Budget<'_>, origin: &Origin, variants: usize) -> Diagnostic {
    let mut error = worded(refusal, budget);
    if variants > 1 {
        error = error.note(format!("this is the variant `{}`", origin.label));
    }
    let Refusal::TooLarge(excess, _) = refusal else { return error };
    error = error.help(format!("estimate its odds with: {}", origin.replay.as_simulation(origin.input.as_deref())));
    match excess {
        Excess::States => error.help("`--max-states` raises the limit"),
        Excess::Memory => error.help("`--max-memory` raises the limit"),
        Excess::Draw(_) => error,
    }
}
