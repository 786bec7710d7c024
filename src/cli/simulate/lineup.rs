//! From RULES, `--vs`, `--sweep` and `--set` to the variants that are played.

use std::collections::HashSet;
use std::sync::Arc;

use super::Simulate;
use crate::cli::arguments::read_input;

use crate::diagnostics::{Diagnostic, Diagnostics, Source};
use crate::effects::Options;
use crate::report::balance::Origin;
use crate::rulefile::{Location, RuleSet};
use crate::tools::engine::Engine;
use crate::tools::simulate::Variant;

pub struct Lineup {
    pub origins: Vec<Origin>,
    pub variants: Vec<Variant>,
    pub warnings: Vec<Diagnostic>,
}

fn parameter_of(setting: &str) -> &str {
    setting.split('=').next().unwrap_or_default().trim()
}

impl Simulate {
    /// Every variant is loaded before any is played, so that a mistake in the last costs no time.
    pub(super) fn line_up(&self) -> Result<Lineup, Diagnostics> {
        let mut warnings = Vec::new();
        let games = self.share_settings(&mut warnings)?;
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
            origins.push(Origin { label, run: self.run_command(rules, &settings) });
            variants.push(variant);
        }
        let mut seen = HashSet::new();
        warnings.retain(|warning| seen.insert(warning.summary()));
        Ok(Lineup { origins, variants, warnings })
    }

    /// A `--set` goes to each game that has the parameter. If none has it, it goes to all, which refuse it.
    fn share_settings(&self, warnings: &mut Vec<Diagnostic>) -> Result<Vec<(&String, Vec<String>)>, Diagnostics> {
        let mut games: Vec<_> = std::iter::once(&self.rules).chain(&self.vs).map(|rules| (rules, Vec::new())).collect();
        let sets = games.iter().map(|(rules, _)| RuleSet::load(&Location::parse(rules)?, &[]));
        let sets = sets.collect::<Result<Vec<_>, _>>()?;
        for setting in &self.params.settings {
            let name = parameter_of(setting);
            if self.sweep.as_ref().is_some_and(|sweep| sweep.parameter == name) {
                return Err(Diagnostic::error(format!("`{name}` is given by both `--set` and `--sweep`")).into());
            }
            let has = |set: &RuleSet| set.file.params.keys().any(|key| key.value == name);
            for ((rules, settings), set) in games.iter_mut().zip(&sets) {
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
        let set = RuleSet::load(&Location::parse(rules)?, settings)?;
        let mut engine = Engine::new(&set, input.is_some(), Options::default())?;
        let (seated, warning) = engine.seat(input, &self.play.settings())?;
        warnings.extend(engine.warnings.drain(..).chain(warning));
        let mut variant = Variant::new(engine, seated)?;
        if self.play.max_steps.is_none() {
            warnings.extend(variant.shorten_if_endless(self.play.seed));
        }
        Ok(variant)
    }

    fn run_command(&self, rules: &str, settings: &[String]) -> Vec<String> {
        // A path that starts with a dash would be taken for a flag.
        let path = |path: String| if path.starts_with('-') && path != "-" { format!("./{path}") } else { path };
        let mut words = vec!["houserules".to_owned(), "run".to_owned(), path(rules.to_owned())];
        words.extend(self.input.iter().map(|input| path(input.display().to_string())));
        words.extend(settings.iter().flat_map(|setting| ["--set".to_owned(), setting.clone()]));
        words.extend(self.play.max_steps.iter().flat_map(|steps| ["--max-steps".to_owned(), steps.to_string()]));
        words.extend(["--random".to_owned(), "--seed".to_owned(), self.play.seed.to_string()]);
        words
    }
}
