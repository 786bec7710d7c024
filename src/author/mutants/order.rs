//! Which steps, rules and endings might do something else in the other order.

use std::collections::{HashMap, HashSet};
use std::mem::discriminant;

use super::code::Code;
use super::survey::{Draft, Scope, Survey};
use super::{Edit, Kind};
use crate::lang::ir::{Comparison, Expr, Op, Place, Rule, SiteId, Value};
use crate::lang::rulefile::{RuleSet, model};
use crate::lang::syntax::ast::{Channel, Kind as Syntax, Node, Statement, Step};
use crate::lang::syntax::{parse_block, words};

/// The names that some code reads and changes. Whose state a name stands for is not told apart.
#[derive(Default)]
pub(super) struct Footprint {
    reads: HashSet<String>,
    assigns: HashSet<String>,
    /// With `+=` and the like, whose order among each other doesn't matter.
    updates: HashSet<String>,
    /// Others cannot come before these.
    declares: HashSet<String>,
    /// It raises an event, draws, prints or leaves.
    does_more: bool,
}

impl Footprint {
    pub fn of_steps(set: &RuleSet, steps: &[Step]) -> Self {
        let mut footprint = Self::default();
        footprint.add_steps(set, steps);
        footprint
    }

    pub fn does_more_than_read(set: &RuleSet, node: &Node) -> bool {
        let mut footprint = Self::default();
        footprint.add_node(set, node);
        footprint.does_more
    }

    fn of_rule(set: &RuleSet, rule: &model::Rule) -> Self {
        let steps = rule.r#do.as_ref().and_then(|text| Code::new(set, text, text.span).parsed(parse_block));
        let mut footprint = steps.map(|(_, steps)| Self::of_steps(set, &steps)).unwrap_or_default();
        footprint.declares.clear();
        footprint.does_more |= rule.print.is_some() || rule.pick.is_some();
        let texts = rule.r#for.iter().map(|list| list.value.clone()).chain(rule.when.iter().map(|when| when.plain()));
        texts.for_each(|text| words(&text).for_each(|word| footprint.read(set, word)));
        footprint
    }

    fn read(&mut self, set: &RuleSet, name: &str) {
        self.does_more |= set.file.choices.contains_key(name)
            || ["roll", "take", "random", "chance", "shuffled", "toward"].contains(&name);
        if self.reads.insert(name.to_owned())
            && let Some(body) = set.file.functions.get(name).and_then(|function| function.is.as_ref())
        {
            words(&body.plain()).for_each(|word| self.read(set, word));
        }
    }

    fn add_node(&mut self, set: &RuleSet, node: &Node) {
        match &node.kind {
            Syntax::Name(name) => self.read(set, name),
            Syntax::Field(_, name) | Syntax::Call(name, _) => self.read(set, &name.text),
            _ => {}
        }
        node.parts().into_iter().for_each(|part| self.add_node(set, part));
    }

    /// Gives the name that is changed.
    fn add_target(&mut self, set: &RuleSet, target: &Node) -> String {
        match &target.kind {
            Syntax::Field(object, name) => {
                self.add_node(set, object);
                name.text.clone()
            }
            Syntax::Index(list, index) => {
                self.add_node(set, index);
                self.add_target(set, list)
            }
            _ => target.as_name().unwrap_or_default().to_owned(),
        }
    }

    fn add_steps(&mut self, set: &RuleSet, steps: &[Step]) {
        for step in steps {
            match &step.statement {
                Statement::Let(name, _, value) => {
                    self.declares.insert(name.text.clone());
                    self.add_node(set, value);
                }
                Statement::Assign(target, operation, value) => {
                    let name = self.add_target(set, target);
                    if operation.is_some() { &mut self.updates } else { &mut self.assigns }.insert(name);
                    self.add_node(set, value);
                }
                Statement::If(test, then, otherwise) => {
                    self.add_node(set, test);
                    [then, otherwise].into_iter().for_each(|steps| self.add_steps(set, steps));
                }
                Statement::Match(subject, cases, otherwise) => {
                    self.add_node(set, subject);
                    cases
                        .iter()
                        .map(|(_, steps)| steps)
                        .chain([otherwise])
                        .for_each(|steps| self.add_steps(set, steps));
                }
                Statement::For(head, body) | Statement::While(head, body) | Statement::Repeat(head, body) => {
                    self.add_node(set, head);
                    self.add_steps(set, body);
                }
                Statement::Call(name, arguments, _) => {
                    match (name.text.as_str(), arguments.first()) {
                        ("add" | "insert" | "remove" | "clear", Some(list)) => {
                            let name = self.add_target(set, list);
                            self.assigns.insert(name);
                        }
                        _ => self.does_more = true,
                    }
                    arguments.iter().for_each(|argument| self.add_node(set, argument));
                }
                Statement::Tell(channel, ..) => self.does_more |= *channel == Channel::Print,
                Statement::Stop | Statement::Break(_) => self.does_more = true,
            }
        }
    }

