//! Where only the first rule that applies is followed, finds the rules that applied and never had their turn.

use std::mem::discriminant;

use crate::lang::diagnostics::{Problem, plural};
use crate::lang::ir::{Comparison, Expr, Fold, Game, Op, Owner, Probe, Rule, RuleId, Stmt};
use crate::lang::rulefile::RuleSet;
use crate::vm::runtime::Sightings;

/// By the spot of its probe: a rule, and one that comes before it.
pub struct Rivals(Vec<(RuleId, RuleId)>);

/// The file's own rules that another could outrank, and that have not fired. `fired` is by rule.
pub fn idle_rules(set: &RuleSet, game: &Game, fired: &[u64]) -> Vec<RuleId> {
    let behind_others = game.events.iter().filter(|event| event.choose).flat_map(|event| event.rules.iter().skip(1));
    let is_idle = |id: &RuleId| fired[id.index()] == 0 && set.is_own(game.sites[game.rules[*id].site].span);
    behind_others.copied().filter(is_idle).collect()
}

/// `None` if asking would change the game.
fn applies(game: &Game, rule: &Rule) -> Option<Expr> {
    let event = &game.events[rule.event];
    let subject = if let Owner::Tile(_) = rule.owner { event.square } else { event.player };
    let has_a_pick = rule.pick.as_ref().map_or(Expr::TRUE, |(_, list)| {
        Expr::op(Op::Compare(Comparison::Greater), [Expr::op(Op::Length, [list.clone()]), Expr::Const(0)])
    });
    let for_any = rule.each.iter().rfold(rule.when.clone().and(has_a_pick), |test, (slot, list)| {
        Expr::query(Fold::Any, *slot, list.clone(), test, Expr::TRUE)
    });
    let test = subject.map_or(Expr::TRUE, |subject| rule.owner.has(Expr::slot(subject))).and(for_any);
    (!test.has_side_effects()).then_some(test)
}

impl Rivals {
    /// Has each earlier rule note, as it fires, which of these rules apply too.
    pub fn put_into(game: &mut Game, idle: &[RuleId]) -> Self {
        let mut rivals = Vec::new();
        for &id in idle {
            let Rule { event, owner, .. } = game.rules[id];
            let Some(test) = applies(game, &game.rules[id]) else { continue };
            for &earlier in game.events[event].rules.iter().take_while(|earlier| **earlier != id) {
                let rival = &mut game.rules[earlier];
                if rival.owner == owner || discriminant(&rival.owner) != discriminant(&owner) {
                    let probe = Probe { spot: rivals.len().into(), number: 0, test: None };
                    let note = Stmt::Discard(Expr::op(Op::Probe(probe), [Expr::FALSE, Expr::FALSE]));
                    rival.body.insert(0, Stmt::If(test.clone(), vec![note], Vec::new()));
                    rivals.push((id, earlier));
                }
            }
        }
        Self(rivals)
    }

    /// Of each rule that was outranked at least so often. `play` says where, as in "in 100 games".
    pub fn warnings(&self, game: &Game, seen: &Sightings, least: u32, play: &str) -> Vec<Problem> {
        let counted = Vec::from_iter(self.0.iter().zip(&seen.spots).map(|(pair, (_, times))| (*pair, *times)));
        let warn = |of_rule: &[((RuleId, RuleId), u32)]| {
            let times = of_rule.iter().map(|(_, times)| times).sum::<u32>();
            let ((rule, first), _) = of_rule.iter().find(|(_, own)| *own > 0 && times >= least)?;
            let [own, first] = [rule, first].map(|id| &game.sites[game.rules[*id].site]);
            let message = format!("`{}` applied {} {play}, but was always outranked", own.name, plural(times, "time"));
            let event = &game.events[game.rules[*rule].event].name;
            let help = format!(
                "on `{event}` only the first rule that applies is followed; to go first, add `before = \"{}\"`",
                first.name
            );
            Some(Problem::warning(own.span, message).related(first.span, "this came first").help(help))
        };
        counted.chunk_by(|a, b| a.0.0 == b.0.0).filter_map(warn).collect()
    }
}
