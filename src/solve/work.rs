//! The limit on work. It is counted, and not timed, so that it falls in the same place on every machine.
//!
//! A unit is about as much as one jump of the walker, with the instructions that lead to it.

use std::sync::atomic::{AtomicI64, Ordering};

use super::walker::Walker;
use super::{Budget, Excess, Refusal};
use crate::limits;

/// A walker pays once it owes this much, so that threads seldom meet at the meter.
const PAID_AT_ONCE: u64 = 1 << 16;
/// What it takes to stop at a state and to start from it, besides the bytes of its key.
const OF_A_PAUSE: u64 = 16;

/// The work that is left. Each state that is stored earns some back, so only costly states use it up.
#[derive(Default)]
pub struct Meter(AtomicI64);

fn signed(work: u64) -> i64 {
    work.min(i64::MAX as u64 / 2) as i64
}

impl Meter {
    pub fn fill(&self, budget: &Budget<'_>) {
        self.0.store(signed(budget.work), Ordering::Relaxed);
    }

    /// No walker may be at work.
    pub fn earn(&self, states: usize, budget: &Budget<'_>) {
        let left = self.0.load(Ordering::Relaxed) + signed(states as u64 * limits::SOLVE_WORK_OF_A_STATE);
        self.0.store(left.min(signed(budget.work)), Ordering::Relaxed);
    }
}

/// Of packing a state with a key of this length, or of unpacking it.
#[inline]
pub fn of_a_key(bytes: usize) -> u64 {
    (OF_A_PAUSE + bytes as u64) / 2
}

/// How many states the limit allows, if each takes this much work.
pub fn states_affordable(work_of_each: u64, budget: &Budget<'_>) -> u64 {
    budget.work.checked_div(work_of_each.saturating_sub(limits::SOLVE_WORK_OF_A_STATE)).unwrap_or(u64::MAX)
}

/// Refuses a draw or a choice whose outcomes alone are too much.
pub fn afford(outcomes: u64, key: &[u8], budget: &Budget<'_>) -> Result<(), Refusal> {
    if outcomes > limits::SOLVE_OUTCOMES {
        return Err(Refusal::TooLarge(Excess::Draw(outcomes), None));
    } else if outcomes * of_a_key(key.len()) > budget.work {
        return Err(Refusal::TooLarge(Excess::Work, None));
    }
    Ok(())
}

impl Walker<'_> {
    /// Stops for Ctrl-C and at the limit on work.
    #[inline]
    pub fn go_on(&mut self, budget: &Budget<'_>) -> Result<(), Refusal> {
        if self.work - self.paid < PAID_AT_ONCE { Ok(()) } else { self.pay(budget) }
    }

    pub fn pay(&mut self, budget: &Budget<'_>) -> Result<(), Refusal> {
        budget.go_on()?;
        let owed = signed(self.work - self.paid);
        self.paid = self.work;
        if self.model.meter.0.fetch_sub(owed, Ordering::Relaxed) < owed {
            return Err(Refusal::TooLarge(Excess::Work, None));
        }
        Ok(())
    }
}
