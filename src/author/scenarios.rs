//! Runs the scenarios of a rule file, and finds the rules and the mutants that none of them notices.

use std::collections::HashSet;

use rayon::prelude::*;

use super::mutants::{self, Catalogue, Edit, Kind, Mutant, Survey};
use super::outranking::{Rivals, idle_rules};
use super::script::Script;
use crate::game::loaded::{LoadedGame, Played, Settings};
use crate::lang::diagnostics::{Diagnostic, Diagnostics, Place, Problem, Source, Span, shorten};
use crate::lang::ir::{Game, ScenarioId};
use crate::lang::rulefile::{RuleSet, model};
use crate::lang::typecheck::{NamedScenario, ScenarioGroup, check_scenarios};
use crate::vm::flat::{Purpose, Tracing};
use crate::vm::runtime::Findings;

#[derive(Default)]
pub struct Verdict {
    pub name: String,
    /// Empty if the scenario passed.
    pub differences: Vec<Diagnostic>,
    /// Of what is missing from its story.
    pub warnings: Vec<Diagnostic>,
    /// The names of the rules that fired.
    pub fired: HashSet<String>,
    /// If it failed, the file's own rules that applied in it and were always outranked.
    pub outranked: Vec<Problem>,
}

/// A rule or an ending without which every scenario still passes.
pub struct Untested {
    pub name: String,
    pub place: Option<Place>,
}

pub fn run_all(set: &RuleSet) -> Vec<Verdict> {
    let run_group = |group| {
        let group = Group::new(group, Tracing::Story);
        let verdict = |(index, ((name, _), _)): (usize, &(NamedScenario<'_>, _))| match group.scenario(index) {
            Ok(scenario) => {
                let Run { played, differences } = scenario.run(Purport::Verdict);
                let times = played.machine.observer.fired();
                let fired = (0..times.len()).filter(|rule| times[*rule] > 0);
                Verdict {
                    name: name.value.clone(),
                    fired: fired.map(|rule| scenario.game.rule_name(rule.into()).to_owned()).collect(),
                    outranked: if differences.is_empty() { Vec::new() } else { scenario.outranked(set, times) },
                    differences,
                    warnings: played.machine.observer.trace.warnings().collect(),
                }
            }
            Err(Diagnostics(differences)) => Verdict { name: name.value.clone(), differences, ..Verdict::default() },
        };
        group.scenarios.par_iter().enumerate().map(verdict).collect::<Vec<_>>()
    };
    let mut verdicts: Vec<Verdict> =
        check_scenarios(set, set.file.tests.iter(), run_group).into_iter().flatten().collect();
    verdicts.sort_by_cached_key(|verdict| set.file.tests.get_index_of(verdict.name.as_str()));
    verdicts
}

/// The story that one scenario tells.
pub fn play_one(set: &RuleSet, scenario: NamedScenario<'_>, tracing: Tracing) -> Result<Played, Diagnostics> {
    let play = |group| Ok(Group::new(group, tracing).scenario(0)?.run(Purport::Verdict).played);
    check_scenarios(set, [scenario], play).remove(0)
}

/// Takes out each of the file's own rules and endings in turn, and runs the passing scenarios in which it took effect.
pub fn untested(set: &RuleSet, game: &Game) -> Vec<Untested> {
    let with_uses = |group| {
        let group = Group::new(group, Tracing::Story);
        let uses: Vec<HashSet<String>> = (0..group.scenarios.len())
            .map(|index| group.scenario(index).map(Scenario::uses).unwrap_or_default())
            .collect();
        (group, uses)
    };
    let groups = check_scenarios(set, set.file.tests.iter(), with_uses);
    let is_missed = |name: &str| {
        groups
            .iter()
            .any(|(group, uses)| group.fails_without(name, (0..uses.len()).filter(|index| uses[*index].contains(name))))
    };
    let sites: Vec<_> =
        game.rules.iter().map(|rule| rule.site).chain(game.endings.iter().map(|ending| ending.site)).collect();
    let idle =
        sites.par_iter().map(|site| &game.sites[*site]).filter(|site| set.is_own(site.span) && !is_missed(&site.name));
    idle.map(|site| Untested { name: site.name.clone(), place: game.sources.place(site.span) }).collect()
}

/// The mutants of the file's own code that were tried, each with whether a scenario caught it. Whole rules are left to
/// `untested`.
pub fn try_mutants(set: &RuleSet, game: &Game) -> Vec<(Mutant, bool)> {
    let (survey, probed) = Survey::of(set, game);
    let groups = check_scenarios(&probed, set.file.tests.iter(), |group| Group::new(group, Tracing::Story));
    let executables: Vec<_> = groups.iter().flat_map(|group| &group.loaded).map(|loaded| &*loaded.executable).collect();
    let catalogue = Catalogue::new(survey, &executables);
    let passing: Vec<Vec<Passing<'_>>> = groups.par_iter().map(|group| group.passing(&catalogue)).collect();
    let is_reached = |reach: &mutants::Reach| passing.iter().flatten().any(|scenario| reach.is_met(&scenario.findings));
    let try_one = |mutant: Mutant| {
        if mutant.kind == Kind::Rule || !set.is_own(mutant.span) || !mutant.within.iter().all(is_reached) {
            return None;
        }
        is_caught(set, &mutant, &passing).map(|is_caught| (mutant, is_caught))
    };
    catalogue.mutants.into_par_iter().filter_map(try_one).collect()
}

/// A scenario that passes, with what it reaches.
struct Passing<'a> {
    scenario: NamedScenario<'a>,
    findings: Vec<Findings>,
    steps: u64,
}

