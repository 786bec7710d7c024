//! `houserules test`

use std::fmt::Write;

use clap::Args;
use serde_json::json;

use super::arguments::{Jobs, Params};
use super::{Verdict, run, streams};
use crate::JSON_FORMAT;
use crate::author::mutants::survivors_text;
use crate::author::scenarios::{self, Untested};
use crate::lang::diagnostics::{Diagnostic, Problem, plural, printable};
use crate::lang::ir::Game;
use crate::lang::rulefile::RuleSet;
use crate::lang::typecheck::{self, Mode};

#[derive(Args)]
#[command(after_help = "Examples:
  houserules test mine.toml
  houserules test estates --only three_bankruptcies --trace")]
pub struct Test {
    /// Bundled games, or paths of rule files
    #[arg(required = true)]
    rules: Vec<String>,
    /// Runs only the scenario of this name
    #[arg(long, value_name = "NAME")]
    only: Option<String>,
    /// Tells that scenario's story on standard error
    #[arg(long, requires = "only")]
    trace: bool,
    /// Also fails if a rule or an ending can be taken out unnoticed, and lists the mutants that pass every scenario
    #[arg(long, value_enum, value_name = "OF", num_args = 0..=1, require_equals = true, default_missing_value = "mutants", conflicts_with = "only")]
    coverage: Option<Coverage>,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    params: Params,
    #[command(flatten)]
    jobs: Jobs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Coverage {
    /// Only takes out rules and endings, which is quicker
    Rules,
    /// Tries small slips too
    Mutants,
}

/// What came of the mutants of all the files.
#[derive(Default)]
struct Mutants {
    tried: usize,
    text: String,
    survivors: Vec<serde_json::Value>,
}

impl Mutants {
    fn add(&mut self, set: &RuleSet, game: &Game) {
        let tried = scenarios::try_mutants(set, game);
        let survivors: Vec<_> = tried.iter().filter(|(_, is_caught)| !is_caught).map(|(mutant, _)| mutant).collect();
        self.tried += tried.len();
        self.text += &survivors_text(&survivors, &set.sources);
        self.survivors.extend(survivors.iter().map(|mutant| mutant.json(&set.sources)));
    }
}

impl Test {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        if self.json && self.trace {
            streams::show_as_json_lines();
        }
        self.jobs.start()?;
        let (mut verdicts, mut untested) = (Vec::new(), Vec::new());
        let mut mutants = (self.coverage == Some(Coverage::Mutants)).then(Mutants::default);
        for rules in &self.rules {
            let mut set = self.params.load_with_scenarios(rules)?;
            let (game, warnings) = typecheck::check(&set, self.mode(&set)).into_result()?;
            streams::show(&warnings);
            self.select(rules, &mut set)?;
            for verdict in scenarios::run_all(&set) {
                let outranked = verdict.outranked.iter().map(|warning| warning.clone().locate(&set.sources));
                streams::show(&Vec::from_iter(verdict.warnings.iter().cloned().chain(outranked)));
                verdicts.push((rules, verdict));
            }
            if self.coverage.is_some() {
                untested.extend(scenarios::untested(&set, &game));
            }
            if let Some(mutants) = &mut mutants {
                mutants.add(&set, &game);
            }
        }
        let failed = verdicts.iter().filter(|(_, verdict)| !verdict.differences.is_empty()).count();
        if self.json {
            let scenario = |(rules, verdict): &(&String, scenarios::Verdict)| {
                let differences: Vec<String> = verdict.differences.iter().map(Diagnostic::summary).collect();
                json!({ "rules": rules, "name": verdict.name, "status": if differences.is_empty() { "pass" } else { "fail" }, "differences": differences })
            };
            let (scenarios, names): (Vec<_>, Vec<_>) =
                (verdicts.iter().map(scenario).collect(), untested.iter().map(|rule| &rule.name).collect());
            let mut json = json!({ "format": JSON_FORMAT, "passed": verdicts.len() - failed, "failed": failed, "scenarios": scenarios, "untested": names });
            if let Some(Mutants { tried, survivors, .. }) = mutants {
                json["coverage"] =
                    json!({ "mutants": tried, "caught": tried - survivors.len(), "survivors": survivors });
            }
            streams::print_json(&json)?;
        } else {
            streams::print(&self.text(&verdicts, failed, &untested, mutants.as_ref())?)?;
        }
        Ok(Verdict::good_if(failed == 0 && untested.is_empty()))
    }

    /// An input overrides a parameter only in the scenarios that have one.
    fn mode(&self, set: &RuleSet) -> Mode {
        let selected =
            set.file.tests.iter().filter(|(name, _)| self.only.as_ref().is_none_or(|only| *only == name.value));
        let (with_input, without): (Vec<_>, Vec<_>) = selected.partition(|(_, spec)| spec.input.is_some());
        // A file's value has an effect if any scenario uses it, but `--set` must hold in all of them.
        let is_overridden = !with_input.is_empty() && (without.is_empty() || !set.settings.is_empty());
        Mode { with_input: set.file.input.is_some(), inspecting: !is_overridden, ..Mode::default() }
    }

    fn select(&self, rules: &str, set: &mut RuleSet) -> anyhow::Result<()> {
        let Some(only) = &self.only else {
            if set.file.tests.is_empty() {
                streams::show(&[Diagnostic::warning(format!("{rules} has no scenarios of its own"))
                    .help("add one as `[tests.NAME]`")]);
            }
            return Ok(());
        };
        let Some((name, spec)) = set.file.tests.get_key_value(only.as_str()) else {
            return Err(Problem::unknown(Default::default(), "scenario", only, set.file.tests.keys())
                .locate(&set.sources)
                .into());
        };
        if self.trace
            && let Ok(played) = scenarios::play_one(set, (name, spec), run::tracing(true, self.json))
        {
            run::tell(&played, self.json);
        }
        set.file.tests.keep_only(only);
        Ok(())
    }

    fn text(
        &self,
        verdicts: &[(&String, scenarios::Verdict)],
        failed: usize,
        untested: &[Untested],
        mutants: Option<&Mutants>,
    ) -> Result<String, std::fmt::Error> {
        let (mut text, colour) = (String::new(), streams::prints_in_colour());
        for (rules, verdict) in verdicts {
            let status = if verdict.differences.is_empty() { "pass" } else { "FAIL" };
            writeln!(text, "{status}  {}: {}", printable(rules), verdict.name)?;
            verdict.differences.iter().try_for_each(|difference| writeln!(text, "{}\n", difference.render(colour)))?;
        }
        for Untested { name, place } in untested {
            writeln!(
                text,
                "no scenario fails without `{name}`{}",
                place.as_ref().map(|place| format!(" ({place})")).unwrap_or_default()
            )?;
        }
        text.extend(mutants.map(|mutants| mutants.text.as_str()));
        write!(text, "{}: {} passed, {failed} failed", plural(verdicts.len(), "scenario"), verdicts.len() - failed)?;
        if self.coverage.is_some() {
            write!(text, "; {} untested", plural(untested.len(), "rule"))?;
        }
        if let Some(Mutants { tried, survivors, .. }) = mutants {
            write!(text, "; {} of {} caught", tried - survivors.len(), plural(tried, "mutant"))?;
        }
        Ok(text + "\n")
    }
}
