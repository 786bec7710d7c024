//! Rules, sorted by event into firing order.

use std::collections::HashSet;
use std::mem::discriminant;

use super::order::{Entry, arrange};
use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{
    self, Channel, EventId, Expr, Fold, ListId, Op, Owner, Rule, SiteId, Slot, Stmt, Type, Value, Written,
};
use crate::lang::rulefile::{At, Named, model};
use crate::lang::typecheck::checker::{Allowed, Checked, Checker, Chooser, Sight};
use crate::lang::typecheck::code::rolls::note_placings;
use crate::limits;

/// A rule or an ending, with what it belongs to.
#[derive(Clone)]
pub struct Owned<'a, T> {
    pub path: String,
    pub name: &'a At<String>,
    pub owner: Owner,
    /// The card whose rule it is. That is a condition on the rule, so its owner is the game.
    pub card: Option<&'a At<String>>,
    pub spec: &'a T,
}

/// All of one group, such as the rules of every role.
pub fn owned<'a, O, T>(
    (group, owners, owner): (&'a str, &'a Named<O>, fn(Value) -> Owner),
    kind: &'a str,
    items: fn(&O) -> &Named<T>,
) -> impl Iterator<Item = Owned<'a, T>>
where
    T: 'a,
{
    owners.iter().enumerate().flat_map(move |(index, (holder, held))| {
        items(held).iter().map(move |(name, spec)| Owned {
            path: format!("{group}.{holder}.{kind}.{name}"),
            name,
            owner: owner(index as Value),
            card: None,
            spec,
        })
    })
}

pub fn of_game<'a, T>(kind: &'a str, items: &'a Named<T>) -> impl Iterator<Item = Owned<'a, T>> {
    items.iter().map(move |(name, spec)| Owned {
        path: format!("{kind}.{name}"),
        name,
        owner: Owner::Game,
        card: None,
        spec,
    })
}

