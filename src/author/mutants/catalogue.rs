//! The mutants of the code that can run, and what a game must reach for each to matter.

use std::collections::{HashMap, HashSet};

use super::Mutant;
use super::survey::{Scope, SpotKind, Survey};
use crate::game::loaded::Played;
use crate::lang::diagnostics::Span;
use crate::lang::ir::{Expr, Slot, SpotId};
use crate::vm::flat::{Op, Routine};
use crate::vm::runtime::{Executable, Findings};

/// The spot that every game reaches.
pub(super) const START: SpotId = SpotId(0);
/// That of the first round.
pub(super) const ROUNDS: SpotId = SpotId(1);

/// Any one of these.
#[derive(Clone, Debug, Default)]
pub struct Reach(Vec<(SpotId, Findings)>);

impl Reach {
    /// `findings` are by spot.
    pub fn is_met(&self, findings: &[Findings]) -> bool {
        self.0.iter().any(|(spot, wanted)| findings[*spot].meets(*wanted))
    }
}

/// A rule, an ending or a branch.
pub struct Part {
    pub span: Span,
    pub name: String,
    pub reach: Reach,
    /// What it lies in.
    pub around: Reach,
}

pub struct Catalogue {
    /// The most telling first.
    pub mutants: Vec<Mutant>,
    pub parts: Vec<Part>,
    pub spots: usize,
    /// The rules and endings, by the spans of their names.
    entries: HashMap<Span, SpotId>,
}

impl Catalogue {
    /// `probed` are the games that were made of the survey's rule set.
    pub fn new(survey: Survey<'_>, probed: &[&Executable]) -> Self {
        let resolver = Resolver { survey: &survey, live: live_spots(&survey, probed) };
        let mut mutants = Vec::new();
        for draft in &survey.drafts {
            let trigger = resolver.reach(&draft.trigger, Role::Trigger);
            let within: Vec<_> = draft.within.iter().map(|part| resolver.reach(&[*part], Role::Place)).collect();
            if within.iter().chain([&trigger]).all(|reach| !reach.0.is_empty()) {
                let (change, edit) = (draft.change.clone(), draft.edit.clone());
                mutants.push(Mutant { kind: draft.kind, span: draft.span, change, edit, trigger, within });
            }
        }
        mutants.sort_by_key(|mutant| (mutant.kind, mutant.span));
        let mut parts = Vec::new();
        for part in &survey.parts {
            let [reach, around] = [part.scope, part.around].map(|scope| resolver.reach(&[scope], Role::Place));
            if !reach.0.is_empty() {
                parts.push(Part { span: part.span, name: part.name.clone(), reach, around });
            }
        }
        parts.sort_by_key(|part| part.span);
        Self { mutants, parts, spots: survey.spots.len(), entries: survey.entries }
    }

    /// By spot: what came of it in a probed game.
    pub fn findings(&self, played: &Played) -> Vec<Findings> {
        let (game, observer) = (&played.machine.game, &played.machine.observer);
        let mut findings: Vec<_> = observer.sightings.iter().flat_map(|seen| &seen.spots).map(|spot| spot.0).collect();
        findings.resize(self.spots, Findings::default());
        findings[START] = Findings::ANY;
        // Of several games, the machine tells only of the last.
        if played.machine.state.get(Slot::ROUND) > 0 || played.machine.state.get(Slot::GAME_NUMBER) > 1 {
            findings[ROUNDS] = Findings::ANY;
        }
        let fired = game.rules.iter().zip(observer.fired()).filter(|(_, times)| **times > 0).map(|(rule, _)| rule.site);
        for site in fired.chain(played.endings.iter().map(|ending| game.endings[*ending].site)) {
            if let Some(spot) = self.entries.get(&game.sites[site].span) {
                findings[*spot] = Findings::ANY;
            }
        }
        findings
    }
}

/// By spot: whether it is in any of the programs. What a parameter switches off is not.
fn live_spots(survey: &Survey<'_>, probed: &[&Executable]) -> Vec<bool> {
    let mut live = vec![false; survey.spots.len()];
    (live[START], live[ROUNDS]) = (true, true);
    for executable in probed {
        let blocks = executable.program.functions.iter().flat_map(|function| &function.blocks);
        for instruction in blocks.flat_map(|block| &block.instructions) {
            if let Op::Routine(routine) = &instruction.op
                && let Routine::Probe(probe) = &**routine
            {
                live[probe.spot] = true;
            }
        }
        let game = executable.game();
        let is_offered = |rule: &crate::lang::ir::Rule| rule.offer.is_some() && !game.scripts().is_empty();
        let rules = game.rules.iter().filter(|rule| rule.when != Expr::FALSE || is_offered(rule)).map(|rule| rule.site);
        let endings = game.endings.iter().filter(|ending| ending.when != Expr::FALSE).map(|ending| ending.site);
        for spot in rules.chain(endings).filter_map(|site| survey.entries.get(&game.sites[site].span)) {
            live[*spot] = true;
        }
    }
    live
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Trigger,
    Place,
}

struct Resolver<'a> {
    survey: &'a Survey<'a>,
    live: Vec<bool>,
}

impl Resolver<'_> {
    /// Follows each name to its uses.
    fn reach(&self, scopes: &[Scope], role: Role) -> Reach {
        let (mut reach, mut followed) = (Vec::new(), HashSet::new());
        let mut pending: Vec<_> = scopes.iter().map(|scope| (*scope, false)).collect();
        while let Some((scope, is_a_use)) = pending.pop() {
            match scope {
                Scope::At(spot, findings) if self.live[spot] => reach.push((spot, findings)),
                // The name may be the very switch that has made a condition constant, or has turned a rule off.
                Scope::At(spot, _) => match self.survey.spots[spot] {
                    SpotKind::Condition { around } if is_a_use => pending.push((around, true)),
                    SpotKind::Entry if is_a_use && role == Role::Place => reach.push((START, Findings::ANY)),
                    _ => {}
                },
                Scope::Uses(name) if followed.insert(name) => {
                    let uses = self.survey.uses[name].iter();
                    pending.extend(uses.map(|at| (if role == Role::Trigger { at.scope } else { at.part }, true)));
                }
                Scope::Uses(_) => {}
            }
        }
        reach.sort_unstable();
        reach.dedup();
        Reach(reach)
    }
}
