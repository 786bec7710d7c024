//! Chooses among the formulas of the training, by playing each as it would be written. Of those that play alike, the
//! shortest is taken, and usual play is the shortest of all.

use super::Study;
use super::arena::{Arena, Match, Outcome, Player, Side};
use super::formula::Formula;
use super::model::Kind;
use super::trials::{self, Allowance, Lead};
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::Value;
use crate::vm::flat::Cause;

/// Of what the training took: for comparing the formulas, for trying the best without each of its parts, and with noise.
const SHARES: [f64; 3] = [0.25, 0.1, 0.04];
/// Those that are tried in turn where games stall.
const NOISES: [Value; 3] = [1, 3, 9];
/// What a shorter formula may lose, in deviations of the payoff. That is half a point of a win rate.
const TOLERANCE: f64 = 0.01;
/// By how many standard errors a formula must lead usual play.
const PROOF: f64 = 1.5;

/// A formula's games against the opponent, and then any against the champion.
struct Record(Vec<Vec<Outcome>>);

impl Record {
    fn lead_over(&self, other: &Self) -> Lead {
        let leads = Vec::from_iter(self.0.iter().zip(&other.0).map(|(own, other)| Lead::in_payoff(own, other)));
        let variance: f64 = leads.iter().map(|lead| lead.error * lead.error).sum();
        let count = leads.len() as f64;
        Lead { mean: leads.iter().map(|lead| lead.mean).sum::<f64>() / count, error: variance.sqrt() / count }
    }

    fn lead_against_the_opponent(&self, other: &Self) -> Lead {
        Lead::in_payoff(&self.0[0], &other.0[0])
    }
}

