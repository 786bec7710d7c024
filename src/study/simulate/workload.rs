//! All threads play some games of one variant.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::PoisonError;
use std::sync::atomic::{AtomicU64, Ordering};

use super::pairing::{Figures, Pairs, Records};
use super::{Outcome, Plan, Tally, Variant};
use crate::agents::Agents;
use crate::game::{Event, Session};
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::EndingId;
use crate::vm::runtime::{Audience, Chance, Fallible, Machine, OptionCounter};

/// The most games that a thread takes at a time.
const BATCH: u64 = 2048;

/// What is kept of single games, by the first game of each batch.
pub type Kept = BTreeMap<u64, Batch>;

#[derive(Default)]
pub struct Batch {
    records: Records,
    pub outcomes: Vec<Outcome>,
}

#[derive(Clone, Copy)]
pub enum Pairing<'a> {
    None,
    Base(&'a Figures),
    /// The records are of the same games.
    With {
        own: &'a Figures,
        base: &'a Figures,
        records: &'a Kept,
    },
}

pub struct Workload<'a> {
    variant: &'a Variant,
    plan: &'a Plan<'a>,
    pairing: Pairing<'a>,
    /// Counted from 0.
    games: Range<u64>,
    batch: u64,
    batches_taken: AtomicU64,
}

impl<'a> Workload<'a> {
    pub fn new(variant: &'a Variant, plan: &'a Plan<'a>, pairing: Pairing<'a>, games: Range<u64>) -> Self {
        let batch = ((games.end - games.start) / (64 * rayon::current_num_threads() as u64)).clamp(1, BATCH);
        Self { variant, plan, pairing, games, batch, batches_taken: AtomicU64::new(0) }
    }

    pub fn play(&self, tally: &mut Tally) -> Result<Kept, Diagnostic> {
        // A program may remember earlier games, so it must meet them in order, whatever the threads.
        let may_play = |thread: usize| thread == 0 || !self.variant.lineup.has_program();
        let first_batch = |thread: usize| if may_play(thread) { self.take_batch() } else { None };
        let played = rayon::broadcast(|thread| first_batch(thread.index()).map(|batch| self.work(batch)));
        let mut kept = Kept::new();
        for of_thread in played.into_iter().flatten() {
            let (more, batches) = of_thread?;
            tally.merge(more);
            kept.extend(batches);
        }
        Ok(kept)
    }

    fn take_batch(&self) -> Option<Range<u64>> {
        let taken = self.batches_taken.fetch_add(1, Ordering::Relaxed);
        let done = taken.saturating_mul(self.batch).saturating_add(self.games.start);
        let end = self.games.end.min(done.saturating_add(self.batch));
        (done < end && !self.plan.is_stopped()).then_some(done..end)
    }

    fn work(&self, first_batch: Range<u64>) -> Result<(Tally, Kept), Diagnostic> {
        let Self { variant, plan, .. } = *self;
        let (lineup, players) = (&variant.lineup, variant.players());
        let idle = || variant.outsiders.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut runner, mut tally, mut told) = (variant.series.runner(&[]), Tally::new(variant), 0);
        // With the machine as their last game left it.
        let mut outsiders = variant.shared.as_ref().map(|shared| {
            let mut last = variant.seated.clone();
            last.observer.options = OptionCounter::new(&variant.executable.program.option_layout);
            (idle().pop().unwrap_or_else(|| Agents::new(lineup, shared.clone(), &[])), last)
        });
        let (mut kept, mut pairs) = (Kept::new(), Pairs::default());
        if let Pairing::With { base, .. } = self.pairing {
            pairs = Pairs::new(base.keys.len());
        }
        let looks_at_each = plan.pairs || plan.log.is_some();
        for games in std::iter::once(first_batch).chain(std::iter::from_fn(|| self.take_batch())) {
            let (start, mut batch) = (games.start, Batch::default());
            let of_base = match self.pairing {
                Pairing::With { records, .. } => records.get(&start).map(|batch| &batch.records),
                _ => None,
            };
            for game in games.map(|done| done + 1).take_while(|_| !plan.is_stopped()) {
                if lineup.rotates {
                    runner.seat(|seat| variant.policies[lineup.place(seat, game, players)]);
                }
                let (ending, m) = match &mut outsiders {
                    None => (runner.play(Chance::new(plan.seed, game)), runner.machine()),
                    Some((agents, last)) => {
                        let ending = match self.play_with(agents, last, game) {
                            Err(_) if plan.is_stopped() => break,
                            played => played?,
                        };
                        (plan.progress)(tally.games - std::mem::replace(&mut told, tally.games), 0);
                        (ending, &*last)
                    }
                };
                tally.count(game, &ending, m, &variant.executable);
                if looks_at_each {
                    let of_base = of_base.map(|records| (records, (game - 1 - start) as usize));
                    self.look_at((game, &ending), m, &tally, &mut batch, of_base, &mut pairs);
                }
                // Told at once, because a batch of games that each run to the step limit is slow.
                if ending.is_err() {
                    (plan.progress)(tally.games - std::mem::replace(&mut told, tally.games), 1);
                }
            }
            (plan.progress)(tally.games - std::mem::replace(&mut told, tally.games), 0);
            kept.extend(looks_at_each.then_some((start, batch)));
        }
        let (agents, last) = outsiders.unzip();
        idle().extend(agents);
        tally.pairs = pairs;
        Ok((tally.with_counts_of(last.unwrap_or_else(|| runner.into_machine())), kept))
    }

    /// Once the game is over, its machine takes the place of `last`, whose counts it has added to.
    #[inline(never)]
    fn play_with(&self, agents: &mut Agents, last: &mut Machine, game: u64) -> Result<Fallible<EndingId>, Diagnostic> {
        let (variant, mut m) = (self.variant, self.variant.seated.clone());
        m.observer = last.observer.for_audience(Audience::Nobody);
        // A game that is broken off must leave the counts as they were.
        m.observer.options.clone_from(&last.observer.options);
        m.seed(Chance::new(self.plan.seed, game));
        for (seat, agent) in (0..).zip(&mut m.agents).skip(1) {
            agent.policy = variant.policies[variant.lineup.place(seat, game, variant.players())].code();
        }
        let mut session = Session::new(&variant.executable, m);
        agents.begin(&mut session, game);
        loop {
            match session.advance() {
                Event::End(ending) => {
                    *last = session.machine;
                    last.gather_options(ending.is_ok());
                    return Ok(ending);
                }
                event => agents.respond(&mut session, &event, self.plan.stop)?,
            }
        }
    }

    /// `of_base` has the same game of the first variant, at this index.
    #[inline(never)]
    fn look_at(
        &self,
        played: (u64, &Fallible<EndingId>),
        m: &Machine,
        tally: &Tally,
        batch: &mut Batch,
        of_base: Option<(&Records, usize)>,
        pairs: &mut Pairs,
    ) {
        if self.plan.log.is_some() {
            batch.outcomes.push(self.variant.outcome(played.0, played.1, m));
        }
        match (self.pairing, of_base) {
            (Pairing::Base(figures), _) => {
                figures.observe(played, m, tally, |figure, yielded| batch.records.add(figure, yielded));
                batch.records.end_game();
            }
            (Pairing::With { own, .. }, Some((records, index))) => {
                pairs.begin_game(records.of_game(index));
                own.observe(played, m, tally, |figure, yielded| {
                    if let Some(figure) = own.in_base[figure] {
                        pairs.add(figure, yielded);
                    }
                });
                pairs.end_game(records.of_game(index));
            }
            _ => {}
        }
    }
}
