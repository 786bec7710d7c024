//! `houserules generate`

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use indicatif::ProgressBar;
use serde_json::json;

use super::arguments::{Jobs, Params};
use super::files::{self, IfExists};
use super::{Verdict, streams};
use crate::diagnostics::{Diagnostic, plural, printable};
use crate::effects::Options;
use crate::report::JSON_FORMAT;
use crate::tools::engine::Engine;
use crate::tools::generate::Generator;

/// Writes valid inputs with their answers, as K.in and K.ans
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
        let engine = Engine::new(&self.params.load(&self.rules)?, true, Options::default())?;
        streams::show(&engine.warnings);
        if engine.game().input.is_none() {
            let error = Diagnostic::error(format!("{} takes no input, so there is none to generate", self.rules));
            return Err(error.help("its rule file has no `[input]`; `run --random` plays it without one").into());
        }
        let pair = |number| ["in", "ans"].map(|ending| self.dir.join(format!("{number}.{ending}")));
        let paths: Vec<[PathBuf; 2]> = (1..=self.count).map(pair).collect();
        self.refuse_obstacles(&paths)?;

        self.jobs.start()?;
        let generator = Generator { engine: &engine, seed: self.seed, large: self.large, max_steps: self.max_steps };
        let progress = ProgressBar::new(self.count.into());
        let chosen = generator.choose(paths.len(), |found| progress.set_position(found as u64));
        progress.finish_and_clear();
        let chosen = chosen?;

        std::fs::create_dir_all(&self.dir).with_context(|| format!("cannot make the folder {}", self.dir.display()))?;
        let if_exists = if self.force { IfExists::Replace } else { IfExists::Refuse };
        for (choice, [input, answer]) in chosen.into_iter().zip(&paths) {
            let example = generator.example(choice)?;
            files::write(input, example.input.as_bytes(), if_exists)?;
            files::write(answer, example.answer.as_bytes(), if_exists)?;
        }
        self.report(&paths)?;
        Ok(Verdict::Good)
    }

    /// Before anything is written, so that a refusal leaves the folder as it was.
    fn refuse_obstacles(&self, paths: &[[PathBuf; 2]]) -> Result<(), Diagnostic> {
        if self.dir.exists() && !self.dir.is_dir() {
            return Err(Diagnostic::error(format!("{} is not a folder", self.dir.display())));
        }
        for path in paths.as_flattened() {
            match path.symlink_metadata() {
                Ok(found) if found.is_dir() => {
                    return Err(Diagnostic::error(format!("{} is a folder", path.display())));
                }
                Ok(_) if !self.force => {
                    return Err(Diagnostic::error(format!("{} exists already", path.display()))
                        .help("name another folder, or replace the files with `--force`"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn report(&self, paths: &[[PathBuf; 2]]) -> anyhow::Result<()> {
        if self.json {
            let case = |[input, answer]: &[PathBuf; 2]| json!({ "input": input.to_string_lossy(), "answer": answer.to_string_lossy() });
            let cases: Vec<_> = paths.iter().map(case).collect();
            return streams::print_json(&json!({ "format": JSON_FORMAT, "seed": self.seed, "cases": cases }));
        }
        let folder = printable(&self.dir.to_string_lossy());
        Ok(streams::print(&format!("wrote {} to {folder}\n", plural(paths.len(), "case")))?)
    }
}
