//! How games are played and measured, which `simulate`, `solve` and `tune` are told alike.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use crate::cli::arguments::{AgentFlags, Jobs, Params, Play, read_input};
use crate::cli::files::Reads;
use crate::game::Lineup;
use crate::game::commands::Replay;
use crate::lang::diagnostics::{Diagnostic, Diagnostics, Source};
use crate::lang::rulefile::{RuleSet, is_within};
use crate::study::report::Origin;
use crate::vm::flat::{Drawing, Purpose};

use crate::game::loaded::{LoadedGame, Settings};
use crate::study::problem::Problem;
use crate::study::simulate::Variant;

#[derive(Args)]
pub struct Conditions {
    /// An input whose set-up is kept, while its dice give way to chance
    input: Option<PathBuf>,
    /// Adds a measure, which is taken at the end of each game; may be repeated
    #[arg(long = "measure", value_name = "NAME=EXPRESSION")]
    measures: Vec<String>,
    /// Moves the agents on by one seat from each game to the next; more agents than seats play a league
    #[arg(long)]
    rotate: bool,
    #[command(flatten)]
    pub params: Params,
    #[command(flatten)]
    pub play: Play,
    #[command(flatten)]
    agents: AgentFlags,
    #[command(flatten)]
    jobs: Jobs,
}

pub fn parameter_of(setting: &str) -> &str {
    setting.split('=').next().unwrap_or_default().trim()
}

impl Conditions {
    pub fn start(&self) -> std::io::Result<()> {
        self.jobs.start()
    }

    pub fn read_input(&self) -> Result<Option<Arc<Source>>, Diagnostic> {
        self.input.as_deref().map(read_input).transpose()
    }

    pub fn reads(&self, rule_files: Vec<PathBuf>) -> Reads {
        Reads::with_input(rule_files.into_iter(), self.input.as_deref())
    }

    fn lineup(&self) -> Lineup {
        Lineup { rotates: self.rotate, ..self.agents.lineup() }
    }

    /// `flag` gives values to these names, after `--set`. No value may be given only to be replaced.
    pub fn refuse_overlaps<'n>(&self, flag: &str, names: impl Iterator<Item = &'n str>) -> Result<(), Diagnostic> {
        let mut earlier: Vec<&str> = Vec::new();
        for name in names {
            let mut set = self.params.settings.iter().map(|setting| parameter_of(setting));
            if let Some(set) = set.find(|set| is_within(set, name)) {
                return Err(Diagnostic::error(format!("`{set}` is given by both `--set` and `{flag}`")));
            } else if let Some(other) = earlier.iter().find(|other| is_within(other, name)) {
                return Err(Diagnostic::error(format!("`{other}` is given by `{flag}` twice")));
            }
            earlier.push(name);
        }
        Ok(())
    }

    /// The output of the first `games` is tried too.
    pub fn variant(
        &self,
        mut set: RuleSet,
        input: Option<&Arc<Source>>,
        games: u64,
        drawing: Drawing,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Variant, Diagnostics> {
        self.add_measures(&mut set)?;
        let mut loaded = LoadedGame::measuring(&mut set, input.is_some(), drawing, self.lineup())?;
        self.play.keep_the_seed_from_programs(&loaded);
        let settings = self.play.settings();
        let (seated, warning) = loaded.seat(input, &settings)?;
        warnings.extend(loaded.warnings.drain(..).chain(warning));
        let variant = Variant::new(&loaded, &seated, &settings)?;
        warnings.extend(Variant::try_output(&loaded, &seated, &settings, games));
        Ok(variant)
    }

    /// For a trial of `tune`, of which nobody reads the options or the warnings.
    pub fn trial(&self, mut set: RuleSet, input: Option<&Arc<Source>>) -> Result<Variant, Diagnostics> {
        self.add_measures(&mut set)?;
        let purpose = Purpose { takes_measures: true, ..Purpose::default() };
        let loaded = LoadedGame::with_agents(&mut set, input.is_some(), purpose, self.lineup())?;
        self.play.keep_the_seed_from_programs(&loaded);
        let settings = self.play.settings();
        Ok(Variant::new(&loaded, &loaded.seat(input, &settings)?.0, &settings)?)
    }

    pub fn problem(
        &self,
        mut set: RuleSet,
        input: Option<&Arc<Source>>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Problem, Diagnostics> {
        if self.rotate {
            return Err(Diagnostic::error("`solve` has no `--rotate`").help("solve each order of the agents").into());
        } else if self.play.max_steps.is_some() {
            return Err(
                Diagnostic::error("`solve` has no `--max-steps`, because it follows games of any length").into()
            );
        }
        self.add_measures(&mut set)?;
        Problem::new(set, input, self.lineup(), &self.play.settings(), warnings)
    }

    fn add_measures(&self, set: &mut RuleSet) -> Result<(), Diagnostics> {
        for (index, measure) in self.measures.iter().enumerate() {
            let name = parameter_of(measure);
            if self.measures[..index].iter().any(|other| parameter_of(other) == name) {
                return Err(Diagnostic::error(format!("`--measure` gives `{name}` twice")).into());
            }
            set.add_measure(measure)?;
        }
        Ok(())
    }

    pub fn origin(&self, label: String, rules: &str, settings: Vec<String>, variant: &Variant, seed: u64) -> Origin {
        let replay = Replay::new(rules, settings, &Settings { seed, ..self.play.settings() })
            .with_agents(self.lineup(), variant.players());
        Origin { label, replay, input: self.input.clone() }
    }
}
