//! `houserules tune`

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::Args;
use rayon::prelude::*;

use super::conditions::Conditions;
use super::progress::Progress;
use crate::cli::files::{IfExists, Target, rule_files};
use crate::cli::new::{entry_for, require_toml_ending};
use crate::cli::{Verdict, streams};
use crate::lang::diagnostics::{Diagnostic, Diagnostics, Source, plural, printable, shorten};
use crate::lang::ir::Value;
use crate::lang::rulefile::{Data, Location, RuleSet};
use crate::limits;
use crate::study::report::{Checked, Report, Tuning};
use crate::study::simulate::{Balance, Plan, Tally, Variant, simulate};
use crate::study::tune::{Goal, Goals, Point, Score, Trials, Vary, search};
use crate::vm::flat::Drawing;

/// The start and the answer are each checked with one of so many parts of the budget.
const PARTS: u64 = 10;
/// Added to the seed, for the check.
const FRESH: u64 = 1_000_000;
/// The most variants that are in memory at once.
const AT_ONCE: usize = 8;

#[derive(Args)]
#[command(after_help = "Examples:
  houserules tune chutes --vary 'links[2].from=2..20' --vary 'links[2].to=50..100' --goal turns=40
  houserules tune estates --vary toll_per_round=1..30 --vary start_cash=100..900:50 --goal fair --write fair.toml

Ctrl-C stops the search, and reports the best so far.")]
pub struct Tune {
    /// A bundled game, or the path of a rule file
    rules: String,
    /// A number to search for, with its range (0..500), which may go by 10 (0..500:10); may be repeated
    #[arg(long, value_name = "NAME=RANGE", required = true)]
    vary: Vec<Vary>,
    /// fair, NAME=VALUE, max:NAME or min:NAME, where NAME is turns, rounds, a measure, a camp or an agent; may be repeated
    #[arg(long = "goal", value_name = "GOAL", required = true)]
    goals: Vec<Goal>,
    /// The most games to play, the check on fresh seeds included
    #[arg(long, value_name = "GAMES", default_value_t = 4_000_000)]
    #[arg(value_parser = clap::value_parser!(u64).range(limits::LEAST_BUDGET..))]
    budget: u64,
    /// Saves the best values as a variant
    #[arg(long, value_name = "FILE")]
    write: Option<PathBuf>,
    /// Lets --write replace its file
    #[arg(long, requires = "write")]
    force: bool,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    conditions: Conditions,
}

impl Tune {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        self.conditions.start()?;
        self.conditions.refuse_overlaps("--vary", self.vary.iter().map(|vary| vary.name.as_str()))?;
        let (set, input, mut warnings) = (self.load(&[])?, self.conditions.read_input()?, Vec::new());
        let start = self.conditions.variant(set.clone(), input.as_ref(), 1, Drawing::Nothing, &mut warnings)?;
        let start_values = self.starting_values(&set, input.as_ref())?;
        let goals = Goals::of(&self.goals, &Balance::new(&start, Tally::new(&start)))?;
        let output = self.find_output(&set)?;

        let progress = Progress::start(self.budget)?;
        progress.above_bar(|| streams::show(&warnings));
        let mut bench = Bench { tune: &self, input, goals, progress, trials: 0, games: 0, refused: 0, refusal: None };
        let best_values = bench.search(&start_values)?;
        let best_set = self.load(&best_values)?;
        let best =
            self.conditions.variant(best_set.clone(), bench.input.as_ref(), 0, Drawing::Nothing, &mut Vec::new())?;
        let is_interrupted = bench.plan(0, 0, &|_, _| {}).is_stopped();
        let games = if is_interrupted { (bench.games / PARTS).max(1) } else { self.budget / PARTS };
        let (mut variants, seed) = ([start, best], self.conditions.play.seed().wrapping_add(FRESH));
        let advance = |games, unfinished| bench.progress.advance(games, unfinished);
        let plan = Plan { stop: &AtomicBool::new(false), ..bench.plan(games, seed, &advance) };
        let tallies = simulate(&mut variants, &plan)?;
        let mut warnings = Vec::from_iter(bench.warning());
        let Bench { goals, progress, trials, games: searched, .. } = bench;
        drop(progress);

