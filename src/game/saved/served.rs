//! What `serve` adds to a saved game. `play` keeps it as it is.

use serde::{Deserialize, Serialize};

use crate::game::View;
use crate::lang::ir::Value;
use crate::vm::runtime::Digest;

/// A sealed answer that was given before its turn had come.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Ahead {
    pub seat: Value,
    pub text: String,
    /// How many answers the game had then. It lapses with the sealed phase that was under way.
    pub after: usize,
    /// A digest of the question and its options.
    question: u32,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Served {
    /// The bundled game that the host has picked.
    pub game: Option<String>,
    pub port: u16,
    /// The secret part of each link.
    pub host: String,
    pub watch: String,
    pub seats: Vec<String>,
    /// By seat: the questions that it had in earlier games, or that were taken back.
    pub asked_before: Vec<u32>,
    /// In a game without choices: the turns that have been played, and a digest of the game after those.
    pub turns: u32,
    pub digest: Option<u32>,
}

fn digest_of(view: &mut View<'_>, labels: &[String]) -> u32 {
    let mut digest = Digest::default();
    digest.add(view.question().unwrap_or_default());
    labels.iter().for_each(|label| digest.add(label));
    digest.0
}

impl Ahead {
    pub fn new(view: &mut View<'_>, labels: &[String], index: usize, after: usize) -> Self {
        Self { seat: view.player(), text: labels[index].clone(), after, question: digest_of(view, labels) }
    }

    /// `None` unless this is the question that was answered.
    pub fn option_in(&self, view: &mut View<'_>) -> Option<usize> {
        let labels = view.labels().ok()?;
        if digest_of(view, &labels) != self.question {
            return None;
        }
        labels.iter().position(|label| *label == self.text)
    }
}
