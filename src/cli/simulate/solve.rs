//! `houserules solve`

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Args;
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

use super::output::Output;
use super::variants::{Selection, Variants};
use crate::cli::files::{Spool, Target};
use crate::cli::streams;
use crate::cli::{Verdict, signals};
use crate::lang::diagnostics::Diagnostic;
use crate::limits;
use crate::solve::{Budget, Excess, Refusal, Request, Solution, Stage, worded};
use crate::study::report::exact::{self, Solved};
use crate::study::report::{Origin, Report};

static STOP: AtomicBool = AtomicBool::new(false);
/// Of a strategy, this many are written at a time.
const DECISIONS: usize = 4_096;

#[derive(Args)]
#[command(after_help = "Examples:
  houserules solve chutes
  houserules solve chutes --vs chutes-bump --set players=2
  houserules solve mafia --sweep players=5..12 --fractions
  houserules solve pig --agent best --policy pig.csv
  houserules solve pig --agent best --agent usual")]
// A command of `simulate` works here too, but these of its flags make no difference, or are refused.
#[command(mut_args(|arg| {
    let is_unused = ["rotate", "seed", "max_steps", "engine", "timeout"].contains(&arg.get_id().as_str());
    arg.hide(is_unused)
}))]
pub struct Solve {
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
    /// The error that an equilibrium may have, where something is hidden [default: 1e-6]
    #[arg(long, value_name = "X", value_parser = precision)]
    precision: Option<f64>,
    /// The most states to store
    #[arg(long, value_name = "N", default_value_t = limits::SOLVE_STATES as u64, value_parser = clap::value_parser!(u64).range(1..))]
    max_states: u64,
    /// The most memory to use, such as 500M or 8G; a bare number is in MiB
    #[arg(long, value_name = "SIZE", default_value = "2G", value_parser = size)]
    max_memory: u64,
    /// The most work to do, beyond a little for each state
    #[arg(long, value_name = "N", default_value_t = limits::SOLVE_WORK, value_parser = clap::value_parser!(u64).range(1..))]
    max_work: u64,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    selection: Selection,
}

fn precision(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|error: &f64| *error > 0.0 && error.is_finite())
        .ok_or("it must be a number above 0, such as 1e-3")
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
        let Selection { conditions, sweep, .. } = &self.selection;
        conditions.start()?;
        let Variants { origins, variants: problems, warnings, rule_files } = self
            .selection
            .variants(|set, input, warnings| conditions.problem(set, input, warnings), |problem| &problem.variant)?;
        if self.policy.is_some() && !problems[0].loaded.lineup.has_best() {
            anyhow::bail!("`--policy` writes the strategy of best play, so it needs `--agent best`");
        }
        let files = self.output.ready("--policy", self.policy.as_deref(), &conditions.reads(rule_files))?;
        streams::show(&warnings);

        signals::on_stop(|_| STOP.store(true, Ordering::Relaxed))?;
        let style = ProgressStyle::with_template("{wide_bar} {msg}")?;
        let bar = ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear);
        let budget = Budget {
            states: self.max_states.try_into().unwrap_or(usize::MAX),
            bytes: self.max_memory.try_into().unwrap_or(usize::MAX),
            work: self.max_work,
            threads: rayon::current_num_threads(),
            stop: &STOP,
            progress: &|stage| show(&bar, stage),
        };
        let mut variants = Vec::new();
        for (origin, problem) in origins.iter().zip(&problems) {
            let request = Request {
                details: self.details,
                fractions: self.fractions,
                joint: self.joint,
                precision: self.precision,
                policies: Vec::new(),
            };
            let solution =
                problem.solve(request, &budget).map_err(|refusal| explain(&refusal, &budget, origin, origins.len()))?;
            if let Some(file) = &files.table {
                self.write_policy(file, &solution)?;
            }
            variants.push(Solved::new(problem, solution, self.fractions));
        }
        bar.finish_and_clear();

        let report = Report::of_solutions(sweep, &origins, &variants);
        streams::show(&report.warnings());
        self.output.deliver(&report, &files).map(|()| Verdict::Good)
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
        Ok(spool.publish(self.output.if_exists())?)
    }
}

fn show(bar: &ProgressBar, stage: Stage) {
    const PARTS: u64 = 1_000;
    if bar.is_hidden() {
        return;
    }
    let counted = |verb, done: usize, of: usize| {
        (
            done as f64 / of.max(1) as f64,
            format!("{} of {} states {verb}", HumanCount(done as u64), HumanCount(of as u64)),
        )
    };
    let (part, message) = match stage {
        Stage::Exploring { done, found } => counted("explored", done, found),
        Stage::Solving { done, of } => counted("solved", done, of),
        Stage::Growing { part, states } => (part, format!("{} states explored", HumanCount(states as u64))),
        Stage::Settling { part, error } => (part, format!("error below {error:.1e}")),
    };
    bar.set_length(PARTS);
    bar.set_position((part * PARTS as f64) as u64);
    bar.set_message(message);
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
        Excess::Work => error.help("`--max-work` raises the limit"),
        Excess::Draw(_) => error,
    }
}