/// `None` if the mutant is no valid game.
fn is_caught(set: &RuleSet, mutant: &Mutant, groups: &[Vec<Passing<'_>>]) -> Option<bool> {
    let (mut changed, mut is_valid, mut is_invalid) = (None, false, false);
    for group in groups {
        let reaching: Vec<_> = group.iter().filter(|passing| mutant.trigger.is_met(&passing.findings)).collect();
        let Some(steps) = reaching.iter().map(|passing| passing.steps).max() else { continue };
        let changed = changed.get_or_insert_with(|| mutant.edit.change_rules(set));
        let fails = |mut group: ScenarioGroup<'_>| {
            mutant.edit.change_game(&mut group.outcome.game);
            let group = Group::new(group, Tracing::Story);
            let scenarios: Vec<_> =
                (0..group.scenarios.len()).map(|index| group.scenario(index).ok()).collect::<Option<_>>()?;
            Some(scenarios.iter().any(|scenario| !scenario.run(Purport::Mutant { steps }).differences.is_empty()))
        };
        for verdict in check_scenarios(changed, reaching.iter().map(|passing| passing.scenario), fails) {
            match verdict {
                Some(true) => return Some(true),
                Some(false) => is_valid = true,
                None => is_invalid = true,
            }
        }
    }
    (is_valid || !is_invalid).then_some(false)
}

fn loaded_for(game: Game, tracing: Tracing) -> LoadedGame {
    let has_agents = game.scenarios.iter().any(|scenario| !(scenario.agents.is_empty() && scenario.answers.is_empty()));
    LoadedGame::of(game, Purpose { has_agents, ..tracing.into() })
}

/// Scenarios that share one engine.
struct Group<'a> {
    scenarios: Vec<(NamedScenario<'a>, Vec<Diagnostic>)>,
    loaded: Result<LoadedGame, Diagnostics>,
}

impl<'a> Group<'a> {
    fn new(ScenarioGroup { scenarios, outcome }: ScenarioGroup<'a>, tracing: Tracing) -> Self {
        let locate = |problems: Vec<Problem>| {
            problems.into_iter().map(|problem| problem.locate(&outcome.game.sources)).collect()
        };
        let scenarios = scenarios.into_iter().map(|(scenario, problems)| (scenario, locate(problems))).collect();
        Self { scenarios, loaded: outcome.into_result().map(|(game, _)| loaded_for(game, tracing)) }
    }