        let balances = Vec::from_iter(variants.iter().zip(tallies).map(|(one, tally)| Balance::new(one, tally)));
        let origins =
            [("start", &[][..], &variants[0]), ("best", &best_values, &variants[1])].map(|(label, values, variant)| {
                self.conditions.origin(label.to_owned(), &self.rules, self.settings(values), variant, seed)
            });
        let [start, best] = [(0, &start_values), (1, &best_values)].map(|(index, values)| {
            let (origins, balances) = (&origins[index..=index], &balances[index..=index]);
            Checked {
                values: self.vary.iter().map(|vary| vary.name.as_str()).zip(values.iter().copied()).collect(),
                report: Report::of_games(&[], origins, balances, seed, games),
                balance: &balances[0],
                standings: goals.standings(&balances[0]),
            }
        });
        warnings.extend(best.report.warnings());
        streams::show(&warnings);
        let (seed, fresh_seed) = (self.conditions.play.seed(), seed);
        let tuning =
            Tuning { goals: &self.goals, seed, fresh_seed, trials, games: searched, is_interrupted, start, best };
        self.report(&tuning, output, &best_set).map(|()| Verdict::Good)
    }

    /// With no values, just those of `--set`.
    fn settings(&self, values: &[Value]) -> Vec<String> {
        let varied = self.vary.iter().zip(values).map(|(vary, value)| format!("{}={value}", vary.name));
        self.conditions.params.settings.iter().cloned().chain(varied).collect()
    }

    fn load(&self, values: &[Value]) -> Result<RuleSet, Diagnostics> {
        RuleSet::load(&Location::parse(&self.rules)?, &self.settings(values))
    }

    fn values(&self, point: &Point) -> Vec<Value> {
        self.vary.iter().zip(point).map(|(vary, position)| vary.value(*position)).collect()
    }

    /// Each must be a number that can be set.
    fn starting_values(&self, set: &RuleSet, input: Option<&Arc<Source>>) -> Result<Vec<Value>, Diagnostics> {
        let value = |vary: &Vary| match set.value_at(&vary.name) {
            Some(Data::Number(number)) => Ok(number),
            Some(other) => {
                let message =
                    format!("`--vary` needs a number, but `{}` is {}", vary.name, shorten(&other.to_string()));
                Err(Diagnostic::error(message).help("an item or a field is named as in `links[2].to`"))
            }
            // Setting it tells what is wrong with its name.
            None => Ok(0),
        };
        let values = self.vary.iter().map(value).collect::<Result<Vec<_>, _>>()?;
        self.conditions.trial(self.load(&values)?, input)?;
        Ok(values)
    }

    /// With what the file is to extend.
    fn find_output(&self, set: &RuleSet) -> anyhow::Result<Option<(Target, String)>> {
        let Some(path) = &self.write else { return Ok(None) };
        let target = Target::ready(path, &self.conditions.reads(rule_files(set).collect()), self.force)?;
        if target.real_path().is_some() {
            require_toml_ending(path)?;
        }
        Ok(Some((target, entry_for(&self.rules, path)?)))
    }

    fn report(&self, tuning: &Tuning<'_>, output: Option<(Target, String)>, best: &RuleSet) -> anyhow::Result<()> {
        // Neither a closed pipe nor a full disk may cost the other form of a long search's answer.
        let written = output.iter().try_for_each(|(target, extends)| {
            target.write(tuning.variant(extends, best).as_bytes(), IfExists::replace_if(self.force))?;
            streams::note(&format!("Wrote {}.\n", printable(&target.path.display().to_string())));
            anyhow::Ok(())
        });
        let stream = Target::stream_for_report(output.as_ref().map(|(target, _)| target));
        let printed = match self.json {
            true => stream.print_json(&tuning.json()),
            false => stream.write(tuning.text().as_bytes()).map_err(Into::into),
        };
        written.and(printed)
    }
}

/// Plays the trials.
struct Bench<'a> {
    tune: &'a Tune,
    input: Option<Arc<Source>>,
    goals: Goals,
    progress: Progress,
    trials: u64,
    games: u64,
    /// How many trials the rules refused, and why they did the first.
    refused: u64,
    refusal: Option<Diagnostic>,
}

impl Bench<'_> {
    fn plan<'p>(&self, games: u64, seed: u64, progress: &'p (dyn Fn(u64, u64) + Sync)) -> Plan<'p> {
        Plan { games, seed, stop: self.progress.stop(), progress, pairs: false, log: None }
    }

    /// Where no values give the goals' figures, the answer is the nearest to the start, whose check will say so.
    fn search(&mut self, start: &[Value]) -> Result<Vec<Value>, Diagnostic> {
        let tune = self.tune;
        let lasts: Vec<u64> = tune.vary.iter().map(|vary| vary.last).collect();
        let start: Point = tune.vary.iter().zip(start).map(|(vary, value)| vary.position(*value)).collect();
        let budget = tune.budget - 2 * (tune.budget / PARTS);
        let best = search(&lasts, start.clone(), budget, tune.conditions.play.seed(), self)?;
        Ok(tune.values(&best.unwrap_or(start)))
    }

    fn warning(&self) -> Option<Diagnostic> {
        let outcome = format!("the rules refused the values of {}", plural(self.refused, "trial"));
        self.refusal.clone().map(|refusal| refusal.into_warning(&outcome))
    }
}

impl Trials for Bench<'_> {
    type Error = Diagnostic;

    fn scores(&mut self, points: &[Point], games: u64, seed: u64) -> Result<Option<Vec<Score>>, Diagnostic> {
        let (tune, mut scores) = (self.tune, vec![Score::WORST; points.len()]);
        for (points, scores) in points.chunks(AT_ONCE).zip(scores.chunks_mut(AT_ONCE)) {
            let input = self.input.as_ref();
            let load = |point| tune.conditions.trial(tune.load(&tune.values(point))?, input);
            let loaded: Vec<Result<Variant, Diagnostics>> = points.par_iter().map(load).collect();
            let (mut variants, mut places) = (Vec::new(), Vec::new());
            for (variant, score) in loaded.into_iter().zip(scores) {
                match variant {
                    Ok(variant) => {
                        variants.push(variant);
                        places.push(score);
                    }
                    Err(Diagnostics(all)) => {
                        self.refused += 1;
                        self.refusal = self.refusal.take().or(all.into_iter().find(Diagnostic::is_error));
                        self.progress.advance(games, 0);
                    }
                }
            }
            let advance = |games, _| self.progress.advance(games, 0);
            let plan = self.plan(games, seed, &advance);
            let tallies = simulate(&mut variants, &plan)?;
            self.games += tallies.iter().map(|tally| tally.games).sum::<u64>();
            if plan.is_stopped() {
                return Ok(None);
            }
            self.trials += points.len() as u64;
            for ((variant, tally), score) in variants.iter().zip(tallies).zip(places) {
                *score = self.goals.score(&Balance::new(variant, tally));
            }
        }
        Ok(Some(scores))
    }
}
