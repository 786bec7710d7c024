//! `houserules simulate`

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use clap::Args;

use super::arguments::{Jobs, Params, Play, read_input};
use super::{Verdict, streams};
use crate::effects::Options;
use crate::report::balance;
use crate::tools::engine::Engine;
use crate::tools::simulate::{Plan, simulate};

/// Plays many games with random chance, and reports the balance
#[derive(Args)]
#[command(after_help = "Example:\n  houserules simulate estates --games 100000")]
pub struct Simulate {
    /// A bundled game, or the path of a rule file
    rules: String,
    /// An input whose set-up is kept
    input: Option<PathBuf>,
    /// How many games to play
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(1..))]
    games: u64,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    params: Params,
    #[command(flatten)]
    play: Play,
    #[command(flatten)]
    jobs: Jobs,
}

impl Simulate {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        self.jobs.start()?;
        let engine = Engine::new(&self.params.load(&self.rules)?, self.input.is_some(), Options::default())?;
        streams::show(&engine.warnings);
        let input = self.input.map(|path| read_input(&path)).transpose()?;
        let (seated, warning) = engine.seat(input.as_ref(), &self.play.settings())?;
        streams::show(warning.as_slice());
        let plan = Plan { games: self.games, seed: self.play.seed, stop: &AtomicBool::new(false), progress: &|_| {} };
        let tally = simulate(&engine, &seated, &plan);
        if let Some((game, cause)) = tally.first_unfinished.first() {
            streams::note(&format!("{} games are unfinished; the first is game {game}:\n{cause}\n", tally.unfinished));
        }
        streams::print_json(&balance::json(engine.game(), &tally, self.play.seed))?;
        Ok(Verdict::Good)
    }
}
