//! The code in a scenario.

use super::checker::{Checked, Checker};
use crate::diagnostics::Problem;
use crate::ir::{EnumId, FormulaId, NONE, Piece, Scenario, TemplateId, Type, Value};
use crate::rulefile::{At, Data, model};
use crate::syntax::ast::{Kind, Node, Operator};

impl Checker<'_> {
    pub fn check_scenario(&mut self) {
        let Some((name, span, spec)) = self.mode.scenario else { return };
        let site = self.site(format!("tests.{name}"), span);
        self.game.scenario = Some(Scenario::default());
        let seats = self.each(&spec.roles, Self::seat).unwrap_or_default();
        let scripts = self.each(spec.dice.iter(), |checker, (name, rolls)| {
            let die = checker.die(name, name.span)?;
            let list = checker.one_or_many(&super::strings::literal(rolls), &checker.game.dice[die].face.clone())?;
            list.constant()
                .map(|handle| (die, handle))
                .ok_or_else(|| checker.report(Problem::error(rolls.span, "these rolls cannot be scripted")))
        });
        let [given, play] = [&spec.given, &spec.play].map(|text| {
            let block = text.as_ref().map(|text| self.block(text).unwrap_or_default());
            self.seal_slots();
            block
        });
        let expect = self.each(spec.expect.iter().flat_map(|expect| expect.items()), |checker, expectation| {
            checker.expectation(name, expectation)
        });
        self.check_scenario_names(spec);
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
        self.game.scenario = Some(Scenario { site, seats, scripts, given, play, expect });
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
                    Piece::Text(format!("{separator}`{}` is ", checker.set.sources.text(node.span))),
                    Piece::Value(value.expr, value.of, Default::default()),
                ]);
            }
            Ok(pieces)
        });
        Ok((test, shown))
    }

    fn check_scenario_names(&mut self, spec: &model::Scenario) {
        let rules: Vec<String> = self.owned_rules().into_iter().map(|rule| rule.path).collect();
        for name in spec.fired.iter().chain(&spec.not_fired).filter(|name| !rules.contains(name)) {
            self.report(Problem::unknown(name.span, "rule", name, &rules));
        }
        let mut endings: Vec<String> =
            (0..self.game.endings.len()).map(|index| self.game.ending_name(index.into()).to_owned()).collect();
        endings.push("none".to_owned());
        if let Some(name) =
            spec.ending.as_ref().filter(|name| !endings.contains(name) && !self.problems.iter().any(Problem::is_error))
        {
            self.report(Problem::unknown(name.span, "ending", name, &endings));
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
