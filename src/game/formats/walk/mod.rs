//! One recursive walk over the input's fields, their lists and their items, with values from any `Feed`.

mod fields;
mod file;
mod items;
mod lists;
mod sightings;
mod wording;

use std::collections::HashMap;
use std::rc::Rc;

pub use file::{GameStart, read_games};

use super::feed::{Feed, Step};
use super::names::Names;
use super::outline::Outline;
use super::refusal::Refusal;
use crate::lang::diagnostics::Place;
use crate::lang::ir::{Gap, SiteId};
use crate::vm::runtime::{Executable, Machine};

pub(super) struct Walk<'a, F> {
    pub m: &'a mut Machine,
    pub executable: &'a Executable,
    pub feed: &'a mut F,
    /// The fields after the games are not known yet.
    is_only_reading: bool,
    /// The gap that is due before the next word.
    pub gap: Gap,
    /// The fields being read, outermost first. In a game, the first is the list of games.
    pub path: Vec<Step<'a>>,
    pub game: Option<u64>,
    /// For the fields with `called`, until something is read that may change a name.
    pub names: HashMap<SiteId, Rc<Names>>,
    /// If there is one, it takes down all that is read.
    pub outline: Option<&'a mut Outline>,
    /// Where each item of a script of choices stands.
    pub moves: Vec<(SiteId, Option<Place>)>,
}

type Read<T> = Result<T, Refusal>;

impl<'a, F: Feed> Walk<'a, F> {
    pub fn new(m: &'a mut Machine, executable: &'a Executable, feed: &'a mut F) -> Self {
        let (path, names) = Default::default();
        Self {
            m,
            executable,
            feed,
            gap: Gap::StartOfFile,
            path,
            game: None,
            names,
            outline: None,
            moves: Vec::new(),
            is_only_reading: false,
        }
    }
}
