//! A checked game: every name resolved, every type known, constants folded.
//!
//! Nothing here runs. The flat program is lowered from it, and `lint` and `explain` read it.

mod board;
pub mod cells;
mod choices;
mod components;
mod effects;
mod expressions;
mod fold;
mod formats;
mod game;
mod grid;
mod ids;
mod look;
mod measures;
mod numeral;
mod operators;
mod probes;
mod raises;
mod statements;
mod topology;
mod types;

pub use board::{Board, Die, Faces, Map};
pub use choices::{Callable, Choice, ChoiceKind, Feature, FeatureProbe, Offer, Policy, Strategy, Way, Worth};
pub use components::{Cards, PieceKind};
pub use effects::{Draws, Effects, Reads, Writes};
pub use expressions::{Expr, Fold, Op, Place, Query, Written};
pub use formats::{
    Bound, Bounds, Called, Check, Distinct, Field, Games, Input, ItemForm, Line, Output, Repeat, Script, Target, Until,
};
pub use game::{
    Deal, Ending, Event, Forecast, Formula, Game, Owner, Param, Phase, Rule, Scenario, Site, Timer, TimerPlace,
    Variable, in_words, is_declared_as,
};
pub use grid::{Grid, Outline, Stretch, Tiling, column_name, grid_name, grid_place};
pub use ids::*;
pub use look::{Fixed, Frame, Gap, Look, Mark, Sequel};
pub use measures::{Grouping, Measure, Watched};
pub use numeral::Numeral;
pub use probes::{Probe, Probes, SpotId};
pub use statements::{Segment, Stmt, Style, Template, visit_all};
pub use topology::Topology;
pub use types::{Enum, Member, MemberField, Type, Types};

pub use crate::lang::rulefile::model::{Layout, PastEnd};
pub use crate::lang::syntax::ast::{Arithmetic, Channel, Comparison};
