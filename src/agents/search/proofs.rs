//! Outcomes that are certain with best play, backed up from the endings (MCTS-Solver; Winands, Björnsson and Saito, 2008).

use std::num::NonZeroU32;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::tree::Arm;
use crate::lang::ir::Value;

/// Equal outcomes have equal proofs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Proof(NonZeroU32);

/// Each outcome is the payoffs from seat 1.
#[derive(Default)]
pub struct Proofs(IndexSet<Box<[Value]>, FxBuildHasher>);

impl Proofs {
    pub fn of_ending(&mut self, payoffs: &[Value]) -> Proof {
        let index = self.0.get_index_of(payoffs).unwrap_or_else(|| self.0.insert_full(payoffs.into()).0);
        Proof(NonZeroU32::MIN.saturating_add(index as u32))
    }

    pub fn payoffs(&self, proof: Proof) -> &[Value] {
        &self.0[proof.0.get() as usize - 1]
    }

    pub fn pays(&self, proof: Proof, player: Value) -> Value {
        self.payoffs(proof)[player as usize - 1]
    }

    /// Of a question with these options. `bounds` are the least and the most that any ending can pay.
    ///
    /// Where options that are equally good for its player pay another seat differently, there is no telling which is taken.
    pub fn of_question(&self, arms: &[Arm], player: Value, bounds: Option<(Value, Value)>) -> Option<Proof> {
        let proofs = || arms.iter().filter_map(|arm| arm.proof);
        if let Some((least, most)) = bounds {
            let is_sole_win = |proof: &Proof| {
                (1..).zip(self.payoffs(*proof)).all(|(seat, paid)| *paid == if seat == player { most } else { least })
            };
            if let Some(win) = proofs().find(is_sole_win) {
                return Some(win);
            }
        }
        if arms.iter().any(|arm| arm.proof.is_none()) {
            return None;
        }
        let best = proofs().max_by_key(|proof| self.pays(*proof, player))?;
        proofs().all(|proof| proof == best || self.pays(proof, player) < self.pays(best, player)).then_some(best)
    }
}
