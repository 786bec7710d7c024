//! `houserules generate`

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::mpsc;

use clap::Args;
use indicatif::ProgressBar;
use serde_json::{Value, json};

use super::arguments::{Jobs, Params};
use super::files::{IfExists, Reads, Target, rule_files};
use super::{Verdict, signals, streams};
use crate::JSON_FORMAT;
use crate::game::loaded::{LoadedGame, Settings};
use crate::judge::check::{Comparison, Patterns, Spacing};
use crate::judge::coverage::Examiner;
use crate::judge::generate::strong::{Found, Search};
use crate::judge::generate::{Example, Generator};
use crate::lang::diagnostics::{Diagnostic, plural, printable};
use crate::lang::rulefile::RuleSet;
use crate::vm::flat::Tracing;

#[derive(Args)]
#[command(after_help = "Examples:
  houserules generate estates tests/ --count 100
  houserules generate estates tests/ --strong --count 40
  houserules generate chutes big/ --large --seed 7")]
pub struct Generate {
    /// A bundled game, or the path of a rule file
    rules: String,
    /// The folder to write to, which is made if need be
    dir: PathBuf,
    /// How many inputs to write
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: u32,
    /// The seed from which the inputs are made up
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Makes large inputs, up to the game's bounds
    #[arg(long)]
    large: bool,
    /// Searches for at most that many inputs that leave little untested, some of them large
    #[arg(long, conflicts_with = "large")]
    strong: bool,
    /// How much work that search may do, in millions of steps
    #[arg(long, value_name = "N", default_value_t = 1000, requires = "strong", value_parser = clap::value_parser!(u32).range(1..))]
    budget: u32,
    /// The names of the inputs and of their answers; * is the number
    #[arg(long, value_name = "INPUT=ANSWER", default_value = "*.in=*.ans")]
    layout: Patterns,
    /// Replaces files that exist
    #[arg(long)]
    force: bool,
    /// Drops an input if a game of it takes more steps [default: 5000000, or 50000000 with --large]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_steps: Option<u64>,
    /// Changes nothing: inputs always have the exact layout
    #[arg(long, hide = true)]
    strict: bool,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    params: Params,
    #[command(flatten)]
    jobs: Jobs,
}

impl Generate {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        let set = self.params.load(&self.rules)?;
        let loaded = LoadedGame::new(&set, true, Tracing::Off)?;
        streams::show(&loaded.warnings);
        if loaded.game().input.is_none() {
            let error = Diagnostic::error(format!("{} takes no input, so there is none to generate", self.rules));
            return Err(error.help("its rule file has no `[input]`; `run --random` plays it without one").into());
        }
        let pairs = self.find_targets(&Reads::of(rule_files(&set)))?;