    fn scenario(&self, index: usize) -> Result<Scenario<'_>, Diagnostics> {
        let (_, own) = &self.scenarios[index];
        match &self.loaded {
            Ok(loaded) if !own.iter().any(Diagnostic::is_error) => Ok(self.on(loaded, index)),
            Ok(_) => Err(Diagnostics(own.clone())),
            Err(Diagnostics(shared)) => Err(Diagnostics([shared.as_slice(), own].concat())),
        }
    }

    fn on<'e>(&'e self, loaded: &'e LoadedGame, index: usize) -> Scenario<'e> {
        let ((name, spec), _) = self.scenarios[index];
        Scenario { id: index.into(), name, spec, span: name.span, loaded, game: loaded.game() }
    }

    fn passing(&self, catalogue: &Catalogue) -> Vec<Passing<'a>> {
        let mut passing = Vec::new();
        for (index, (scenario, _)) in self.scenarios.iter().enumerate() {
            let Ok(Run { played, differences }) = self.scenario(index).map(|own| own.run(Purport::Sightings)) else {
                continue;
            };
            if differences.is_empty() {
                passing.push(Passing {
                    scenario: *scenario,
                    findings: catalogue.findings(&played),
                    steps: played.steps,
                });
            }
        }
        passing
    }

    fn fails_without(&self, name: &str, indices: impl Iterator<Item = usize>) -> bool {
        let mut indices = indices.peekable();
        let (Ok(loaded), Some(_)) = (&self.loaded, indices.peek()) else { return false };
        let mut game = loaded.game().clone();
        Edit::Without(name.to_owned()).change_game(&mut game);
        let without = loaded_for(game, Tracing::Story);
        indices.any(|index| !self.on(&without, index).run(Purport::Without(name)).differences.is_empty())
    }
}

struct Scenario<'a> {
    id: ScenarioId,
    name: &'a str,
    spec: &'a model::Scenario,
    span: Span,
    loaded: &'a LoadedGame,
    game: &'a Game,
}

/// What a scenario is run for.
#[derive(Clone, Copy)]
enum Purport<'a> {
    Verdict,
    Sightings,
    /// That this rule doesn't fire proves nothing, so it is no difference.
    Without(&'a str),
    /// With the steps that the rules themselves take.
    Mutant {
        steps: u64,
    },
}

struct Run {
    played: Played,
    differences: Vec<Diagnostic>,
}

