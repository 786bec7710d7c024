//! The places at which a game notes what it reaches, when coverage is measured.

use std::collections::HashMap;

use super::{Comparison, ids};
use crate::lang::diagnostics::Span;
use crate::lang::syntax::ast::{Kind, Node, Step};

ids! {
    /// A condition, a step, a rule or an ending, as it is written.
    SpotId;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probe {
    pub spot: SpotId,
    /// A function is written out at each call, so a spot may have several probes.
    pub number: u32,
    /// What it asks of its two operands; `None` at a step.
    pub test: Option<Comparison>,
}

/// Where probes are wanted.
#[derive(Debug, Default)]
pub struct Probes {
    conditions: HashMap<(Span, bool), SpotId>,
    steps: HashMap<Span, SpotId>,
}

/// `a not in b` has the span of the `in` that it negates.
fn key(node: &Node) -> (Span, bool) {
    (node.span, matches!(node.kind, Kind::Not(_)))
}

impl Probes {
    pub fn of_condition(&self, node: &Node) -> Option<SpotId> {
        self.conditions.get(&key(node)).copied()
    }

    pub fn of_step(&self, step: &Step) -> Option<SpotId> {
        self.steps.get(&step.span).copied()
    }

    pub fn add_condition(&mut self, node: &Node, spot: SpotId) {
        self.conditions.insert(key(node), spot);
    }

    pub fn add_step(&mut self, step: &Step, spot: SpotId) {
        self.steps.insert(step.span, spot);
    }
}
