//! The `decisions` of a strategy: what following each rule is worth to it.

use crate::lang::diagnostics::Problem;
use crate::lang::ir::{ChoiceId, ChoiceKind, Expr, RuleId, Type, Worth, is_declared_as};
use crate::lang::rulefile::{At, Data, Named};
use crate::lang::secrecy::unshown_values;
use crate::lang::typecheck::checker::{Allowed, Checked, Checker, Reported, Sight};

/// Whether the name is this path, or the end of it.
fn is_meant(path: &str, name: &str) -> bool {
    let mut starts = [0].into_iter().chain(path.match_indices('.').map(|(dot, _)| dot + 1));
    starts.any(|start| is_declared_as(&path[start..], name))
}

impl Checker<'_> {
    /// It needs the rules, and one that has a mistake is missing.
    pub fn check_worths(&mut self) {
        if self.problems.iter().any(Problem::is_error) {
            return;
        }
        let file = self.file;
        for (index, params) in std::mem::take(&mut self.declared.strategy_params).into_iter().enumerate() {
            let strategy = self.game.strategies[index].name.clone();
            for (name, worths) in file.strategies[strategy.as_str()].decisions.iter() {
                for decision in self.decisions_called(name) {
                    let checked = self.scoped(|checker| {
                        checker.scope.locals.extend(params.clone());
                        checker.worths_of(&format!("strategies.{strategy}.decisions.{name}"), decision, worths)
                    });
                    self.seal_slots();
                    if self.game.strategies[index].worths.insert(decision, checked).is_some() {
                        let message = format!("`{strategy}` names this decision twice");
                        self.report(Problem::error(name.span, message));
                    }
                }
            }
        }
    }

    fn decisions_called(&mut self, name: &At<String>) -> Vec<ChoiceId> {
        let decisions = (0..).map(ChoiceId).zip(&self.game.choices).filter(|(_, choice)| choice.called().is_none());
        let names = Vec::from_iter(decisions.map(|(id, choice)| (id, choice.name.clone())));
        let has_whole_name = names.iter().any(|(_, own)| *own == name.value);
        let fits = |own: &str| if has_whole_name { own == name.as_str() } else { is_meant(own, name) };
        let found = Vec::from_iter(names.iter().filter(|(_, own)| fits(own)).map(|(id, _)| *id));
        if found.is_empty() {
            let problem = Problem::unknown(name.span, "decision", name, names.iter().map(|(_, own)| own));
            self.report(problem.or_help("a decision is an event, a phase or a rule with `ask`; a path needs quotes"));
        }
        found
    }

    fn worths_of(&mut self, path: &str, decision: ChoiceId, given: &Named<At<Data>>) -> Vec<Worth> {
        let mut worths: Vec<Worth> = Vec::new();
        for (name, data) in given.iter() {
            let site = self.site(format!("{path}.{name}"), name.span);
            for rule in self.options_called(decision, name) {
                if worths.iter().any(|worth| worth.rule == rule) {
                    self.report(Problem::error(name.span, "this rule has been given its worth already"));
                } else if let Ok(expr) = self.scoped(|checker| checker.worth_of_rule(decision, rule, data)) {
                    worths.push(Worth { rule, site, expr });
                }
            }
        }
        worths
    }

    /// `None` among them is passing.
    fn options_called(&mut self, decision: ChoiceId, name: &At<String>) -> Vec<Option<RuleId>> {
        let game = &self.game;
        let may_pass = matches!(game.choices[decision].kind, ChoiceKind::Decision { pass: Some(_) });
        if may_pass && name.as_str() == "pass" {
            return vec![None];
        }
        let rules = || game.offers_of(decision).map(|(rule, _)| rule);
        let found = Vec::from_iter(rules().filter(|rule| is_meant(game.rule_name(*rule), name)).map(Some));
        if found.is_empty() {
            let known = rules().filter_map(|rule| game.rule_name(rule).rsplit('.').next());
            let problem = Problem::unknown(name.span, "option", name, known.chain(may_pass.then_some("pass")));
            self.report(problem.or_help("name a rule that this decision offers; a path needs quotes"));
        }
        found
    }

    fn worth_of_rule(&mut self, decision: ChoiceId, rule: Option<RuleId>, data: &At<Data>) -> Checked<Expr> {
        self.bind_offer(decision, rule);
        let node = self.parse_setting(data)?;
        let worth = self.allowing(Allowed::Chance, |checker| checker.expr(&node, None))?;
        let worth = if worth.of == Type::Bool { worth.expr } else { self.coerce(worth, &Type::Int, node.span)? };
        let unshown = unshown_values(&self.game, decision, rule).into_iter().find(|(_, slot)| worth.reads(*slot));
        let Some((name, _)) = unshown else { return Ok(worth) };
        let problem = Problem::error(data.span, format!("the player who decides is not shown `{name}`"));
        self.report(
            problem.help("in a game with secrets, a strategy reads only the values that `ask` or `label` shows"),
        );
        Err(Reported)
    }

    /// Binds the values of a choice for a strategy, and any pick of this rule.
    pub fn bind_offer(&mut self, id: ChoiceId, rule: Option<RuleId>) {
        let choice = &self.game.choices[id];
        let (mut values, player) = (choice.values.clone(), choice.player);
        if let Some(offer) = rule.and_then(|rule| self.game.rules[rule].offer.as_ref())
            && let Some((name, of, slot)) = offer.pick()
        {
            values.push((name.to_owned(), of.clone(), slot));
        }
        self.bind_choice(&values, player, Sight::Strategy);
    }
}
