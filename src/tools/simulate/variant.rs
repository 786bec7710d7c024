//! One game that is ready to be simulated.

use crate::diagnostics::Diagnostic;
use crate::ir::{Column, EnumId, Member, Table, Value};
use crate::play::{Replayer, set_up};
use crate::runtime::{Fault, Machine};
use crate::tools::engine::Engine;

/// How many random games must agree before something is taken to hold for all.
const TRIALS: u64 = 8;

pub struct Variant {
    pub engine: Engine,
    /// As [`Engine::seat`] gives it.
    pub seated: Box<Machine>,
    /// By square. Empty if tiles differ from game to game, or change in play.
    tiles: Vec<Value>,
}

#[derive(Clone, Copy, Debug)]
pub struct Square<'a> {
    pub number: Value,
    /// Its name and its title, on a map.
    pub names: Option<(&'a str, &'a str)>,
    pub tile: Option<&'a Member>,
    pub landings: u64,
}

impl Variant {
    /// Refuses a game whose set-up fails before any chance is drawn, because every game would fail alike.
    pub fn new(engine: Engine, seated: Box<Machine>) -> Result<Self, Diagnostic> {
        let mut layouts = Vec::new();
        for trial in 1..=TRIALS {
            let mut m = seated.clone();
            m.chance.reseed(0, trial);
            let untouched = m.chance.clone();
            let is_set_up = set_up(&mut m, &engine.table).is_ok();
            let is_certain = m.chance == untouched;
            if is_certain && m.fault.as_ref().is_some_and(|fault| *fault != Fault::Steps) {
                return Err(m.diagnostic().note("the set-up fails in every game, so none was played"));
            } else if is_set_up {
                let tile = |square| m.cell(Table::Squares, square, Column::TILE);
                layouts.push((0..=m.last_square).map(tile).collect::<Vec<_>>());
                layouts.dedup();
            }
            if is_certain || layouts.len() > 1 {
                break;
            }
        }
        let are_fixed = layouts.len() == 1 && !engine.game().changes_in_play(Table::Squares, Some(Column::TILE));
        Ok(Self { engine, seated, tiles: layouts.pop().filter(|_| are_fixed).unwrap_or_default() })
    }

    /// If the first games all run into the step limit, the others surely would too, and take hours about it.
    /// So this lowers their limit, and says so.
    pub fn shorten_if_endless(&mut self, seed: u64) -> Option<Diagnostic> {
        let mut replayer = Replayer::new(&self.engine.table, &self.seated);
        if !(1..=TRIALS).all(|game| replayer.play(seed, game).is_err() && replayer.machine.fault == Some(Fault::Steps))
        {
            return None;
        }
        let (full, lowered) = (self.seated.step_limit, self.seated.step_limit / 100);
        (self.seated.step_limit, self.seated.steps_left) = (lowered, lowered);
        let message = format!(
            "none of the first {TRIALS} games ends within {full} steps, so each game is given up after {lowered}"
        );
        Some(Diagnostic::warning(message).help("`--max-steps` sets a limit that is kept"))
    }

    /// `landings` are by the square's number.
    pub(super) fn squares(&self, landings: &[u64]) -> Vec<Square<'_>> {
        let (m, tiles) = (&self.seated, &self.engine.game().types.enums[EnumId::TILE]);
        let square = |(number, landings): (Value, &u64)| Square {
            number,
            names: m.square_names(number).map(|(name, title)| (m.text(name), m.text(title))),
            tile: self.tiles.get(number as usize).and_then(|tile| tiles.member(*tile)),
            landings: *landings,
        };
        (0..).zip(landings).skip(m.first_square as usize).map(square).collect()
    }
}
