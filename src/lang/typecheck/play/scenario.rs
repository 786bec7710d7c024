//! The code in a scenario.

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;

use crate::lang::diagnostics::Problem;
use crate::lang::ir::{ChoiceId, EnumId, FormulaId, NONE, Scenario, Segment, TemplateId, Type, Value};
use crate::lang::rulefile::{At, Data, RuleSet, model};
use crate::lang::syntax::ast::{Kind, Node, Operator};
use crate::lang::typecheck::checker::{Checked, Checker};
use crate::lang::typecheck::{Mode, Outcome, check_with, in_order};

pub type NamedScenario<'a> = (&'a At<String>, &'a model::Scenario);

/// Scenarios with the same settings, for which the game is checked only once.
pub struct ScenarioGroup<'a> {
    /// In the order of the game's scenarios, each with its own problems.
    pub scenarios: Vec<(NamedScenario<'a>, Vec<Problem>)>,
    pub outcome: Outcome,
}

/// Calls `then` on each group as it is checked, on any thread, so that the games needn't all be kept.
pub fn check_scenarios<'a, T: Send>(
    set: &RuleSet,
    scenarios: impl IntoIterator<Item = NamedScenario<'a>>,
    then: impl Fn(ScenarioGroup<'a>) -> T + Sync,
) -> Vec<T> {
    let mut groups: IndexMap<_, Vec<NamedScenario<'a>>> = IndexMap::new();
    for scenario @ (_, spec) in scenarios {
        let params: Vec<_> = spec.params.iter().map(|(name, value)| (name.as_str(), value.to_string())).collect();
        groups.entry((spec.input.is_some(), spec.roles.len(), params)).or_default().push(scenario);
    }
    let check = |group: &[NamedScenario<'a>]| {
        let (outcome, problems) =
            check_with(set, Mode { with_input: group[0].1.input.is_some(), ..Mode::default() }, group);
        ScenarioGroup { scenarios: group.iter().copied().zip(problems).collect(), outcome }
    };
    let check_group = |group: &Vec<NamedScenario<'a>>| {
        let (checked, (_, first)) = (check(group), group[0]);
        // A mistake in a setting is shown where each scenario has it.
        let has_settings = !(first.roles.is_empty() && first.params.is_empty());
        if has_settings && group.len() > 1 && checked.outcome.problems.iter().any(Problem::is_error) {
            return group.chunks(1).map(check).map(&then).collect();
        }
        vec![then(checked)]
    };
    groups.into_values().collect::<Vec<_>>().par_iter().flat_map_iter(check_group).collect()
}

/// What a scenario may name.
struct Names {
    rules: IndexSet<String>,
    /// `None` if a mistake may have left some out.
    endings: Option<IndexSet<String>>,
}

