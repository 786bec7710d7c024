//! How the squares of a board are joined. The checker turns that into operations, so lowering need not know it.

use super::Tiling;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    /// A track or a ring: each square lies between the numbers before and after its own.
    Course { is_ring: bool },
    /// A square's neighbours are one step away, in each of the tiling's directions.
    Grid(Tiling),
    /// The map lists each square's neighbours.
    Graph,
}

impl Topology {
    pub const TRACK: Self = Self::Course { is_ring: false };
    pub const RING: Self = Self::Course { is_ring: true };

    pub fn tiling(self) -> Option<Tiling> {
        if let Self::Grid(tiling) = self { Some(tiling) } else { None }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Course { is_ring: false } => "track",
            Self::Course { is_ring: true } => "ring",
            Self::Grid(Tiling::Squares) => "grid",
            Self::Grid(Tiling::Rhombus | Tiling::Hexagon) => "hex grid",
            Self::Graph => "graph",
        }
    }
}
