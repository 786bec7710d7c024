//! Prints `[output]` for a game that is over.

use crate::lang::ir::Line;
use crate::vm::runtime::{Audience, Executable, Fallible, Machine};

pub fn write_output(m: &mut Machine, executable: &Executable) -> Fallible<()> {
    if m.observer.audience == Audience::Nobody {
        return Ok(());
    }
    write_lines(m, executable, &executable.game().output.lines)
}

/// Adds them to the machine's output.
pub fn write_lines(m: &mut Machine, executable: &Executable, lines: &[Line]) -> Fallible<()> {
    executable.for_output(m, |m| lines.iter().try_for_each(|line| write_for_each(m, executable, line)))
}

fn write_for_each(m: &mut Machine, executable: &Executable, line: &Line) -> Fallible<()> {
    let Some((slot, list)) = line.each else { return write_line(m, executable, line) };
    let list = executable.work_out(m, list)?;
    for index in 0..m.state.list(list).len() {
        m.spend(1 + line.cases.len() as i64 / 64)?;
        let item = m.unseen.look(m.state.list(list)[index]);
        m.state.set(slot, item);
        write_line(m, executable, line)?;
    }
    Ok(())
}

fn write_line(m: &mut Machine, executable: &Executable, line: &Line) -> Fallible<()> {
    for (when, template) in &line.cases {
        if executable.holds(m, *when)? {
            return executable.render(m, *template).and_then(|text| m.observer.print(&text));
        }
    }
    Ok(())
}