impl Checker<'_> {
    pub fn check_own_scenarios(&mut self) -> Vec<Vec<Problem>> {
        if self.scenarios.is_empty() {
            return Vec::new();
        }
        let endings = (0..self.game.endings.len()).map(|index| self.game.ending_name(index.into())).chain(["none"]);
        let names = Names {
            rules: self.owned_rules().into_iter().map(|rule| rule.path).collect(),
            endings: (!self.problems.iter().any(Problem::is_error)).then(|| endings.map(str::to_owned).collect()),
        };
        let scenarios = self.scenarios;
        let check = |scenario: &NamedScenario<'_>| {
            let earlier = self.problems.len();
            self.apart(|checker| checker.scenario(*scenario, &names));
            self.mistakes_set_aside += self.problems.len() - earlier;
            in_order(self.problems.split_off(earlier))
        };
        scenarios.iter().map(check).collect()
    }

    fn scenario(&mut self, (name, spec): NamedScenario<'_>, names: &Names) {
        let span = name.span;
        let site = self.site(format!("tests.{name}"), span);
        let seats = self.each(&spec.roles, Self::seat).unwrap_or_default();
        let scripts = self.each(spec.dice.iter(), |checker, (name, rolls)| {
            let die = checker.die(name, name.span)?;
            let list = checker.one_or_many(
                &crate::lang::typecheck::code::strings::literal(rolls),
                &checker.game.dice[die].face.clone(),
            )?;
            list.constant()
                .map(|handle| (die, handle))
                .ok_or_else(|| checker.report(Problem::error(rolls.span, "these rolls cannot be scripted")))
        });
        let [given, play] = [&spec.given, &spec.play].map(|text| {
            let block = text.as_ref().map(|text| self.choosing(|checker| checker.block(text)).unwrap_or_default());
            self.seal_slots();
            block
        });
        let expect = self.each(spec.expect.iter().flat_map(|expect| expect.items()), |checker, expectation| {
            checker.expectation(name, expectation)
        });
        self.check_scenario_names(spec, names);
        let expects = [&spec.output, &spec.error, &spec.warning, &spec.ending].iter().any(|text| text.is_some())
            || [&spec.fired, &spec.not_fired, &spec.says].iter().any(|list| !list.is_empty())
            || spec.expect.as_ref().is_some_and(|expect| !expect.items().is_empty());
        if !expects {
            let help = "add `output`, `expect`, `ending`, `fired`, `says` or `error`";
            self.report(
                Problem::error(span, format!("the scenario `{name}` expects nothing, so it cannot fail")).help(help),
            );
        }
        let (scripts, given, expect) =
            (scripts.unwrap_or_default(), given.unwrap_or_default(), expect.unwrap_or_default());
        let agents = self.each(&spec.agents, Self::policy).unwrap_or_default();
        let answers = self.each(spec.choices.iter(), |checker, (name, answers)| {
            let texts = answers.items().iter().map(|answer| (answer.plain(), answer.span));
            Ok((checker.scripted_choice(name)?, texts.collect()))
        });
        let answers = answers.unwrap_or_default();
        self.game.scenarios.push(Scenario { site, seats, scripts, agents, answers, given, play, expect });
    }

    /// A rule that is a decision goes by its path, or by the end of it.
    pub fn scripted_choice(&mut self, name: &At<String>) -> Checked<ChoiceId> {
        let names = || self.game.choices.iter().map(|choice| &choice.name);
        let by_its_end = || names().position(|path| path.ends_with(&format!(".{name}")));
        match names().position(|path| *path == name.value).or_else(by_its_end) {
            Some(index) => Ok(index.into()),
            None if self.declared.broken.contains(name.as_str()) => Err(crate::lang::typecheck::checker::Reported),
            None => {
                let problem = Problem::unknown(name.span, "choice or decision", name, self.candidates(names()));
                self.fail(problem)
            }
        }
    }

    /// A role with its camp, or a camp alone.
    fn seat(&mut self, name: &At<String>) -> Checked<(Value, Value)> {
        let is_role = self.game.types.enums[EnumId::ROLE].find(name).is_some();
        if self.file.roles.is_empty() || (!is_role && self.file.camps.contains_key(name)) {
            return Ok((NONE, self.member(EnumId::CAMP, name, name.span)?));
        }
        let role = self.member(EnumId::ROLE, name, name.span)?;
        Ok((role, self.role_camps()[role as usize]))
    }

    fn expectation(&mut self, scenario: &str, expectation: &At<Data>) -> Checked<(FormulaId, TemplateId)> {
        let site = self.site(format!("tests.{scenario}.expect"), expectation.span);
        let node = self.parse_setting(expectation)?;
        let test = self.formula(site, |checker| checker.expect(&node, &Type::Bool));
        let mut compared = Vec::new();
        compared_values(&node, &mut compared);
        let shown = self.file_template(site, |checker| {
            let mut pieces = Vec::new();
            for node in compared {
                let value = checker.expr(node, None)?;
                let separator = if pieces.is_empty() { "" } else { ", and " };
                pieces.extend([
                    Segment::Text(format!("{separator}`{}` is ", checker.set.sources.text(node.span))),
                    Segment::Value(value.expr, value.of, Default::default()),
                ]);
            }
            Ok(pieces)
        });
        Ok((test, shown))
    }

    fn check_scenario_names(&mut self, spec: &model::Scenario, names: &Names) {
        for name in spec.fired.iter().chain(&spec.not_fired).filter(|name| !names.rules.contains(name.as_str())) {
            self.report(Problem::unknown(name.span, "rule", name, self.candidates(&names.rules)));
        }
        if let (Some(name), Some(endings)) = (&spec.ending, &names.endings)
            && !endings.contains(name.as_str())
            && self.game.endings_called(name).is_empty()
        {
            self.report(Problem::unknown(name.span, "ending", name, self.candidates(endings)));
        }
    }
}

/// The worked-out sides of the comparisons in a condition, which explain why it is false.
fn compared_values<'n>(node: &'n Node, found: &mut Vec<&'n Node>) {
    match &node.kind {
        Kind::Binary(Operator::And, left, right) => {
            [left, right].into_iter().for_each(|side| compared_values(side, found))
        }
        Kind::Binary(Operator::Compare(_), left, right) => {
            let is_worked_out = |side: &&Node| {
                matches!(side.kind, Kind::Field(..) | Kind::Index(..) | Kind::Call(..) | Kind::Binary(..))
                    || matches!(side.as_name(), Some("round" | "turns" | "result"))
            };
            found.extend([&**left, &**right].into_iter().filter(is_worked_out));
        }
        _ => {}
    }
}
