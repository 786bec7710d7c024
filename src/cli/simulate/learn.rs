//! `houserules learn`

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::progress::Progress;
use crate::cli::arguments::{Jobs, Params, Play, read_input, seconds};
use crate::cli::files::{IfExists, Reads, Target, rule_files};
use crate::cli::new::{entry_for, require_toml_ending};
use crate::cli::{Verdict, streams};
use crate::game::{Lineup, LoadedGame, Spec};
use crate::lang::diagnostics::{Diagnostic, Diagnostics, Source, printable};
use crate::lang::rulefile::{Location, RuleSet, Unsaved};
use crate::limits;
use crate::study::learn::{STRATEGY, Setting, learn};
use crate::study::report::{Learning, learnt_variant, settings_as_tables};
use crate::vm::flat::Purpose;

#[derive(Args)]
#[command(after_help = "Examples:
  houserules learn market-town --write learnt.toml
  houserules learn estates --against cautious --write reply.toml
  houserules simulate learnt.toml --agent learnt --agent usual --rotate

Ctrl-C stops the learning, and keeps the best so far.")]
pub struct Learn {
    /// A bundled game, or the path of a rule file
    rules: String,
    /// An input whose set-up is kept, while its dice give way to chance
    input: Option<PathBuf>,
    /// Saves a variant with the strategy `learnt`
    #[arg(long, value_name = "FILE")]
    write: Option<PathBuf>,
    /// Lets --write replace its file
    #[arg(long, requires = "write")]
    force: bool,
    /// How many games to learn from [default: as many as take about a minute]
    #[arg(long, value_name = "GAMES", value_parser = clap::value_parser!(u64).range(limits::LEAST_BUDGET..))]
    budget: Option<u64>,
    /// Learns a reply to this agent, which takes all other seats, in place of playing itself
    #[arg(long, value_name = "SPEC")]
    against: Option<Spec>,
    /// How long a program may take for one answer
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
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

/// The variant, but for its strategy.
struct Variant {
    path: PathBuf,
    extends: String,
    settings: String,
    has_strategy: bool,
}

impl Variant {
    fn text(&self, summary: &str, name: &str, tables: &str) -> String {
        learnt_variant(summary, &self.extends, &self.settings, name, self.has_strategy && name == STRATEGY, tables)
    }

    /// As if it were written.
    fn load(&self, name: &str, tables: &str) -> Result<RuleSet, Diagnostics> {
        let location = Location::File(self.path.clone());
        let source = Source::new(location.name(), &self.text("", name, tables));
        RuleSet::load_unsaved(std::slice::from_ref(&location), Unsaved::from([(location.identity(), source)]))
    }
}

impl Learn {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        self.jobs.start()?;
        let (mut set, input) = (self.params.load(&self.rules)?, self.input.as_deref().map(read_input).transpose()?);
        let lineup = Lineup::new(self.against.as_slice(), self.timeout);
        let loaded = LoadedGame::with_agents(&mut set, input.is_some(), Purpose::default(), lineup)?;
        self.play.keep_the_seed_from_programs(&loaded);
        let (_, warning) = loaded.seat(input.as_ref(), &self.play.settings())?;
        let target = self.find_target(&set)?;
        let variant = self.variant(&set)?;
        LoadedGame::checked(&variant.load(STRATEGY, "")?, input.is_some(), Purpose::default())?;

        let progress = Progress::of_work()?;
        progress.above_bar(|| streams::show(&Vec::from_iter(loaded.warnings.iter().cloned().chain(warning))));
        let setting = Setting {
            set: &set,
            input: input.as_ref(),
            settings: self.play.settings(),
            budget: self.budget,
            against: self.against.as_ref(),
            timeout: self.timeout,
            stop: progress.stop(),
            progress: &|done| progress.reach(done),
        };
        let learnt = learn(&setting, &|name, tables| variant.load(name, tables))?;
        let (seed, fresh_seed) = (setting.seed(), setting.fresh_seed());
        drop(progress);

        let title = loaded.game().title.as_ref().unwrap_or(&self.rules);
        let learning = Learning { learnt: &learnt, title, seed, fresh_seed };
        streams::show(&learning.warnings());
        // Neither a closed pipe nor a full disk may cost the other form of a long run's answer.
        let written = target.iter().try_for_each(|target| {
            let text = variant.text(&learning.summary(), STRATEGY, &learnt.tables);
            target.write(text.as_bytes(), IfExists::replace_if(self.force))?;
            streams::note(&format!("Wrote {}.\n", printable(&target.path.display().to_string())));
            anyhow::Ok(())
        });
        let stream = Target::stream_for_report(target.as_ref());
        let printed = match self.json {
            true => stream.print_json(&learning.json()),
            false => stream.write(learning.text().as_bytes()).map_err(Into::into),
        };
        written.and(printed).map(|()| Verdict::Good)
    }

    fn find_target(&self, set: &RuleSet) -> Result<Option<Target>, Diagnostic> {
        let Some(path) = &self.write else { return Ok(None) };
        let target = Target::ready(path, &Reads::with_input(rule_files(set), self.input.as_deref()), self.force)?;
        if target.real_path().is_some() {
            require_toml_ending(path)?;
        }
        Ok(Some(target))
    }

    fn variant(&self, set: &RuleSet) -> anyhow::Result<Variant> {
        if let Some(setting) = set
            .settings
            .iter()
            .find(|setting| setting.name.split('.').next() == Some(STRATEGY) && setting.name.contains('.'))
        {
            anyhow::bail!(
                "`--set {}` is for the strategy that is about to be replaced; use `--against {STRATEGY}:NAME=VALUE`",
                setting.name
            );
        }
        // No rule file can have this name, as it doesn't end in `.toml`.
        let path = self.write.clone().unwrap_or_else(|| "<learnt>".into());
        let (extends, settings) = (entry_for(&self.rules, &path)?, settings_as_tables(set));
        Ok(Variant { path, extends, settings, has_strategy: set.file.strategies.contains_key(STRATEGY) })
    }
}
