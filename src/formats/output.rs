//! Prints `[output]` for a game that is over.

use crate::effects::EffectTable;
use crate::ir::Line;
use crate::runtime::{Halt, Machine};

pub fn write_output(m: &mut Machine, table: &EffectTable) -> Result<(), Halt> {
    for line in &table.game.output.lines {
        let Some((slot, list)) = line.each else {
            write_line(m, table, line)?;
            continue;
        };
        let list = table.work_out(m, list)?;
        for index in 0..m.list(list).len() {
            m.spend(1)?;
            m.set(slot, m.list(list)[index]);
            write_line(m, table, line)?;
        }
    }
    Ok(())
}

fn write_line(m: &mut Machine, table: &EffectTable, line: &Line) -> Result<(), Halt> {
    for (when, template) in &line.cases {
        if table.holds(m, *when)? {
            return table.render(m, *template).and_then(|text| m.print(&text));
        }
    }
    Ok(())
}
