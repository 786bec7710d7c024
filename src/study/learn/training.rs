//! Learns from games against itself and against usual play, or against the agent that is named.

use super::Study;
use super::arena::{Arena, Match, Outcome, Player};
use super::formula::Formula;
use super::model::{Feature, Kind, Topic};
use super::trials::Allowance;
use super::weights::{Gradient, Weights};
use crate::lang::diagnostics::Diagnostic;
use crate::vm::flat::Cause;

/// The games are played in about this many batches, with an update after each.
const UPDATES: u64 = 1_500;
const LEAST_BATCH: u64 = 16;
const LARGEST_BATCH: u64 = 1_024;
/// The share of the training after which a formula is kept, and how many weights that may have.
const STAGES: [(f64, usize); 6] = [(0.3, 120), (0.55, 120), (0.75, 70), (0.87, 35), (0.95, 16), (1.0, 7)];
/// Weights that have come up are weighed against the others after this many updates.
const PRUNED_EVERY: u64 = 25;
/// The games of every eight that are against usual play, and those once it is nearly always beaten.
const AGAINST_USUAL: [u64; 2] = [4, 1];
/// The bonus for entropy at the start, which keeps options in play until it is known how to use them.
const CURIOSITY: f64 = 0.03;
/// In each update.
const WORK_OF_A_WEIGHT: u64 = 8;
const NEARLY_ALWAYS: f64 = 0.85;

/// A feature that no formula has used by the end of an early stage is retired, if it takes this share of a game's steps.
const COSTLY: f32 = 0.02;
const EARLY_STAGES: usize = 2;

pub struct Trained {
    /// One for each stage, and then that of any habits.
    pub formulas: Vec<Formula>,
    pub spent: Allowance,
}

/// How many weights there may be. Each stage begins with those of the last, and comes down to its own half-way.
fn room(done: f64) -> usize {
    let stage = STAGES.iter().position(|(end, _)| done <= *end).unwrap_or(STAGES.len() - 1);
    let ((start, before), (end, most)) =
        (if stage == 0 { (0.0, STAGES[0].1) } else { STAGES[stage - 1] }, STAGES[stage]);
    let left = (1.0 - 2.0 * (done - start) / (end - start)).max(0.0);
    most + (left * (before - most) as f64) as usize
}

