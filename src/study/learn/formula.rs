//! A way to play: what each atom is worth.

use super::model::{Kind, Model};
use crate::lang::ir::Value;

/// A weight times an atom times a part of the context, all as the rules work them out.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub atom: usize,
    /// 0 for the constant, and from 1 a feature of the question.
    pub context: usize,
    pub weight: f64,
    /// How much it matters. Its sign says which way it pulls in an average context.
    pub pull: f32,
}

#[derive(Clone, Debug)]
pub struct Formula {
    /// By block, in the order of their atoms.
    pub terms: Vec<Vec<Term>>,
    /// By topic: a number up to this, above or below 0, is drawn and added to each worth.
    pub noise: Vec<Value>,
    /// By topic: what a worth of 1 in the training has become.
    pub units: Vec<Value>,
}

impl Formula {
    /// It has no terms, and so plays as usual.
    pub fn usual(model: &Model) -> Self {
        Self {
            terms: vec![Vec::new(); model.blocks.len()],
            noise: vec![0; model.topics.len()],
            units: vec![1; model.topics.len()],
        }
    }

    pub fn size(&self) -> usize {
        self.terms.iter().map(Vec::len).sum()
    }

    #[inline]
    pub fn covers(&self, model: &Model, topic: usize) -> bool {
        self.terms[model.topics[topic].blocks.clone()].iter().any(|terms| !terms.is_empty())
    }

    /// The sets of blocks that can each be left to usual play: all of a choice, or one camp's part in a decision.
    pub fn parts(&self, model: &Model) -> Vec<Vec<usize>> {
        let mut parts = Vec::new();
        for topic in &model.topics {
            let used = topic.blocks.clone().filter(|block| !self.terms[*block].is_empty());
            match topic.kind {
                Kind::Decision => parts.extend(used.map(|block| vec![block])),
                _ => parts.push(used.collect()),
            }
        }
        parts.retain(|blocks| !blocks.is_empty());
        parts
    }

    pub fn without(&self, blocks: &[usize]) -> Self {
        let mut rest = self.clone();
        blocks.iter().for_each(|block| rest.terms[*block].clear());
        rest
    }

    pub fn drop_retired(&mut self, model: &Model) {
        for (terms, block) in self.terms.iter_mut().zip(&model.blocks) {
            let topic = &model.topics[block.topic];
            terms.retain(|term| !topic.is_retired(&topic.atoms[term.atom], term.context));
        }
    }
}
