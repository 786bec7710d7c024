//! Arguments that several commands share.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use clap::Args;

use super::streams;
use crate::game::Backend;
use crate::game::LoadedGame;
use crate::game::loaded::Settings;
use crate::game::{Lineup, Spec};
use crate::judge::check::zipped_input;
use crate::lang::diagnostics::{Diagnostic, Diagnostics, Source};
use crate::lang::rulefile::{Location, RuleSet};
use crate::limits;

#[derive(Args)]
pub struct Params {
    /// Gives a parameter another value
    #[arg(long = "set", value_name = "NAME=VALUE")]
    pub settings: Vec<String>,
}

impl Params {
    pub fn load(&self, rules: &str) -> Result<RuleSet, Diagnostics> {
        RuleSet::load(&Location::parse(rules)?, &self.settings)
    }

    pub fn load_with_scenarios(&self, rules: &str) -> Result<RuleSet, Diagnostics> {
        RuleSet::load_with_scenarios(&Location::parse(rules)?, &self.settings)
    }
}

#[derive(Args, Default)]
pub struct Jobs {
    /// How many threads to use [default: all cores]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
}

impl Jobs {
    /// Anything that uses rayon must come after this.
    pub fn start(&self) -> io::Result<()> {
        crate::threads::start_pool(self.jobs.map(usize::from))
    }
}

#[derive(Args)]
pub struct Play {
    /// The seed of all chance that no input scripts [default: 0, or a fresh one where a program plays a game with secrets]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[arg(skip)]
    fresh_seed: OnceLock<u64>,
    /// Accepts an input only in the exact layout, and within the bounds that the problem promises
    #[arg(long)]
    pub strict: bool,
    /// The most steps that one game may take [default: 100000000, or 20000000 with random chance]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub max_steps: Option<u64>,
    /// What plays the games; the results are the same
    #[arg(long, value_enum, default_value_t)]
    engine: Backend,
}

/// No program could try them all, and JSON's readers still take each for what it is.
pub const UNGUESSABLE_SEEDS: u64 = 1 << 53;

pub fn fresh_seed(below: u64) -> u64 {
    RandomState::new().hash_one(()) % below
}

impl Play {
    pub fn seed(&self) -> u64 {
        self.seed.or(self.fresh_seed()).unwrap_or(0)
    }

    pub fn fresh_seed(&self) -> Option<u64> {
        self.fresh_seed.get().copied()
    }

    /// A program that knew the seed could replay the game, and so see every hand.
    pub fn keep_the_seed_from_programs(&self, loaded: &LoadedGame) {
        if self.seed.is_none() && loaded.lineup.has_program() && loaded.keeps_secrets() {
            self.fresh_seed.get_or_init(|| fresh_seed(UNGUESSABLE_SEEDS));
        }
    }

    pub fn settings(&self) -> Settings<'static> {
        Settings {
            seed: self.seed(),
            strict: self.strict,
            max_steps: self.max_steps,
            backend: self.engine,
            ..Settings::default()
        }
    }
}

#[derive(Args)]
pub struct AgentFlags {
    /// Who makes the choices: usual, random, a strategy, best, search[:N[,STRATEGY]] or program:COMMAND. Repeat it seat by seat; the last fills the rest
    #[arg(long = "agent", value_name = "SPEC")]
    pub specs: Vec<Spec>,
    /// How long a program may take for one answer
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    pub timeout: Duration,
}

impl AgentFlags {
    pub fn lineup(&self) -> Lineup {
        Lineup::new(&self.specs, self.timeout)
    }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("it must be a number of seconds above 0, such as 2 or 0.5")
}

/// `-` is standard input, and a path may lead into a zip.
pub fn read_input(path: &Path) -> Result<Arc<Source>, Diagnostic> {
    if path != Path::new("-") {
        return zipped_input(path).unwrap_or_else(|| Source::open(path, limits::INPUT_BYTES));
    }
    if io::stdin().is_terminal() {
        let end = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
        streams::note(&format!(
            "Waiting for the game's input: type it and press {end}, or name a file, or play with --random.\n"
        ));
    }
    Source::read("<stdin>".to_owned(), io::stdin().lock(), limits::INPUT_BYTES)
}