impl Study<'_> {
    pub fn select(&self, arena: &mut Arena, formulas: &[Formula], spent: Allowance) -> Result<Formula, Diagnostic> {
        let (model, usual) = (&self.model, Formula::usual(&self.model));
        let has_rival = self.setting.against.is_none() && arena.players() > 1;
        let champion = formulas.get(formulas.len() / 3).filter(|_| has_rival);
        let runs = 1 + usize::from(champion.is_some());
        let mut camps = Vec::new();
        if model.topics.iter().all(|topic| topic.is_by_camp) {
            camps.extend(self.sides(arena).into_iter().filter_map(|side| match side {
                Side::Camp(camp) => Some(Some(camp)),
                Side::Seat(_) => None,
            }));
        }
        if camps.is_empty() {
            camps.push(None);
        }

        let allowance = spent.part(SHARES[0], camps.len() * (formulas.len() + 1) * runs);
        let (mut chosen, mut is_any_better) = (usual.clone(), false);
        for (index, camp) in camps.iter().enumerate() {
            let of_usual = self.record(arena, &usual, *camp, champion, allowance)?;
            let mut records = Vec::new();
            for formula in formulas {
                records.push((formula, self.record(arena, formula, *camp, champion, allowance)?));
                let share = (index as f64 + records.len() as f64 / formulas.len() as f64) / camps.len() as f64;
                self.setting.advance(Self::TRAINING_SHARE + 0.15 * share);
            }
            let is_better = |record: &Record| record.lead_against_the_opponent(&of_usual).is_above(PROOF);
            let has_better = records.iter().any(|(_, record)| is_better(record));
            is_any_better |= has_better;
            records.retain(|(_, record)| is_better(record) || !has_better);
            let score = |record: &Record| record.lead_over(&of_usual).mean / self.survey.payoff_deviation;
            let best = records.iter().map(|(_, record)| score(record)).fold(f64::MIN, f64::max);
            let good = records.iter().filter(|(_, record)| score(record) >= best - TOLERANCE);
            let Some((shortest, _)) = good.min_by_key(|(formula, _)| formula.size()) else { continue };
            for (index, block) in
                model.blocks.iter().enumerate().filter(|(_, block)| camp.is_none() || block.camp == *camp)
            {
                // One camp alone cannot make a choice as usual.
                if has_better || model.topics[block.topic].kind != Kind::Decision {
                    chosen.terms[index].clone_from(&shortest.terms[index]);
                    if !shortest.terms[index].is_empty() {
                        chosen.noise[block.topic] = shortest.noise[block.topic];
                        chosen.units[block.topic] = shortest.units[block.topic];
                    }
                }
            }
        }
        if !is_any_better {
            return Ok(usual);
        }
        self.drop_idle_rules(arena, &mut chosen);
        let chosen = self.drop_idle_parts(arena, chosen, champion, spent)?;
        self.unstick(arena, chosen, spent)
    }

    /// Players who always answer alike may go round in a circle, as when they vote until they agree. Noise gets them out.
    fn unstick(&self, arena: &mut Arena, mut formula: Formula, spent: Allowance) -> Result<Formula, Diagnostic> {
        let (seed, allowance) = (self.seed_for(Self::SELECTION), spent.part(SHARES[2], 2));
        let (games, players) = (Vec::from_iter(0..allowance.games), arena.players() as u64);
        let mut stalling = |formula: &Formula| {
            let others = [Player::Best(formula), Player::Fixed(self.opponent)];
            let side = |game: u64| Side::Seat((game / 2 % players) as Value + 1);
            let match_of = |game| Match::new(side(game), Player::Best(formula), others[game as usize % 2]);
            let played = trials::play(self.setting, (arena, &self.model), (seed, &games), allowance.work, match_of)?;
            let faults = played.iter().filter_map(|outcome| outcome.fault.as_ref());
            Ok::<_, Diagnostic>(
                faults.filter(|fault| fault.0.cause == Cause::Steps).count() as f64 / played.len().max(1) as f64,
            )
        };
        let mut least = stalling(&formula)?;
        for noise in NOISES {
            if least == 0.0 {
                break;
            }
            let mut noisy = formula.clone();
            for (index, _) in self.model.topics.iter().enumerate().filter(|(_, topic)| topic.kind != Kind::Decision) {
                noisy.noise[index] = noisy.noise[index].max(noise * formula.units[index]);
            }
            let share = stalling(&noisy)?;
            if share < least / 2.0 {
                (formula, least) = (noisy, share);
            }
        }
        Ok(formula)
    }

    /// Those that no formula has followed in any trial.
    fn drop_idle_rules(&self, arena: &Arena, formula: &mut Formula) {
        for (index, block) in self.model.blocks.iter().enumerate() {
            let topic = &self.model.topics[block.topic];
            let is_followed = |head: usize| arena.workers.iter().any(|worker| worker.followed.contains(&(index, head)));
            formula.terms[index]
                .retain(|term| topic.kind != Kind::Decision || is_followed(topic.atoms[term.atom].head));
        }
    }

    /// Leaves to usual play each choice that it makes no better.
    fn drop_idle_parts(
        &self,
        arena: &mut Arena,
        mut formula: Formula,
        champion: Option<&Formula>,
        spent: Allowance,
    ) -> Result<Formula, Diagnostic> {
        let parts = formula.parts(&self.model);
        if parts.len() < 2 || self.setting.is_stopped() {
            return Ok(formula);
        }
        let allowance = spent.part(SHARES[1], (parts.len() + 1) * (1 + usize::from(champion.is_some())));
        let mut with_it: Option<(Option<Value>, Record)> = None;
        for blocks in parts {
            let block = &self.model.blocks[blocks[0]];
            let camp = if blocks.len() == 1 { block.camp } else { None };
            let with = match with_it.take() {
                Some((own, record)) if own == camp => record,
                _ => self.record(arena, &formula, camp, champion, allowance)?,
            };
            let rest = formula.without(&blocks);
            let without = self.record(arena, &rest, camp, champion, allowance)?;
            let (gain, choice) = (with.lead_over(&without), &self.game.choices[self.model.topics[block.topic].choice]);
            // Play that the designer wrote gives way only to some evidence, and play at random to any.
            let is_designed = choice.has_usual() || choice.called().is_none();
            let is_idle = if is_designed { !gain.is_above(0.5) } else { gain.is_below(0.5) };
            if is_idle && rest.size() > 0 {
                (formula, with_it) = (rest, Some((camp, without)));
            } else {
                with_it = Some((camp, with));
            }
        }
        Ok(formula)
    }

    /// Without a camp, it takes each side in turn.
    fn record(
        &self,
        arena: &mut Arena,
        formula: &Formula,
        camp: Option<Value>,
        champion: Option<&Formula>,
        allowance: Allowance,
    ) -> Result<Record, Diagnostic> {
        let sides = self.sides_of(arena, camp);
        let (seed, games, mut runs) = (self.seed_for(Self::SELECTION), Vec::from_iter(0..allowance.games), Vec::new());
        for others in [Player::Fixed(self.opponent)].into_iter().chain(champion.map(Player::Best)) {
            let match_of = |game| Match::new(sides[game as usize % sides.len()], Player::Best(formula), others);
            runs.push(trials::play(self.setting, (arena, &self.model), (seed, &games), allowance.work, match_of)?);
        }
        Ok(Record(runs))
    }
}
