//! A whole game as snapshots, of which only the differences are kept.

use super::{Field, Fields, Jumps, Layout, Mark, Snapshot, Standing, Token};
use crate::lang::ir::Value;

/// What has just come to an end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Beat {
    SetUp,
    /// One that is no turn.
    Step,
    /// The part of a step before a player is asked.
    Choice,
    Turn,
    /// Of a game without turns.
    Round,
    Game,
}

/// One game.
#[derive(Clone, Debug)]
pub struct Reel {
    /// Its number in the input.
    pub game: Value,
    pub layout: Option<Layout>,
    pub frames: Vec<Frame>,
    pub jumps: Jumps,
    /// That of the last frame.
    pub latest: Snapshot,
}

#[derive(Clone, Debug)]
pub struct Frame {
    pub beat: Beat,
    pub round: Value,
    pub player: Option<Value>,
    /// How many entries the trace had.
    pub told: usize,
    pub difference: Difference,
}

/// What is new in a snapshot. Marks and players come with their indexes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Difference {
    pub marks: Vec<(usize, Mark)>,
    pub tokens: Option<Vec<Token>>,
    pub players: Vec<(usize, Standing)>,
    pub game: Option<Fields>,
}

fn changed<T: Clone + PartialEq>(old: &[T], new: &[T]) -> Vec<(usize, T)> {
    let changed = new.iter().enumerate().filter(|(index, item)| old.get(*index) != Some(item));
    changed.map(|(index, item)| (index, item.clone())).collect()
}

fn apply<T: Clone + Default>(changes: &[(usize, T)], items: &mut Vec<T>) {
    for (index, item) in changes {
        items.resize(items.len().max(index + 1), T::default());
        items[*index].clone_from(item);
    }
}

impl Difference {
    pub fn between(old: &Snapshot, new: &Snapshot) -> Self {
        Self {
            marks: changed(&old.marks, &new.marks),
            tokens: (old.tokens != new.tokens).then(|| new.tokens.clone()),
            players: changed(&old.players, &new.players),
            game: (old.game != new.game).then(|| new.game.clone()),
        }
    }

    pub fn apply_to(&self, snapshot: &mut Snapshot) {
        apply(&self.marks, &mut snapshot.marks);
        apply(&self.players, &mut snapshot.players);
        if let Some(tokens) = &self.tokens {
            snapshot.tokens.clone_from(tokens);
        }
        if let Some(game) = &self.game {
            snapshot.game.clone_from(game);
        }
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        const EACH: usize = 64;
        let of_field = |field: &Field| {
            let cards = field.cards.iter().map(|(card, _)| EACH + card.len());
            EACH + field.name.len() + field.text.len() + cards.sum::<usize>()
        };
        let of_fields = |fields: &Fields| fields.iter().map(of_field).sum::<usize>();
        let marks = self.marks.iter().map(|(_, mark)| EACH + mark.text.len() + of_fields(&mark.fields));
        let players = self.players.iter().map(|(_, player)| EACH + player.name.len() + of_fields(&player.fields));
        let tokens = self.tokens.iter().map(|tokens| EACH * tokens.len());
        marks.chain(players).chain(tokens).chain(self.game.iter().map(of_fields)).sum()
    }
}

impl Reel {
    /// Calls `see` on each frame, with the game as it stands there.
    pub fn each_frame(&self, mut see: impl FnMut(&Frame, &Snapshot)) {
        let mut snapshot = Snapshot { players_left_out: self.latest.players_left_out, ..Snapshot::default() };
        for frame in &self.frames {
            frame.difference.apply_to(&mut snapshot);
            see(frame, &snapshot);
        }
    }
}