impl Study<'_> {
    /// A strategy without chance would play one game again and again, or be easy to guess.
    fn noise(&self, topic: &Topic) -> f64 {
        match topic.kind {
            Kind::Decision => 0.0,
            _ if self.game.choices[topic.choice].is_sealed() => 1.0,
            _ if self.survey.has_chance => 0.0,
            _ => 0.3,
        }
    }

    pub fn train(&mut self, arena: &mut Arena) -> Result<Trained, Diagnostic> {
        let whole = self.setting.allowance();
        let habits = self.find_habits(arena, whole)?;
        let games = whole.games.saturating_sub(habits.spent.games).max(1);
        let left = Allowance { games, work: whole.work.saturating_sub(habits.spent.work).max(1) };
        let (mut weights, mut gradient) = (Weights::new(&self.model, &habits.found), Gradient::new(&self.model));
        let (mut formulas, mut spent) = (Vec::new(), Allowance { games: 0, work: 0 });
        let (mut updates, mut done, mut wins_against_usual) = (0, 0.0, 0.0);
        while formulas.len() < STAGES.len() {
            let mean_work = spent.work.checked_div(spent.games).unwrap_or(self.work_of_a_game());
            let expected = left.games.min(left.work / mean_work).max(1);
            let batch =
                (expected / UPDATES).clamp(LEAST_BATCH, LARGEST_BATCH).min(expected).min(left.games - spent.games);
            let against_usual = AGAINST_USUAL[usize::from(wins_against_usual > NEARLY_ALWAYS)];
            let games = Vec::from_iter(spent.games..spent.games + batch);
            let played = self.play_batch(arena, &weights, &games, against_usual, (CURIOSITY * (1.0 - done)) as f32)?;
            let (played, are_self_play): (Vec<Outcome>, Vec<bool>) = played.into_iter().unzip();
            arena.workers.iter_mut().for_each(|worker| gradient.take_from(&mut worker.gradient, &self.model));
            // Few updates must each go further.
            let haste = ((UPDATES * batch) as f64 / expected as f64).sqrt().clamp(1.0, 3.0);
            let drift = if formulas.is_empty() { 0.01 * haste } else { 0.0 };
            let pace = haste * (1.0 - 0.7 * done);
            weights.update(&self.model, &mut gradient, pace as f32, drift as f32, !formulas.is_empty());

            for (outcome, _) in played.iter().zip(are_self_play).filter(|(_, is_self_play)| !is_self_play) {
                wins_against_usual += 0.005 * (f64::from(outcome.has_won) - wins_against_usual);
            }
            updates += 1;
            spent.add(&played);
            spent.work += WORK_OF_A_WEIGHT * self.model.weights() as u64;
            done = spent.share_of(left).min(1.0);
            let before = habits.spent.share_of(whole);
            self.setting.advance(Self::TRAINING_SHARE * (before + (1.0 - before) * done));

            let mut retired = self.faulty_features(&played);
            while let Some(&(end, most)) = STAGES.get(formulas.len())
                && (done >= end || self.setting.is_stopped())
            {
                weights.prune(most);
                formulas.push(weights.rounded(&self.model, |topic| self.noise(topic)));
                if formulas.len() <= EARLY_STAGES
                    && !self.setting.is_stopped()
                    && spent.work > 5 * arena.work_of_making()
                {
                    retired.extend(self.idle_features(&formulas));
                }
            }
            if updates % PRUNED_EVERY == 0 {
                weights.prune(room(done));
            }
            if !retired.is_empty() {
                retired.into_iter().for_each(|feature| self.model.retire(feature));
                *arena = self.arena()?;
                spent.work += arena.work_of_making();
            }
        }
        formulas.iter_mut().for_each(|formula| formula.drop_retired(&self.model));
        if !habits.found.is_empty() {
            formulas.push(self.formula_of(&habits.found));
        }
        arena.workers.iter_mut().for_each(|worker| worker.followed.clear());
        let spent = Allowance { games: habits.spent.games + spent.games, work: habits.spent.work + spent.work };
        Ok(Trained { formulas, spent })
    }

    /// Each outcome comes with whether all seats were learning.
    fn play_batch(
        &self,
        arena: &mut Arena,
        weights: &Weights,
        games: &[u64],
        against_usual: u64,
        curiosity: f32,
    ) -> Result<Vec<(Outcome, bool)>, Diagnostic> {
        let (formula, sides, model) = (weights.formula(&self.model), self.sides(arena), &self.model);
        let (seed, is_a_reply, opponent) =
            (self.seed_for(Self::TRAINING), self.setting.against.is_some(), self.opponent);
        let deviation = self.survey.payoff_deviation;
        arena.each(games, |worker, ground, game| {
            let (side, pass) = (sides[game as usize % sides.len()], game / sides.len() as u64);
            // Odd steps spread the two kinds of game evenly.
            let is_self_play = !is_a_reply && pass * 5 % 8 >= against_usual;
            let others = if is_self_play { Player::Exploring(&formula) } else { Player::Fixed(opponent) };
            let outcome =
                worker.play(ground, model, &Match::new(side, Player::Exploring(&formula), others), seed, game)?;
            let payoffs = Vec::from_iter(worker.payoffs.iter().map(|payoff| (payoff / deviation) as f32));
            worker.gradient.add_game(model, weights, &worker.chooser.trace, &payoffs, is_self_play, curiosity);
            Ok((outcome, is_self_play))
        })
    }

    /// By their numbers among all.
    fn faulty_features(&self, played: &[Outcome]) -> Vec<usize> {
        let faults = played.iter().filter_map(|outcome| Some(&outcome.fault.as_ref()?.0));
        let places = faults.filter(|fault| fault.cause != Cause::Steps).filter_map(|fault| fault.location);
        places.filter_map(|place| place.site.index().checked_sub(self.game.sites.len())).collect()
    }

    /// Those that cost much, and that none of the formulas has.
    fn idle_features(&self, formulas: &[Formula]) -> Vec<usize> {
        let mut used: Vec<&Feature> = Vec::new();
        for (block, terms) in formulas.iter().flat_map(|formula| self.model.blocks.iter().zip(&formula.terms)) {
            let topic = &self.model.topics[block.topic];
            used.extend(terms.iter().flat_map(|term| topic.features_of(&topic.atoms[term.atom], term.context)));
        }
        let is_idle = |feature: &Feature| {
            let is_wanted = feature.is_advice || used.iter().any(|own| std::ptr::eq(*own, feature));
            feature.spread.cost > COSTLY && !feature.is_retired && !is_wanted
        };
        let features = self.model.topics.iter().flat_map(Topic::features).enumerate();
        features.filter(|(_, feature)| is_idle(feature)).map(|(number, _)| number).collect()
    }
}
