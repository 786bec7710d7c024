//! Endings, compiled.

use std::sync::Arc;

use super::calc::Calc;
use super::show::Text;
use super::table::{Compiler, EffectTable};
use crate::ir::{EndingId, EventId, Expr, ListId, SiteId, Slot, Value};
use crate::runtime::{Fault, Halt, Machine};

pub struct Ending {
    pub id: EndingId,
    site: SiteId,
    pub on: Option<EventId>,
    when: Calc,
    winners: Calc,
    result: Value,
    error: Option<Text>,
    pub say: Option<Text>,
}

/// Halts if one holds.
#[inline(always)]
pub fn test_endings(m: &mut Machine, table: &EffectTable, endings: &[Arc<Ending>]) -> Result<(), Halt> {
    for ending in endings {
        match (ending.when)(m) {
            Ok(0) => {}
            Ok(_) if m.ending.is_some() => {}
            Ok(_) => return Err(ending.reach(m, table).unwrap_or_else(|Halt| m.blame(ending.site))),
            Err(Halt) => return Err(m.blame(ending.site)),
        }
    }
    Ok(())
}

impl Ending {
    #[inline(never)]
    fn reach(&self, m: &mut Machine, table: &EffectTable) -> Result<Halt, Halt> {
        if let Some(error) = &self.error {
            let message = error.render(m, table)?;
            return Err(m.fail(Fault::Declared(message)));
        }
        let named = (self.winners)(m)?;
        let mut winners = std::mem::take(&mut m.lists[ListId::WINNERS]);
        for player in m.list(named).iter().filter(|player| **player > 0) {
            winners.push_back(*player);
        }
        if winners.len() > 1 {
            winners.make_contiguous().sort_unstable();
            let mut last = None;
            winners.retain(|player| last.replace(*player) != Some(*player));
        }
        m.lists[ListId::WINNERS] = winners;
        m.set(Slot::RESULT, self.result);
        m.ending = Some(self.id);
        table.tell_ending(m, self)?;
        Ok(Halt)
    }
}

impl Compiler<'_> {
    pub fn endings(&self) -> Vec<Arc<Ending>> {
        let live = self.game.endings.iter().enumerate().filter(|(_, ending)| ending.when != Expr::FALSE);
        live.map(|(index, ending)| {
            Arc::new(Ending {
                id: index.into(),
                site: ending.site,
                on: ending.on,
                when: self.calc(&ending.when),
                winners: self.calc(&ending.winners),
                result: ending.result,
                error: ending.error.as_ref().map(|error| self.text(error)),
                say: ending.say.as_ref().map(|say| self.text(say)),
            })
        })
        .collect()
    }

    /// An ending that names no event is tested after every step, but needn't be when nothing can have changed.
    pub fn step_endings(&self, step: EventId, endings: &[Arc<Ending>]) -> Vec<Arc<Ending>> {
        let game = self.game;
        let has_rules = self.live_rules(step).next().is_some();
        let may_have_changed = |ending: &Ending| match step {
            _ if has_rules || self.options.general => true,
            EventId::ROUND_START => !game.timers.is_empty() || game.endings[ending.id].when.reads(Slot::ROUND),
            EventId::ROUND_END => false,
            _ => true,
        };
        endings
            .iter()
            .filter(|ending| ending.on.map_or_else(|| may_have_changed(ending), |on| on == step))
            .cloned()
            .collect()
    }
}
