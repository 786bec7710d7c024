//! Runs the scenarios of a rule file, and finds the rules that none of them depends on.

use std::sync::Arc;

use rayon::prelude::*;

use super::engine::{Engine, Played, Settings};
use crate::diagnostics::{Diagnostic, Diagnostics, Place, Source, Span, shorten};
use crate::effects::Options;
use crate::ir::{Expr, Game};
use crate::rulefile::{At, RuleSet, model};
use crate::typecheck::{self, Mode};

pub struct Verdict {
    pub name: String,
    /// Empty if the scenario passed.
    pub differences: Vec<Diagnostic>,
}

/// A rule or an ending without which every scenario still passes.
pub struct Untested {
    pub name: String,
    pub place: Option<Place>,
}

pub fn run_all(set: &RuleSet) -> Vec<Verdict> {
    let verdict = |(name, spec): &(&At<String>, &model::Scenario)| {
        let differences = match Scenario::new(set, name, spec) {
            Ok(scenario) => scenario.run(scenario.game.clone(), None).differences,
            Err(Diagnostics(mistakes)) => mistakes,
        };
        Verdict { name: name.value.clone(), differences }
    };
    set.file.tests.iter().collect::<Vec<_>>().par_iter().map(verdict).collect()
}

/// The story that one scenario tells.
pub fn play_one(set: &RuleSet, name: &At<String>, spec: &model::Scenario) -> Result<Played, Diagnostics> {
    Scenario::new(set, name, spec).map(|scenario| scenario.run(scenario.game.clone(), None).played)
}

/// Takes out each of the file's own rules and endings in turn, and runs the passing scenarios in which it took effect.
pub fn untested<'a>(set: &'a RuleSet, game: &Game) -> Vec<Untested> {
    let passing = |(name, spec): &(&At<String>, &'a model::Scenario)| {
        let scenario = Scenario::new(set, name, spec).ok()?;
        let run = scenario.run(scenario.game.clone(), None);
        let m = &run.played.machine;
        let fired =
            scenario.game.rules.iter().zip(&m.fired).filter(|(_, count)| **count > 0).map(|(rule, _)| rule.site);
        let told = m.trace.entries.iter().filter_map(|entry| entry.rule.clone());
        let used: std::collections::HashSet<String> =
            fired.chain(m.blamed).map(|site| scenario.game.sites[site].name.clone()).chain(told).collect();
        run.differences.is_empty().then_some((scenario, used))
    };
    let scenarios: Vec<_> = set.file.tests.iter().collect::<Vec<_>>().par_iter().filter_map(passing).collect();
    let is_missed = |name: &str| {
        scenarios.iter().filter(|(_, used)| used.contains(name)).any(|(scenario, _)| scenario.fails_without(name))
    };
    let sites: Vec<_> =
        game.rules.iter().map(|rule| rule.site).chain(game.endings.iter().map(|ending| ending.site)).collect();
    let idle =
        sites.par_iter().map(|site| &game.sites[*site]).filter(|site| set.is_own(site.span) && !is_missed(&site.name));
    idle.map(|site| Untested { name: site.name.clone(), place: game.sources.place(site.span) }).collect()
}

struct Scenario<'a> {
    spec: &'a model::Scenario,
    span: Span,
    game: Game,
    input: Option<Arc<Source>>,
}

struct Run {
    played: Played,
    differences: Vec<Diagnostic>,
}

impl<'a> Scenario<'a> {
    fn new(set: &RuleSet, name: &At<String>, spec: &'a model::Scenario) -> Result<Self, Diagnostics> {
        let mode =
            Mode { with_input: spec.input.is_some(), scenario: Some((name, name.span, spec)), ..Mode::default() };
        let (game, _) = typecheck::check(set, mode).into_result()?;
        let input = spec.input.as_ref().map(|input| Source::new(format!("tests.{name}.input"), input));
        Ok(Self { spec, span: name.span, game, input })
    }

    fn fails_without(&self, name: &str) -> bool {
        let mut game = self.game.clone();
        let rules = game.rules.iter_mut().map(|rule| (rule.site, &mut rule.when));
        let endings = game.endings.iter_mut().map(|ending| (ending.site, &mut ending.when));
        rules
            .chain(endings)
            .filter(|(site, _)| self.game.sites[*site].name == name)
            .for_each(|(_, when)| *when = Expr::FALSE);
        !self.run(game, Some(name)).differences.is_empty()
    }