    /// Whether `later` could come first, and that might matter.
    pub fn may_affect(&self, later: &Self) -> bool {
        let changes = |a: &Self, b: &Self| {
            !a.updates.is_disjoint(&b.reads)
                || [&b.reads, &b.assigns, &b.updates].iter().any(|names| !a.assigns.is_disjoint(names))
        };
        let needs_it_first =
            [&later.reads, &later.assigns, &later.updates].iter().any(|names| !self.declares.is_disjoint(names));
        !needs_it_first && (self.does_more || later.does_more || changes(self, later) || changes(later, self))
    }
}

/// The event's value that a condition starts by testing, and what it must be.
fn required_value(when: &Expr) -> Option<(&Expr, Value)> {
    match when {
        Expr::Op(Op::And, both, _) => required_value(&both[0]),
        Expr::Op(Op::Compare(Comparison::Equal), sides, _) if matches!(sides[0], Expr::Get(Place::Slot(_))) => {
            Some((&sides[0], sides[1].constant()?))
        }
        _ => None,
    }
}

impl Survey<'_> {
    /// Whether the two are for different tiles, roles or values of their event.
    fn exclude_each_other(&self, a: &Rule, b: &Rule) -> bool {
        let is_for_other_values = match (required_value(&a.when), required_value(&b.when)) {
            (Some((Expr::Get(place), first)), Some((Expr::Get(other), second))) => {
                place == other && first != second && self.game.variable(place).is_none()
            }
            _ => false,
        };
        is_for_other_values || (discriminant(&a.owner) == discriminant(&b.owner) && a.owner != b.owner)
    }

    pub(super) fn order_of_rules(&mut self) {
        let (set, game) = (self.set, self.game);
        let footprints: HashMap<_, _> =
            set.file.all_rules().map(|(name, rule)| (name.span, Footprint::of_rule(set, rule))).collect();
        for event in &game.events {
            let rules = event.rules.iter().map(|rule| &game.rules[*rule]).filter(|rule| rule.when != Expr::FALSE);
            let rules: Vec<_> = rules.filter(|rule| self.entries.contains_key(&game.sites[rule.site].span)).collect();
            for (index, first) in rules.iter().enumerate() {
                let footprint = |rule: &Rule| &footprints[&game.sites[rule.site].span];
                let matters = |second: &&&Rule| {
                    !self.exclude_each_other(first, second)
                        && (event.choose || footprint(first).may_affect(footprint(second)))
                };
                if let Some(second) = rules[index + 1..].iter().find(matters) {
                    self.later([first.site, second.site]);
                }
            }
        }
    }

    pub(super) fn order_of_endings(&mut self) {
        let game = self.game;
        let endings: Vec<_> =
            game.endings.iter().filter(|ending| self.entries.contains_key(&game.sites[ending.site].span)).collect();
        for (index, first) in endings.iter().enumerate() {
            let mut later = endings[index + 1..].iter();
            if let Some(second) =
                later.find(|second| first.on.is_none() || second.on.is_none() || first.on == second.on)
            {
                self.later([first.site, second.site]);
            }
        }
    }

    fn later(&mut self, sites: [SiteId; 2]) {
        let [first, second] = sites.map(|site| &self.game.sites[site]);
        let both = Vec::from([first, second].map(|site| Scope::at(self.entries[&site.span])));
        self.drafts.push(Draft {
            kind: Kind::Order,
            span: first.span,
            change: format!("`{}` comes after `{}`", first.name, second.name),
            edit: Edit::Later(first.name.clone(), second.name.clone()),
            trigger: both[..1].to_vec(),
            within: both,
        });
    }
}
