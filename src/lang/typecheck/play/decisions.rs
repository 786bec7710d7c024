//! Decisions: an event whose rules are the options, or one rule that a player may follow in several ways.

use super::rules::Owned;
use crate::lang::diagnostics::Problem;
use crate::lang::ir::{
    self, Choice, ChoiceId, ChoiceKind, EventId, Expr, Offer, Place, Rule, Segment, SiteId, Slot, Type,
};
use crate::lang::rulefile::model::{self, Text};
use crate::lang::rulefile::{At, Data};
use crate::lang::typecheck::checker::{Allowed, Checked, Checker, Chooser, Reported, Sight};

impl Checker<'_> {
    /// Makes the event a decision, if it has a question.
    pub fn check_decision(&mut self, id: EventId) {
        let (file, event) = (self.file, self.game.events[id].clone());
        let of_phase = file.phases.get(event.name.as_str()).map(|phase| ("phases", &phase.ask, &phase.pass));
        let of_event = file.events.get(event.name.as_str()).map(|event| ("events", &event.ask, &event.pass));
        let Some((table, Some(ask), pass)) = of_phase.or(of_event) else { return };
        if !event.choose || event.player.is_none() {
            // A variant may have made something else of an inherited decision.
            if self.set.is_own(ask.span) {
                let needed = if event.choose { "a `player` to decide it" } else { "`choose = true`" };
                self.report(Problem::error(ask.span, format!("with `ask`, `{}` needs {needed}", event.name)));
            }
            return;
        }
        let site = self.site(format!("{table}.{}", event.name), event.span);
        self.game.events[id].decision = self.scoped(|checker| {
            checker.bind_event(id);
            checker.bind_square_of_tiles(id);
            checker.decision(&event.name, site, ask, pass).ok()
        });
    }

    /// The label of a tile's rule may show the square, though the event has no such value.
    fn bind_square_of_tiles(&mut self, event: EventId) {
        if let Some(slot) = self.game.events[event].square
            && !self.is_local("square")
        {
            self.bind("square", Expr::slot(slot).typed(Type::Square));
        }
    }

    /// Its values are all the names in scope.
    pub fn decision(&mut self, name: &str, site: SiteId, ask: &At<String>, pass: &Text) -> Checked<ChoiceId> {
        let mut values: Vec<(String, Type, Slot)> = Vec::new();
        for local in &self.scope.locals {
            let value = local.value.clone()?;
            if let Expr::Get(Place::Slot(slot)) = value.expr {
                values.retain(|(name, ..)| *name != local.name);
                values.push((local.name.clone(), value.of, slot));
            }
        }
        let Some(&(.., player)) = values.iter().find(|(name, of, _)| name == "player" && *of == Type::Player) else {
            let problem = Problem::error(ask.span, "there is no `player` here who could be asked");
            return self.fail(problem.help("add `for = \"player in living\"`"));
        };
        let ask = self.seen_by_chooser(player, |checker| checker.template(ask))?;
        let kind = ChoiceKind::Decision { pass: pass.as_ref().map(|pass| pass.value.clone()) };
        let choice = Choice { name: name.to_owned(), site, values, player, ask: Some(ask), kind };
        Ok(ir::push(&mut self.game.choices, choice))
    }

    fn seen_by_chooser<T>(&mut self, player: Slot, check: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|checker| {
            checker.scope.chooser = Some(Chooser { player: Expr::slot(player), sight: Sight::Choice });
            checker.allowing(Allowed::Reading, check)
        })
    }

    /// `None` if the rule cannot be put to a player, because listing it would draw, or would give a secret away.
    /// `pick` is the name that the rule picks, which is the last in scope.
    pub fn offer_of(
        &mut self,
        decision: ChoiceId,
        rule: &Rule,
        owned: &Owned<'_, model::Rule>,
        pick: Option<&Type>,
    ) -> Checked<Option<Offer>> {
        let (spec, player) = (owned.spec, self.game.choices[decision].player);
        let picked = pick.and_then(|_| self.scope.locals.pop());
        let allowed = spec.allowed.as_ref().map(|allowed| {
            self.seen_by_chooser(player, |checker| {
                checker.allowed(allowed, picked.as_ref().map(|local| local.name.as_str()), pick)
            })
        });
        let name = picked.as_ref().map(|local| local.name.clone());
        self.scope.locals.extend(picked);
        let is_open = |usual: &Expr| !usual.has_side_effects() && !spec.sees_all;
        let usual_items = rule.pick.as_ref().map(|(_, list)| list.clone());
        let (when, items, can_be_listed) = match allowed.transpose()? {
            Some(Allowance::Items(list)) => (Expr::TRUE, Some(list), true),
            Some(Allowance::When(when)) => (when, usual_items.clone(), usual_items.as_ref().is_none_or(is_open)),
            None => (
                rule.when.clone(),
                usual_items.clone(),
                is_open(&rule.when) && usual_items.as_ref().is_none_or(is_open),
            ),
        };
        let slot = rule.pick.as_ref().map(|(slot, _)| *slot);
        let items = match (items, pick) {
            (Some(pieces), Some(of @ Type::Piece)) => Some(self.as_options(pieces, of, owned.name.span)),
            (items, _) => items,
        };
        let label = match &spec.label {
            Some(label) => self.seen_by_chooser(player, |checker| checker.template(label))?,
            None => {
                let shown =
                    slot.zip(pick).map(|(slot, of)| Segment::Value(Expr::slot(slot), of.clone(), Default::default()));
                let name = owned.name.replace('_', " ") + if shown.is_some() { " " } else { "" };
                [Segment::Text(name)].into_iter().chain(shown).collect()
            }
        };
        // Within its own loop a rule is asked once for each item, but among other rules it is no single option.
        let is_single = rule.each.is_empty() || rule.decision.is_some();
        let is_offered = !spec.forced && (when == Expr::FALSE || (can_be_listed && is_single));
        Ok(is_offered.then(|| Offer { when, items: slot.zip(items), of: pick.cloned(), name, label }))
    }

    fn allowed(&mut self, allowed: &At<Data>, name: Option<&str>, pick: Option<&Type>) -> Checked<Allowance> {
        let node = self.parse_setting(allowed)?;
        match (node.as_query().filter(|query| Some(query.name.text.as_str()) == name), pick) {
            (Some(_), Some(item)) => {
                let (list, of) = self.list(&node, Some(item))?;
                let list = self.coerce(list.typed(of.list()), &item.clone().list(), node.span)?;
                Ok(Allowance::Items(self.opened(list, item)))
            }
            _ => self.expect(&node, &Type::Bool).map(Allowance::When).map_err(|Reported| {
                if let (Some(name), Some(problem), Some(_)) = (name, self.problems.last_mut(), node.as_query()) {
                    problem.help = Some(format!("a list here has the name that `pick` has: `{name} in ...`"));
                }
                Reported
            }),
        }
    }
}

enum Allowance {
    When(Expr),
    Items(Expr),
}
