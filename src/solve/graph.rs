//! The stored states, and the ways from each to the next.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::bytes::Keys;
use super::layouts::kind_of;
use super::numbers::{Fraction, ROUNDING};
use super::walker::Kind;
use crate::lang::ir::Value;

pub type Node = u32;

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub to: Node,
    pub label: u32,
}

/// Few edges differ in these, so each is kept once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    /// The bits of an `f64`. It is 1 for an option, until a strategy is chosen.
    pub chance: u64,
    /// Only if fractions are wanted.
    pub exact: Option<Box<Fraction>>,
    /// How many of each begin on the way.
    pub turns: u32,
    pub rounds: u32,
}

pub type Labels = IndexSet<Label, FxBuildHasher>;

#[derive(Default)]
pub struct Graph {
    pub keys: Keys,
    /// By node, for those that have been expanded: where its edges end, and the seat that chooses among them, or 0.
    pub ends: Vec<u32>,
    pub choosers: Vec<u32>,
    /// Those of a choice are in the order of its options.
    pub edges: Vec<Edge>,
    pub labels: Labels,
    /// By label.
    pub chances: Vec<f64>,
    /// The most draws in a row that one edge stands for.
    pub depth: u32,
}

impl Graph {
    #[inline]
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn kind(&self, node: Node) -> Kind {
        kind_of(self.keys.get(node))
    }

    /// Empty for the end of a game, and for a node that has not been expanded.
    #[inline]
    pub fn range(&self, node: Node) -> std::ops::Range<usize> {
        let Some(end) = self.ends.get(node as usize) else { return 0..0 };
        (if node == 0 { 0 } else { self.ends[node as usize - 1] as usize })..*end as usize
    }

    #[inline]
    pub fn edges(&self, node: Node) -> &[Edge] {
        &self.edges[self.range(node)]
    }

    /// Without the options that the strategy passes over.
    #[inline]
    pub fn ways(&self, node: Node) -> impl Iterator<Item = &Edge> + Clone {
        self.edges(node).iter().filter(|edge| self.chance(edge) > 0.0)
    }

    #[inline]
    pub fn chance(&self, edge: &Edge) -> f64 {
        self.chances[edge.label as usize]
    }

    #[inline]
    pub fn label(&self, edge: &Edge) -> &Label {
        &self.labels[edge.label as usize]
    }

    pub fn add_label(&mut self, label: Label) -> u32 {
        let chance = f64::from_bits(label.chance);
        let (index, is_new) = self.labels.insert_full(label);
        self.chances.extend(is_new.then_some(chance));
        index as u32
    }

    /// The most by which a chance is off, as a part of it. A draw rounds two numbers, a quotient, a product and a sum.
    pub fn slack(&self) -> f64 {
        f64::from(6 * self.depth.max(1)) * ROUNDING
    }

    pub fn ending_nodes(&self) -> impl Iterator<Item = Node> {
        (0..self.len() as Node).filter(|node| self.edges(*node).is_empty() && self.kind(*node) == Kind::End)
    }

    /// Of a component, by all of its options.
    pub fn has_cycle(&self, members: &[Node]) -> bool {
        members.len() > 1 || self.edges(members[0]).iter().any(|edge| edge.to == members[0])
    }

    pub fn seats_that_choose(&self) -> BTreeSet<Value> {
        let mut seats = BTreeSet::new();
        for seat in self.choosers.iter().filter(|seat| **seat != 0) {
            seats.insert(Value::from(*seat));
        }
        seats
    }

    pub fn states(&self) -> usize {
        self.len() - self.ending_nodes().count()
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        let of_nodes = (self.ends.capacity() + self.choosers.capacity()) * size_of::<u32>();
        let of_labels = self.labels.capacity() * (size_of::<Label>() + 32);
        self.keys.size() + of_nodes + self.edges.capacity() * size_of::<Edge>() + of_labels
    }
}
