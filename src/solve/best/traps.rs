//! End components: sets of states in which play can stay for ever. They are found from the ways alone, so no rounding
//! can hide one.

use super::arena::{Arena, Mover, Side, State};
use crate::solve::components::Components;
use crate::solve::{Budget, Refusal};

/// The group of a state that is in no end component.
const OUTSIDE: u32 = u32::MAX;

/// States among which the other side can keep this one, unless it takes an exit.
pub struct Trap {
    pub side: Side,
    pub members: Vec<State>,
    pub exits: Vec<State>,
}

/// By state: the option that one side takes there. It is 0 at the other states.
pub type Policy = Vec<u32>;

impl Arena {
    /// Whether some way of choosing keeps play from leaving.
    pub fn may_stall(&self, budget: &Budget<'_>) -> Result<bool, Refusal> {
        let mut groups = vec![0; self.len()];
        self.prune(&mut groups, |state| self.targets(state), budget)?;
        Ok(groups.contains(&0))
    }

    /// Those of both sides, each against the policy that seems to hurt it most.
    pub fn likely_traps(&self, budget: &Budget<'_>) -> Result<Vec<Trap>, Refusal> {
        let mut traps = self.traps(0, &self.likely_policy(1), budget)?;
        traps.extend(self.traps(1, &self.likely_policy(0), budget)?);
        Ok(traps)
    }

    /// It goes by what the side may hope for. What it is sure of would never show the way into a trap for the other.
    pub fn likely_policy(&self, side: Side) -> Policy {
        let best_option = |state: usize| {
            if self.movers[state] != Mover::Side(side) {
                return 0;
            }
            let worth = |target: State| (self.bounds[target as usize][side], -self.bounds[target as usize][1 - side]);
            let targets = self.targets(state);
            (1..targets.len())
                .fold(0, |best, other| if worth(targets[other]) > worth(targets[best]) { other } else { best })
        };
        (0..self.len()).map(|state| best_option(state) as u32).collect()
    }

    /// The targets that are left once the side that is not `side` keeps to a policy.
    pub fn targets_against(&self, side: Side, policy: &Policy, state: usize) -> &[State] {
        if self.movers[state] == Mover::Side(1 - side) {
            std::slice::from_ref(&self.targets(state)[policy[state] as usize])
        } else {
            self.targets(state)
        }
    }

    /// The largest end components that are left to a side, when the other keeps to this policy.
    pub fn traps(&self, side: Side, policy: &Policy, budget: &Budget<'_>) -> Result<Vec<Trap>, Refusal> {
        let targets = |state: usize| self.targets_against(side, policy, state);
        let mut groups = vec![0; self.len()];
        self.prune(&mut groups, targets, budget)?;
        loop {
            let held = (0..self.len() as State).filter(|state| groups[*state as usize] != OUTSIDE);
            let components = Components::new(self.len(), held, |state| {
                let groups = &groups;
                let stays = move |target: &State| groups.get(*target as usize) == Some(&groups[state as usize]);
                targets(state as usize).iter().copied().filter(stays)
            });
            for (members, group) in components.iter().zip(0..) {
                members.iter().for_each(|member| groups[*member as usize] = group);
            }
            if self.prune(&mut groups, targets, budget)? {
                continue;
            }
            let trap = |members: &[State]| {
                let all = members.iter().flat_map(|member| targets(*member as usize)).copied();
                let exits = all.filter(|target| groups.get(*target as usize) != Some(&groups[members[0] as usize]));
                Trap { side, members: members.to_vec(), exits: exits.collect() }
            };
            return Ok(components.iter().map(trap).collect());
        }
    }

    /// Takes each state out of its group if play cannot be kept in the group from there. Returns whether it took any.
    fn prune<'t>(
        &self,
        groups: &mut [u32],
        targets: impl Fn(usize) -> &'t [State],
        budget: &Budget<'_>,
    ) -> Result<bool, Refusal> {
        let mut left: Vec<usize> = (0..self.len()).filter(|state| groups[*state] != OUTSIDE).collect();
        let at_first = left.len();
        loop {
            budget.go_on()?;
            for &state in &left {
                let mut stays =
                    targets(state).iter().map(|target| groups.get(*target as usize) == Some(&groups[state]));
                let can_stay = if self.movers[state] == Mover::Chance {
                    stays.all(|stays| stays)
                } else {
                    stays.any(|stays| stays)
                };
                if !can_stay {
                    groups[state] = OUTSIDE;
                }
            }
            let before = left.len();
            left.retain(|state| groups[*state] != OUTSIDE);
            if left.len() == before {
                return Ok(before < at_first);
            }
            // A long row of states goes in one pass only if it is met from the right end.
            left.reverse();
        }
    }
}
