//! From RULES, `--vs`, `--sweep` and `--set` to the variants that are played.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::Simulate;
use crate::agents::Lineup;
use crate::cli::arguments::read_input;
use crate::cli::files::rule_files;
use crate::diagnostics::{Diagnostic, Diagnostics, Source};
use crate::flat::Tracing;
use crate::report::balance::Origin;
use crate::report::replay::Replay;
use crate::rulefile::{Location, RuleSet};
use crate::tools::engine::Engine;
use crate::tools::simulate::Variant;

pub struct Variants {
    pub origins: Vec<Origin>,
    pub variants: Vec<Variant>,
    pub warnings: Vec<Diagnostic>,
    pub rule_files: Vec<PathBuf>,
}

fn parameter_of(setting: &str) -> &str {
    setting.split('=').next().unwrap_or_default().trim()
}

impl Simulate {
    /// Every variant is loaded before any is played, so that a mistake in the last costs no time.
    pub(super) fn variants(&self) -> Result<Variants, Diagnostics> {
        let mut warnings = Vec::new();
        let sets = self.all_rules().map(|rules| RuleSet::load(&Location::parse(rules)?, &[]));
        let sets = sets.collect::<Result<Vec<_>, _>>()?;
        let games = self.share_settings(&sets, &mut warnings)?;
        let input = self.input.as_deref().map(read_input).transpose()?;
        let swept: Vec<Option<String>> = match &self.sweep {
            Some(sweep) => sweep.values.iter().map(|value| Some(format!("{}={value}", sweep.parameter))).collect(),
            None => vec![None],
        };
        let (mut origins, mut variants) = (Vec::<Origin>::new(), Vec::new());
        for ((rules, settings), swept) in games.iter().flat_map(|game| swept.iter().map(move |swept| (game, swept))) {
            let name = match swept {
                Some(swept) if self.vs.is_empty() => swept.clone(),
                Some(swept) => format!("{rules} {swept}"),
                None => (*rules).clone(),
            };
            let settings: Vec<String> = settings.iter().chain(swept).cloned().collect();
            let variant = self.variant(rules, &settings, input.as_ref(), &mut warnings).map_err(|mut errors| {
                if let Some(first) = errors.0.first_mut().filter(|_| swept.is_some() || !self.vs.is_empty()) {
                    let flag = if swept.is_some() { "--sweep" } else { "--vs" };
                    *first = first.clone().note(format!("`{flag}` plays this as `{name}`"));
                }
                errors
            })?;
            let mut label = name.clone();
            if origins.iter().any(|origin| origin.label == label) {
                label = format!("{name} ({})", origins.len() + 1);
            }
            origins.push(Origin {
                label,
                replay: Replay::new(rules, settings, &self.play.settings())
                    .with_agents(self.lineup(), variant.players()),
                input: self.input.clone(),
            });
            variants.push(variant);
        }
        let mut seen = HashSet::new();
        warnings.retain(|warning| seen.insert(warning.summary()));
        Ok(Variants { origins, variants, warnings, rule_files: sets.iter().flat_map(rule_files).collect() })
    }

    fn lineup(&self) -> Lineup {
        Lineup { rotates: self.rotate, ..self.agents.lineup() }
    }

    fn all_rules(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.rules).chain(&self.vs)
    }

    /// A `--set` goes to each game that has the parameter. If none has it, it goes to all, which refuse it.
    fn share_settings(
        &self,
        sets: &[RuleSet],
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<(&String, Vec<String>)>, Diagnostics> {
        let mut games: Vec<_> = self.all_rules().map(|rules| (rules, Vec::new())).collect();
        for setting in &self.params.settings {
            let name = parameter_of(setting);
            if self.sweep.as_ref().is_some_and(|sweep| sweep.parameter == name) {
                return Err(Diagnostic::error(format!("`{name}` is given by both `--set` and `--sweep`")).into());
            }
            let has = |set: &RuleSet| set.has_param(name);
            for ((rules, settings), set) in games.iter_mut().zip(sets) {
                if has(set) || !sets.iter().any(has) {
                    settings.push(setting.clone());
                } else {
                    let message = format!("{rules} has no parameter `{name}`, so it is played without that `--set`");
                    warnings.push(Diagnostic::warning(message));
                }
            }
        }
        Ok(games)
    }

    fn variant(
        &self,
        rules: &str,
        settings: &[String],
        input: Option<&Arc<Source>>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Variant, Diagnostics> {
        let mut set = RuleSet::load(&Location::parse(rules)?, settings)?;
        let mut engine = Engine::with_agents(&mut set, input.is_some(), Tracing::Off, self.lineup())?;
        let settings = self.play.settings();
        let (seated, warning) = engine.seat(input, &settings)?;
        warnings.extend(engine.warnings.drain(..).chain(warning));
        let variant = Variant::new(&engine, &seated, &settings)?;
        warnings.extend(Variant::try_output(&engine, &seated, &settings, self.games));
        Ok(variant)
    }
}