        self.jobs.start()?;
        if self.strong {
            self.search(&set, &loaded, &pairs)?;
            return Ok(Verdict::Good);
        }
        let mut generator = Generator::new(&loaded, self.seed, self.large, self.max_steps);
        let progress = ProgressBar::new(self.count.into());
        let chosen = generator.choose(pairs.len(), |found| progress.set_position(found as u64));
        progress.finish_and_clear();
        self.write(&pairs, chosen?.into_iter().map(|choice| generator.example(choice)))?;
        if self.json {
            streams::print_json(&self.json(&pairs))?;
        } else {
            streams::print(&self.summary(&pairs))?;
        }
        Ok(Verdict::Good)
    }

    fn search(&self, set: &RuleSet, loaded: &LoadedGame, pairs: &[Pair]) -> anyhow::Result<()> {
        let comparison = Comparison { spacing: Spacing::Lines, tolerance: None };
        let examiner = Examiner::new(set, loaded, Settings { strict: true, ..Settings::default() }, comparison)?;
        let budget = u64::from(self.budget) * 1_000_000;
        let search =
            Search { examiner: &examiner, seed: self.seed, count: pairs.len(), budget, max_steps: self.max_steps };
        let progress = ProgressBar::new(self.budget.into());
        let found = search.run(|steps| progress.set_position(steps / 1_000_000));
        progress.finish_and_clear();
        let Found { cases, coverage } = found?;
        let (examples, purposes): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        let pairs = &pairs[..examples.len()];
        self.write(pairs, examples.into_iter().map(Ok))?;
        if self.json {
            let mut json = self.json(pairs);
            purposes
                .into_iter()
                .enumerate()
                .for_each(|(index, purposes)| json["cases"][index]["purposes"] = json!(purposes));
            json["coverage"] = coverage.json();
            return streams::print_json(&json);
        }
        let line = |(pair, purposes): (&Pair, Vec<String>)| {
            printable(&format!("{} {}\n", pair.input.path.display(), purposes.join("; ")))
        };
        let lines: String = pairs.iter().zip(purposes).map(line).collect();
        Ok(streams::print(&(lines + &coverage.text() + &self.summary(pairs)))?)
    }

    /// From here on a signal waits for the pair that is being written.
    fn write(&self, pairs: &[Pair], examples: impl Iterator<Item = Result<Example, Diagnostic>>) -> anyhow::Result<()> {
        let (sender, stops) = mpsc::channel();
        signals::on_stop(move |signal| sender.send(signal).unwrap_or(()))?;
        for (example, pair) in examples.zip(pairs) {
            pair.write(&example?, IfExists::replace_if(self.force))?;
            if let Ok(signal) = stops.try_recv() {
                signal.exit();
            }
        }
        Ok(())
    }

    /// Before anything is written, so that a refusal leaves the folder as it was.
    fn find_targets(&self, reads: &Reads) -> Result<Vec<Pair>, Diagnostic> {
        if self.dir.exists() && !self.dir.is_dir() {
            return Err(Diagnostic::error(format!("{} is not a folder", self.dir.display())));
        }
        let mut by_real_path = HashMap::new();
        let mut find = |name: String| {
            let path = self.dir.join(name);
            let target = Target::find(&path, reads)?;
            if !self.force && path.symlink_metadata().is_ok() {
                return Err(Diagnostic::error(format!("{} exists already", path.display()))
                    .help("name another folder, or replace the files with `--force`"));
            } else if by_real_path.is_empty() || path.is_symlink() {
                target.probe()?;
            }
            match target.real_path().and_then(|real_path| by_real_path.insert(real_path.to_owned(), path.clone())) {
                Some(other) => {
                    Err(Diagnostic::error(format!("{} and {} are one file", other.display(), path.display()))
                        .help("take the link away, or name another folder"))
                }
                None => Ok(target),
            }
        };
        let Patterns { input, answer } = &self.layout;
        let pair = |number: String| Ok(Pair { input: find(input.with(&number))?, answer: find(answer.with(&number))? });
        (1..=self.count).map(|number| number.to_string()).map(pair).collect()
    }

    fn json(&self, pairs: &[Pair]) -> Value {
        let case = |Pair { input, answer }: &Pair| json!({ "input": input.path.to_string_lossy(), "answer": answer.path.to_string_lossy() });
        json!({ "format": JSON_FORMAT, "seed": self.seed, "cases": Vec::from_iter(pairs.iter().map(case)) })
    }

    fn summary(&self, pairs: &[Pair]) -> String {
        format!("wrote {} to {}\n", plural(pairs.len(), "case"), printable(&self.dir.to_string_lossy()))
    }
}

struct Pair {
    input: Target,
    answer: Target,
}

impl Pair {
    /// The old input goes first and the new one comes last, so that however this ends, no input has a wrong answer.
    fn write(&self, example: &Example, if_exists: IfExists) -> Result<(), Diagnostic> {
        let input = self.input.draft(example.input.as_bytes())?;
        let answer = self.answer.draft(example.answer.as_bytes())?;
        self.input.vacate()?;
        answer.publish(if_exists)?;
        input.publish(if_exists)
    }
}