impl<'a> Checker<'a> {
    pub fn owned_rules(&self) -> Vec<Owned<'a, model::Rule>> {
        let file = self.file;
        owned(("roles", &file.roles, Owner::Role), "rules", |role| &role.rules)
            .chain(owned(("camps", &file.camps, Owner::Camp), "rules", |camp| &camp.rules))
            .chain(owned(("tiles", &file.tiles, Owner::Tile), "rules", |tile| &tile.rules))
            .chain(self.rules_of_cards())
            .chain(of_game("rules", &file.rules))
            .collect()
    }

    pub fn check_rules_and_endings(&mut self) {
        self.scope.fold_params = !self.mode.open_params;
        let mut by_event: Vec<Vec<_>> = self.game.events.iter().map(|_| Vec::new()).collect();
        for rule in self.owned_rules() {
            let site = self.site(&rule.path, rule.name.span);
            let on = self.needed(&rule.spec.on, site, "on", "name the event that it answers, as in `on = \"land\"`");
            let mut events = on.map(|on| self.events_in(on, &rule.path)).unwrap_or_default();
            if events.is_empty() {
                events.extend(self.stand_in_event().map(|event| (event, rule.path.clone())));
            }
            for (event, name) in events {
                let site = if name == rule.path { site } else { self.site(name, rule.name.span) };
                by_event[event].push((site, rule.clone()));
            }
        }
        let mut endings = self.pending_endings();
        self.check_endings(&mut endings, None);
        for (index, rules) in by_event.iter().enumerate() {
            let event = EventId::from(index);
            self.seal_slots();
            self.check_event_rules(event, rules);
            self.check_endings(&mut endings, Some(event));
            self.seal_slots();
        }
        self.game.endings = endings.into_iter().filter_map(|ending| ending.checked).collect();
        self.scope.fold_params = true;
    }

    fn check_event_rules(&mut self, event: EventId, rules: &[(SiteId, Owned<'a, model::Rule>)]) {
        let has_tile_rules = rules.iter().any(|(_, rule)| matches!(rule.owner, Owner::Tile(_)));
        if has_tile_rules && self.game.events[event].player.is_some() && self.game.events[event].square.is_none() {
            self.game.events[event].square = Some(self.lasting_slot(Span::default()));
        }
        self.check_decision(event);
        let owners: HashSet<Owner> = rules.iter().map(|(_, rule)| rule.owner).collect();
        let kinds = [Owner::Role(0), Owner::Camp(0), Owner::Tile(0)].map(|kind| discriminant(&kind));
        let combinations = kinds.map(|kind| 1 + owners.iter().filter(|owner| discriminant(*owner) == kind).count());
        if let Some((_, last)) = rules.last()
            && combinations.iter().product::<usize>() * rules.len() > limits::EFFECT_ENTRIES
        {
            let message = format!(
                "the rules on this event would fill more than {} entries of the effect table",
                limits::EFFECT_ENTRIES
            );
            self.report(Problem::error(last.name.span, message));
        }
        let entries: Vec<Entry> =
            rules.iter().map(|(_, rule)| Entry::new(rule.path.clone(), &rule.spec.before, &rule.spec.after)).collect();
        for index in arrange(&entries, &mut self.problems) {
            let (site, rule) = &rules[index];
            if let Ok(rule) = self.scoped(|checker| checker.rule(*site, event, rule)) {
                let id = ir::push(&mut self.game.rules, rule);
                self.game.events[event].rules.push(id);
            }
        }
    }

    fn rule(&mut self, site: SiteId, event: EventId, rule: &Owned<'a, model::Rule>) -> Checked<Rule> {
        let spec = rule.spec;
        let made_in_do = spec.r#do.iter().flat_map(|steps| steps.split("let ").skip(1));
        self.scope.comes_later = spec
            .pick
            .iter()
            .map(|pick| pick.as_str())
            .chain(made_in_do)
            .filter_map(|text| crate::lang::syntax::words(text).next())
            .collect();
        self.bind_event(event);
        self.scope.allowed = Allowed::Chance;
        let mut each: Vec<_> = self.bind_owner(rule.owner, event, rule.name.span).into_iter().collect();
        let owner = if each.is_empty() { rule.owner } else { Owner::Game };
        self.bind_holder(rule, event, &mut each);
        let player = match self.game.events[event].player {
            _ if spec.sees_all => None,
            None if !matches!(rule.owner, Owner::Tile(_)) => each.first().map(|(slot, _)| *slot),
            of_event => of_event,
        };
        let chooser = player.map(|player| Chooser { player: Expr::slot(player), sight: Sight::Pick });
        self.scope.chooser = if self.game.events[event].choose { chooser.clone() } else { None };
        let is_its_card = self.card_condition(rule, event, &mut each)?;
        if let Some(list) = &spec.r#for {
            each.push(self.binder(list).map(|(slot, _, list)| (slot, self.unchanging(list)))?);
        }
        let among_rules = self.game.events[event].decision;
        let own_decision = spec.ask.as_ref().map(|ask| {
            if self.game.events[event].choose {
                let problem = Problem::error(ask.span, "where only one rule is followed, the question is the event's");
                return self.fail(problem.help("move `ask` to the event or phase"));
            }
            let decision = self.decision(&rule.path, site, ask, &spec.pass)?;
            let player = Expr::slot(self.game.choices[decision].player);
            self.scope.chooser = (!spec.sees_all).then_some(Chooser { player, sight: Sight::Pick });
            Ok(decision)
        });
        let when = self.choosing(|checker| checker.condition(&spec.when));
        self.scope.chooser = self.scope.chooser.take().or(chooser);
        let pick = spec.pick.as_ref().map(|list| self.binder(list)).transpose()?;
        let (pick, item) = pick.map(|(slot, item, list)| ((slot, list), item)).unzip();
        self.scope.chooser = None;
        self.scope.is_seen_by = true;
        let seen_by = spec.seen_by.as_ref().map(|listeners| {
            let node = self.parse_expression(listeners)?;
            self.allowing(Allowed::Reading, |checker| checker.one_or_many(&node, &Type::Player))
        });
        self.scope.is_seen_by = false;
        let told = [(Channel::Say, &spec.say), (Channel::Warn, &spec.warn), (Channel::Print, &spec.print)];
        let told = told.into_iter().filter_map(|(channel, text)| Some((channel, text.as_ref()?)));
        let told = self.each(told, |checker, (channel, text)| {
            Ok(Stmt::Tell(channel, checker.template(text)?, Written(text.span)))
        });
        self.scope.comes_later.clear();
        let late_say = spec
            .say
            .as_ref()
            .zip(spec.r#do.as_ref())
            .filter(|(say, steps)| say.span > steps.span)
            .map(|(say, _)| say.span);
        let done = spec.r#do.as_ref().map_or(Ok(Vec::new()), |text| self.choosing(|checker| checker.block(text)));
        let (seen_by, decision, body) = (seen_by.transpose()?, own_decision.transpose()?, [told?, done?].concat());
        let mut checked = Rule {
            site,
            event,
            owner,
            each,
            when: is_its_card.clone().and(when?),
            pick,
            late_say,
            body,
            seen_by,
            decision,
            offer: None,
        };
        if self.game.events[event].die().is_some() {
            note_placings(&mut checked.body);
        }
        if let Some(decision) = decision.or(among_rules) {
            checked.offer = self.offer_of(decision, &checked, rule, item.as_ref())?;
            if let Some(offer) = checked.offer.as_mut().filter(|_| spec.allowed.is_some()) {
                offer.when = is_its_card.and(offer.when.clone());
            }
        }
        Ok(checked)
    }

    /// Binds `player` or `square` for an owner's rule. If the event has none, returns the loop over all that fit.
    fn bind_owner(&mut self, owner: Owner, event: EventId, span: Span) -> Option<(Slot, Expr)> {
        let ir::Event { player, square, .. } = self.game.events[event];
        let (name, of, given) = match owner {
            Owner::Game => return None,
            Owner::Tile(_) => ("square", Type::Square, square),
            Owner::Camp(_) | Owner::Role(_) => ("player", Type::Player, player),
        };
        let slot = given.unwrap_or_else(|| self.slot(span));
        self.bind(name, Expr::slot(slot).typed(of));
        if given.is_some() {
            return None;
        }
        let source = if matches!(owner, Owner::Tile(_)) { ListId::SQUARES } else { ListId::LIVING };
        Some((slot, self.collect(slot, Expr::list(source), owner.has(Expr::slot(slot)))))
    }

    pub fn collect(&mut self, slot: Slot, source: Expr, filter: Expr) -> Expr {
        Expr::query(Fold::Collect(self.result_list()), slot, source, filter, Expr::slot(slot))
    }

    /// A list that a loop's body cannot change under it.
    pub fn unchanging(&mut self, list: Expr) -> Expr {
        match list {
            Expr::Const(handle) if handle != ListId::LIVING.handle() => list,
            Expr::Op(opened @ Op::Opened(..), inner, at) => {
                Expr::Op(opened, inner.into_iter().map(|list| self.unchanging(list)).collect(), at)
            }
            _ => self.own_copy(list),
        }
    }

    /// A list that nothing else refers to.
    pub fn own_copy(&mut self, list: Expr) -> Expr {
        match list {
            Expr::Query(_) | Expr::Op(Op::List(_) | Op::Range(_) | Op::TakeMany(_) | Op::Shuffled(_), ..) => list,
            Expr::Op(Op::Squares(..) | Op::Reversed(_) | Op::Select(..) | Op::Subsets(..) | Op::Pack(..), ..) => list,
            _ => Expr::op(Op::Copy(self.result_list()), [list]),
        }
    }

    /// `name in list`, as `for` and `pick` have it. The name comes into scope.
    pub fn binder(&mut self, text: &At<String>) -> Checked<(Slot, Type, Expr)> {
        let node = self.parse_expression(text)?;
        self.bind_items(&node)
    }

    /// As that, for a loop that is written in Rust.
    pub fn filed_binder(&mut self, text: &At<String>) -> Checked<(Slot, Type, Expr)> {
        let (slot, item, list) = self.binder(text)?;
        let value = self.followed(Expr::slot(slot), item.clone());
        self.scope.locals.last_mut().into_iter().for_each(|local| local.value = Ok(value.clone()));
        Ok((slot, item.clone(), self.references(list, &item)))
    }

    pub fn bind_items(&mut self, node: &crate::lang::syntax::ast::Node) -> Checked<(Slot, Type, Expr)> {
        let Some(query) = node.as_query() else {
            return self.fail(
                Problem::error(node.span, "this needs a name for each item").help("write it as in `p in living`"),
            );
        };
        let (list, item) = self.list(node, None)?;
        let slot = self.slot(node.span);
        self.bind(&query.name.text, Expr::slot(slot).typed(item.clone()));
        self.note_source(node, item.clone().list());
        let list = self.opened(list, &item);
        Ok((slot, item, list))
    }
}
