//! One game, as a row of `--each-game`.

use super::Variant;
use crate::lang::ir::{EndingId, Measure, MeasureId, Slot, Value};
use crate::vm::runtime::{Fallible, Machine};

pub struct Outcome {
    pub game: u64,
    /// `None` if it is unfinished.
    pub end: Option<End>,
}

pub struct End {
    pub turns: Value,
    pub rounds: Value,
    pub ending: EndingId,
    pub winners: Vec<Value>,
    /// For each of the variant's `columns`, one value or one for each seat.
    pub values: Vec<Option<Value>>,
}

impl Variant {
    /// The measures that have one value a game or a seat.
    pub fn columns(&self) -> impl Iterator<Item = (MeasureId, &Measure)> {
        let all = self.game().measures.iter().enumerate().map(|(index, measure)| (index.into(), measure));
        all.filter(|(_, measure)| !measure.is_search && (measure.is_of_a_game() || measure.is_of_a_seat()))
    }

    pub(super) fn outcome(&self, game: u64, ending: &Fallible<EndingId>, m: &Machine) -> Outcome {
        let Ok(ending) = ending else { return Outcome { game, end: None } };
        let mut values = Vec::new();
        for (id, measure) in self.columns() {
            let (numbers, start) = (self.executable.readings(m, id).unwrap_or_default(), values.len());
            if measure.is_of_a_game() {
                values.push(numbers.first().copied());
                continue;
            }
            values.resize(start + self.players() as usize, None);
            for reading in numbers.chunks_exact(measure.reading_size()) {
                values[start + reading[reading.len() - 1] as usize - 1] = Some(reading[0]);
            }
        }
        let [turns, rounds] = [Slot::TURNS, Slot::ROUND].map(|slot| m.state.get(slot));
        Outcome { game, end: Some(End { turns, rounds, ending: *ending, winners: m.state.winners().to_vec(), values }) }
    }
}
