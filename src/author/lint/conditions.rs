//! Conditions that no values of the parameters could make true.
//!
//! Each way through the `and`s and `or`s is a set of comparisons. A way is closed if those leave some
//! term no value. Anything that isn't understood counts as possible, so there are no false alarms.

use crate::lang::diagnostics::Problem;
use crate::lang::ir::{Comparison, Expr, Fold, Game, Op, Place, Slot, Value};

/// How many parts of a condition are looked at before it is taken to be possible.
const EFFORT: u32 = 2000;

type Fact<'a> = (&'a Expr, Comparison, &'a Expr);

pub fn impossible(game: &Game) -> Vec<Problem> {
    // A rule that is never usual may still be offered.
    let rules = game.rules.iter().map(|rule| match &rule.offer {
        Some(offer) if rule.when == Expr::FALSE => (rule.site, &offer.when),
        _ => (rule.site, &rule.when),
    });
    let endings = game.endings.iter().map(|ending| (ending.site, &ending.when));
    let never = rules
        .chain(endings)
        .filter(|(_, when)| !Satisfier { game, effort: EFFORT }.is_possible(vec![(when, true)], Vec::new()));
    let warn = |site: &crate::lang::ir::Site| {
        Problem::warning(
            site.span,
            format!("the condition of `{}` can never be true, whatever the parameters are", site.name),
        )
        .help("look for an `and` that should be `or`, or a `<` that should be `>`")
    };
    never.map(|(site, _)| warn(&game.sites[site])).collect()
}

struct Satisfier<'a> {
    game: &'a Game,
    effort: u32,
}

impl<'a> Satisfier<'a> {
    /// Whether each of `wanted` can have its truth value, given the `facts`.
    fn is_possible(&mut self, mut wanted: Vec<(&'a Expr, bool)>, mut facts: Vec<Fact<'a>>) -> bool {
        while let Some((expr, truth)) = wanted.pop() {
            self.effort = self.effort.saturating_sub(1);
            match expr {
                _ if self.effort == 0 => return true,
                Expr::Const(value) if (*value != 0) != truth => return false,
                Expr::Op(Op::Not, inner, _) => wanted.push((&inner[0], !truth)),
                Expr::Op(op @ (Op::And | Op::Or), parts, _) if (*op == Op::And) == truth => {
                    wanted.extend(parts.iter().map(|part| (part, truth)))
                }
                Expr::Op(Op::And | Op::Or, parts, _) => {
                    return parts
                        .iter()
                        .any(|part| self.is_possible([wanted.as_slice(), &[(part, truth)]].concat(), facts.clone()));
                }
                Expr::Query(query)
                    if query.fold == Fold::Any
                        && truth
                        && !self.is_possible(vec![(&query.filter, true)], Vec::new()) =>
                {
                    return false;
                }
                _ if expr.has_side_effects() => {}
                Expr::Op(Op::Compare(comparison), sides, _) => {
                    let comparison = if truth { *comparison } else { comparison.opposite() };
                    facts.extend([(&sides[0], comparison, &sides[1]), (&sides[1], comparison.mirrored(), &sides[0])]);
                }
                _ => facts.push((expr, if truth { Comparison::NotEqual } else { Comparison::Equal }, &Expr::FALSE)),
            }
        }
        facts.iter().all(|(term, _, other)| self.has_a_value(term, &facts) && have_an_order(term, other, &facts))
    }

    fn has_a_value(&self, term: &Expr, facts: &[Fact<'_>]) -> bool {
        let (low, high) = self.range(term);
        let bounds: Vec<(Comparison, Value)> =
            facts.iter().filter(|fact| fact.0 == term).filter_map(|fact| Some((fact.1, fact.2.constant()?))).collect();
        // If any value fits, then one does that is at or next to a bound.
        let near = bounds.iter().flat_map(|(_, bound)| [bound.saturating_sub(1), *bound, bound.saturating_add(1)]);
        near.chain([low, high]).any(|value| {
            (low..=high).contains(&value) && bounds.iter().all(|(comparison, bound)| comparison.holds(value, *bound))
        })
    }

    fn range(&self, term: &Expr) -> (Value, Value) {
        match term {
            Expr::Op(Op::Param(id), ..) => {
                let param = &self.game.params[*id];
                (param.min.unwrap_or(Value::MIN), param.max.unwrap_or(Value::MAX))
            }
            Expr::Op(Op::Length | Op::Abs | Op::Distance | Op::RollsLeft(_) | Op::Present(_), ..)
            | Expr::Get(Place::Slot(Slot::ROUND | Slot::TURNS)) => (0, Value::MAX),
            Expr::Query(query) if query.fold == Fold::Count => (0, Value::MAX),
            _ => (Value::MIN, Value::MAX),
        }
    }
}

/// Whether one of less, equal and greater fits all that is said of the two.
fn have_an_order(a: &Expr, b: &Expr, facts: &[Fact<'_>]) -> bool {
    let orders = if a == b { 0..=0 } else { -1..=1 };
    orders
        .into_iter()
        .any(|order| facts.iter().filter(|fact| fact.0 == a && fact.2 == b).all(|fact| fact.1.holds(order, 0)))
}
