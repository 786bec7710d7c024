//! From RULES, `--vs`, `--sweep` and `--set` to the variants that are played.

use indexmap::IndexMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::conditions::{Conditions, parameter_of};
use crate::cli::files::rule_files;
use crate::lang::diagnostics::{Diagnostic, Diagnostics, Source};
use crate::lang::rulefile::{Location, RuleSet};
use crate::limits;
use crate::study::report::Origin;
use crate::study::simulate::{Sweep, Variant};

#[derive(clap::Args)]
pub struct Selection {
    /// A bundled game, or the path of a rule file
    rules: String,
    /// Takes these rules too, and says what differs; may be repeated
    #[arg(long, value_name = "RULES")]
    vs: Vec<String>,
    /// Compares values of a parameter: a list (5,10,20), a range (5..20) or one that goes by 5 (5..20:5). Repeat it for a grid
    #[arg(long, value_name = "NAME=VALUES")]
    pub sweep: Vec<Sweep>,
    #[command(flatten)]
    pub conditions: Conditions,
}

pub struct Variants<T> {
    pub origins: Vec<Origin>,
    pub variants: Vec<T>,
    pub warnings: Vec<Diagnostic>,
    pub rule_files: Vec<PathBuf>,
}

impl Selection {
    /// Every variant is loaded before any is played, so that a mistake in the last costs no time.
    pub fn variants<T>(
        &self,
        make: impl Fn(RuleSet, Option<&Arc<Source>>, &mut Vec<Diagnostic>) -> Result<T, Diagnostics>,
        variant_of: fn(&T) -> &Variant,
    ) -> Result<Variants<T>, Diagnostics> {
        let mut warnings = Vec::new();
        let sets = self.all_rules().map(|rules| RuleSet::load(&Location::parse(rules)?, &[]));
        let sets = sets.collect::<Result<Vec<_>, _>>()?;
        let games = self.share_settings(&sets, &mut warnings)?;
        let input = self.conditions.read_input()?;
        let swept = self.swept_settings()?;
        let (mut labelled, mut variants) = (Vec::<(String, _, _)>::new(), Vec::new());
        for ((rules, settings), swept) in games.iter().flat_map(|game| swept.iter().map(move |swept| (game, swept))) {
            let name = match swept.join(" ") {
                none if none.is_empty() => (*rules).clone(),
                swept if self.vs.is_empty() => swept,
                swept => format!("{rules} {swept}"),
            };
            let settings: Vec<String> = settings.iter().chain(swept).cloned().collect();
            let set = RuleSet::load(&Location::parse(rules)?, &settings)?;
            let variant = make(set, input.as_ref(), &mut warnings).map_err(|mut errors| {
                if (!swept.is_empty() || !self.vs.is_empty())
                    && let Some(first) = errors.0.first_mut()
                {
                    let flag = if swept.is_empty() { "--vs" } else { "--sweep" };
                    *first = first.clone().note(format!("`{flag}` plays this as `{name}`"));
                }
                errors
            })?;
            let mut label = name.clone();
            if labelled.iter().any(|(earlier, ..)| *earlier == label) {
                label = format!("{name} ({})", labelled.len() + 1);
            }
            labelled.push((label, rules, settings));
            variants.push(variant);
        }
        // The seed is settled only once all are loaded.
        let origin = |((label, rules, settings), variant): ((String, &&String, _), &T)| {
            self.conditions.origin(label, rules, settings, variant_of(variant), self.conditions.play.seed())
        };
        let origins = labelled.into_iter().zip(&variants).map(origin).collect();
        let distinct: IndexMap<_, _> = warnings.into_iter().map(|warning| (warning.summary(), warning)).collect();
        let warnings = distinct.into_values().collect();
        Ok(Variants { origins, variants, warnings, rule_files: sets.iter().flat_map(rule_files).collect() })
    }

    /// The settings of each cell of the grid. Without a sweep, that is one cell with none.
    fn swept_settings(&self) -> Result<Vec<Vec<String>>, Diagnostic> {
        self.conditions.refuse_overlaps("--sweep", self.sweep.iter().map(|sweep| sweep.parameter.as_str()))?;
        let cells = self.sweep.iter().fold(1, |cells: usize, sweep| cells.saturating_mul(sweep.values.len()));
        if cells > limits::SWEEP_GRID {
            let message = format!("the sweeps make more than {} combinations, which is the limit", limits::SWEEP_GRID);
            return Err(Diagnostic::error(message).help("sweep fewer values, or let `houserules tune` search"));
        }
        let setting = |(sweep, value): (&Sweep, &str)| format!("{}={value}", sweep.parameter);
        Ok(Sweep::grid(&self.sweep)
            .into_iter()
            .map(|values| self.sweep.iter().zip(values).map(setting).collect())
            .collect())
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
        for setting in &self.conditions.params.settings {
            let name = parameter_of(setting);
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
}