impl Scenario<'_> {
    /// The rules and endings that took effect, if it passes.
    fn uses(self) -> HashSet<String> {
        let Run { played, differences } = self.run(Purport::Verdict);
        let (game, m) = (self.game, &played.machine);
        let fired =
            game.rules.iter().zip(m.observer.fired()).filter(|(_, count)| **count > 0).map(|(rule, _)| rule.site);
        let endings = played.endings.iter().map(|ending| game.endings[*ending].site);
        let blamed = played.fault.and_then(|fault| fault.location).map(|location| location.site);
        let sites = fired.chain(endings).chain(blamed).filter(|_| differences.is_empty());
        sites.map(|site| game.sites[site].name.clone()).collect()
    }

    /// `fired` is by rule.
    fn outranked(&self, set: &RuleSet, fired: &[u64]) -> Vec<Problem> {
        let idle = idle_rules(set, self.game, fired);
        if idle.is_empty() {
            return Vec::new();
        }
        let mut game = self.game.clone();
        let rivals = Rivals::put_into(&mut game, &idle);
        let loaded = &loaded_for(game, Tracing::Story);
        let played = Scenario { loaded, game: loaded.game(), ..*self }.run(Purport::Sightings).played;
        let play = format!("in the scenario `{}`", self.name);
        played.machine.observer.sightings.map_or_else(Vec::new, |seen| rivals.warnings(self.game, &seen, 1, &play))
    }

    fn run(&self, purport: Purport<'_>) -> Run {
        let spec = self.spec;
        let (removed, max_steps) = match purport {
            Purport::Verdict | Purport::Sightings => (None, None),
            Purport::Without(name) => (Some(name), Some(crate::limits::RANDOM_STEPS)),
            Purport::Mutant { steps } => (None, Some(mutants::step_limit(steps))),
        };
        let settings = Settings {
            seed: spec.seed,
            strict: spec.strict,
            max_steps,
            scenario: Some(self.id),
            picks: &spec.picks,
            rounds: spec.rounds,
            keeps_sightings: matches!(purport, Purport::Sightings),
            ..Settings::default()
        };
        let input = spec.input.as_ref().map(|input| Source::new(format!("tests.{}.input", self.name), input));
        let mut script = Script::new(self.game, &self.game.scenarios[self.id]);
        let mut played = self.loaded.run_with(input.as_ref(), &settings, script.as_mut().map(|script| script as _));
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
            differences.extend(script.as_ref().and_then(Script::left_over));
            self.compare_text(&played, &mut differences);
            self.compare_events(&played, removed, &mut differences);
            self.compare_state(&mut played, &mut differences);
        }
        Run { played, differences }
    }

    fn differs(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.game.sources.place(span))
    }

    fn compare_text(&self, played: &Played, differences: &mut Vec<Diagnostic>) {
        let lines =
            |text: &str| text.trim_end().lines().map(|line| format!("{}\n", line.trim_end())).collect::<String>();
        if let Some(wanted) =
            self.spec.output.as_ref().filter(|wanted| lines(wanted) != lines(&played.machine.observer.output))
        {
            let difference = differing_lines(&lines(wanted), &lines(&played.machine.observer.output));
            differences.push(self.differs(wanted.span, "the output differs").note(difference));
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
        let mut story = played.machine.observer.trace.entries.iter().filter_map(|entry| entry.say.as_deref());
        if let Some(wanted) = self.spec.says.iter().find(|wanted| !story.any(|line| line.contains(wanted.as_str()))) {
            differences.push(
                self.differs(wanted.span, "the story doesn't say this, or not in this order")
                    .help("`--only NAME --trace` tells it"),
            );
        }
    }

    fn compare_events(&self, played: &Played, removed: Option<&str>, differences: &mut Vec<Diagnostic>) {
        let (game, m) = (self.game, &played.machine);
        let times = |name: &str| {
            (0..game.rules.len())
                .filter(|rule| crate::lang::ir::is_declared_as(game.rule_name((*rule).into()), name))
                .map(|rule| m.observer.fired()[rule])
                .sum::<u64>()
        };
        let is_removed = |name: &str| removed.is_some_and(|removed| crate::lang::ir::is_declared_as(removed, name));
        for name in self.spec.fired.iter().filter(|name| times(name) == 0 && !is_removed(name)) {
            differences.push(self.differs(name.span, format!("`{name}` did not fire")));
        }
        for name in self.spec.not_fired.iter().filter(|name| times(name) > 0) {
            differences.push(self.differs(
                name.span,
                format!("`{name}` fired {}", crate::lang::diagnostics::plural(times(name), "time")),
            ));
        }
        let ending = m.state.ending().map_or("none", |ending| game.ending_name(ending));
        let is_reached = |wanted: &str| {
            wanted == ending || m.state.ending().is_some_and(|id| game.endings_called(wanted).contains(&id))
        };
        if let Some(wanted) = self.spec.ending.as_ref().filter(|wanted| !is_reached(wanted)) {
            differences.push(self.differs(wanted.span, format!("the ending is `{ending}`")));
        }
    }

    fn compare_state(&self, played: &mut Played, differences: &mut Vec<Diagnostic>) {
        let (m, executable) = (&mut played.machine, &self.loaded.executable);
        m.refuel(m.step_limit);
        for (test, values) in &self.game.scenarios[self.id].expect {
            let span = self.game.sites[self.game.formulas[*test].site].span;
            match executable.holds(m, *test) {
                Ok(true) => {}
                Ok(false) => {
                    let values = executable.render(m, *values).ok().filter(|values| !values.is_empty());
                    let difference =
                        self.differs(span, format!("{} doesn't hold", shorten(&self.game.sources.text(span))));
                    differences.push(values.into_iter().fold(difference, Diagnostic::note));
                }
                Err(fault) => differences.push(m.diagnostic(&fault)),
            }
        }
    }
}

/// Of each text, the lines from the first that differs to the last.
fn differing_lines(expected: &str, got: &str) -> String {
    const MOST_SHOWN: usize = 20;
    let [expected, got] = [expected, got].map(|text| Vec::from_iter(text.lines()));
    let start = expected.iter().zip(&got).take_while(|(a, b)| a == b).count();
    let end = expected[start..].iter().rev().zip(got[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let mut shown = format!("from line {}, - is expected and + was printed", start + 1);
    for (sign, lines) in [('-', expected), ('+', got)] {
        shown.extend(lines[start..lines.len() - end].iter().take(MOST_SHOWN).map(|line| format!("\n{sign}{line}")));
    }
    shown
}
