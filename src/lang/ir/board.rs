//! Boards and dice.

use super::{FormulaId, Grid, PastEnd, SiteId, Slot, TemplateId, Topology, Type, Value};

#[derive(Clone, Debug)]
pub struct Board {
    pub site: SiteId,
    pub topology: Topology,
    /// `None` where walks go round and round.
    pub past_end: Option<PastEnd>,
    pub first: Value,
    /// The number of squares or, on a graph, the map.
    pub extent: FormulaId,
    pub default_tile: Value,
    /// Tiles from the first square on.
    pub layout: Vec<Value>,
    /// Tiles, each with a list of its squares.
    pub placed: Vec<(Value, FormulaId)>,
    pub maps: Vec<Map>,
    /// On a track or a ring: the text of each square's name from the first on, or the empty text.
    pub names: Vec<Value>,
    /// A player's square may be `nowhere`.
    pub has_outside: bool,
    pub grid: Option<Grid>,
    /// The squares that each seat walks along, round and round the seats. No route has a square twice.
    pub routes: Vec<Vec<Value>>,
    /// What the square in this slot shows.
    pub show: Option<(Slot, TemplateId)>,
}

impl Board {
    /// Whether the first square follows the last.
    pub fn wraps(&self) -> bool {
        self.topology == Topology::RING
    }
}

/// Squares are counted from 0 here.
#[derive(Clone, Debug, Default)]
pub struct Map {
    /// The texts of each square's name and title.
    pub squares: Vec<(Value, Value)>,
    pub tiles: Vec<(usize, Value)>,
    /// For each kind of path, and last for all together: the neighbours of each square.
    pub neighbours: Vec<Vec<Vec<usize>>>,
    /// Likewise, a row of distances for each square. The number of squares means "no way".
    pub distances: Vec<Vec<Vec<u16>>>,
}

#[derive(Clone, Debug)]
pub struct Die {
    pub name: String,
    pub site: SiteId,
    pub face: Type,
    pub faces: Faces,
    pub count: FormulaId,
    pub deck: bool,
    pub repeat: bool,
    /// The rolls that the rule file gives it.
    pub script: Option<FormulaId>,
}

#[derive(Clone, Copy, Debug)]
pub enum Faces {
    Between(FormulaId, FormulaId),
    List(FormulaId),
}
