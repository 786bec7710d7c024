//! `houserules generate`

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::mpsc;

use clap::Args;
use indicatif::ProgressBar;
use serde_json::json;

use super::arguments::{Jobs, Params};
use super::files::{IfExists, Reads, Target, rule_files};
use super::{Verdict, signals, streams};
use crate::JSON_FORMAT;
use crate::game::loaded::LoadedGame;
use crate::judge::generate::{Example, Generator};
use crate::lang::diagnostics::{Diagnostic, plural, printable};
use crate::vm::flat::Tracing;

#[derive(Args)]
#[command(after_help = "Examples:
  houserules generate estates tests/ --count 100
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
        let generator = Generator { loaded: &loaded, seed: self.seed, large: self.large, max_steps: self.max_steps };
        let progress = ProgressBar::new(self.count.into());
        let chosen = generator.choose(pairs.len(), |found| progress.set_position(found as u64));
        progress.finish_and_clear();
        let chosen = chosen?;

        // From here on a signal waits for the pair that is being written.
        let (sender, stops) = mpsc::channel();
        signals::on_stop(move |signal| sender.send(signal).unwrap_or(()))?;
        for (choice, pair) in chosen.into_iter().zip(&pairs) {
            pair.write(&generator.example(choice)?, IfExists::replace_if(self.force))?;
            if let Ok(signal) = stops.try_recv() {
                signal.exit();
            }
        }
        self.report(&pairs)?;
        Ok(Verdict::Good)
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
        let pair = |number| Ok(Pair { input: find(format!("{number}.in"))?, answer: find(format!("{number}.ans"))? });
        (1..=self.count).map(pair).collect()
    }

    fn report(&self, pairs: &[Pair]) -> anyhow::Result<()> {
        if self.json {
            let case = |Pair { input, answer }: &Pair| json!({ "input": input.path.to_string_lossy(), "answer": answer.path.to_string_lossy() });
            let cases: Vec<_> = pairs.iter().map(case).collect();
            return streams::print_json(&json!({ "format": JSON_FORMAT, "seed": self.seed, "cases": cases }));
        }
        let folder = printable(&self.dir.to_string_lossy());
        Ok(streams::print(&format!("wrote {} to {folder}\n", plural(pairs.len(), "case")))?)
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