    /// That a `removed` rule doesn't fire proves nothing, so it is no difference.
    fn run(&self, game: Game, removed: Option<&str>) -> Run {
        let spec = self.spec;
        let engine = Engine::of(game, Options { trace: removed.is_none() || !spec.says.is_empty(), general: false });
        let max_steps = removed.map(|_| crate::limits::RANDOM_STEPS);
        let settings =
            Settings { seed: spec.seed, picks: &spec.picks, rounds: spec.rounds, max_steps, ..Settings::default() };
        let mut played = engine.run(self.input.as_ref(), &settings);
        let mut differences = Vec::new();
        match (&spec.error, &played.error) {
            (Some(wanted), Some(error)) if error.to_string().contains(wanted.as_str()) => {}
            (Some(wanted), Some(error)) => {
                differences.push(self.differs(wanted.span, format!("the error is another: {}", error.message)))
            }
            (Some(wanted), None) => differences.push(self.differs(wanted.span, "there was no error")),
            (None, Some(error)) => {
                differences.push(error.clone().related(self.game.sources.place(self.span), "in this scenario"))
            }
            (None, None) => {}
        }
        if differences.is_empty() {
            self.compare_text(&played, &mut differences);
            self.compare_events(&played, removed, &mut differences);
            self.compare_state(&engine, &mut played, &mut differences);
        }
        Run { played, differences }
    }

    fn differs(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.game.sources.place(span))
    }

    fn compare_text(&self, played: &Played, differences: &mut Vec<Diagnostic>) {
        let lines =
            |text: &str| text.trim_end().lines().map(|line| format!("{}\n", line.trim_end())).collect::<String>();
        if let Some(wanted) = self.spec.output.as_ref().filter(|wanted| lines(wanted) != lines(&played.machine.output))
        {
            let (wanted_lines, got) = (lines(wanted), lines(&played.machine.output));
            let diff = similar::TextDiff::from_lines(&wanted_lines, &got)
                .unified_diff()
                .context_radius(2)
                .header("expected", "got")
                .to_string();
            differences.push(
                self.differs(wanted.span, "the output differs")
                    .note(diff.lines().take(40).collect::<Vec<_>>().join("\n")),
            );
        }
        if let Some(wanted) = self
            .spec
            .warning
            .as_ref()
            .filter(|wanted| !played.warnings.iter().any(|warning| warning.message.contains(wanted.as_str())))
        {
            let difference = self.differs(wanted.span, "there was no such warning");
            differences.push(
                played
                    .warnings
                    .iter()
                    .fold(difference, |difference, other| difference.note(format!("there was: {}", other.message))),
            );
        }
        let mut story = played.machine.trace.entries.iter().filter_map(|entry| entry.say.as_deref());
        if let Some(wanted) = self.spec.says.iter().find(|wanted| !story.any(|line| line.contains(wanted.as_str()))) {
            differences.push(
                self.differs(wanted.span, "the story doesn't say this, or not in this order")
                    .help("`--only NAME --trace` tells it"),
            );
        }
    }

    fn compare_events(&self, played: &Played, removed: Option<&str>, differences: &mut Vec<Diagnostic>) {
        let (game, m) = (&self.game, &played.machine);
        let times = |name: &str| {
            (0..game.rules.len()).find(|rule| game.rule_name((*rule).into()) == name).map_or(0, |rule| m.fired[rule])
        };
        for name in self.spec.fired.iter().filter(|name| times(name) == 0 && removed != Some(name.as_str())) {
            differences.push(self.differs(name.span, format!("`{name}` did not fire")));
        }
        for name in self.spec.not_fired.iter().filter(|name| times(name) > 0) {
            differences.push(
                self.differs(name.span, format!("`{name}` fired {}", crate::diagnostics::plural(times(name), "time"))),
            );
        }
        let ending = m.ending.map_or("none", |ending| game.ending_name(ending));
        if let Some(wanted) = self.spec.ending.as_ref().filter(|wanted| wanted.as_str() != ending) {
            differences.push(self.differs(wanted.span, format!("the ending is `{ending}`")));
        }
    }

    fn compare_state(&self, engine: &Engine, played: &mut Played, differences: &mut Vec<Diagnostic>) {
        let (m, table) = (&mut *played.machine, &engine.table);
        m.steps_left = m.step_limit;
        for (test, values) in self.game.scenario.iter().flat_map(|scenario| &scenario.expect) {
            let span = self.game.sites[self.game.formulas[*test].site].span;
            match table.holds(m, *test) {
                Ok(true) => {}
                Ok(false) => {
                    let values = table.render(m, *values).ok().filter(|values| !values.is_empty());
                    let difference =
                        self.differs(span, format!("{} doesn't hold", shorten(&self.game.sources.text(span))));
                    differences.push(values.into_iter().fold(difference, Diagnostic::note));
                }
                Err(_) => differences.push(m.diagnostic()),
            }
        }
    }
}
