//! A function as text, with the source that each of its faults would point at.

use std::fmt::Write;

use super::{Cell, Edge, Exit, Function, LocationId, Op, Operand, Program};

pub fn listing(program: &Program, function: &Function) -> String {
    let mut text = String::new();
    for (index, block) in function.blocks.iter().enumerate() {
        let parameters: Vec<Operand> = block.parameters.iter().copied().map(Into::into).collect();
        writeln!(text, "b{index}({}):", operands(&parameters)).unwrap();
        for instruction in &block.instructions {
            let result = instruction.result.map(|result| format!("r{} = ", result.0)).unwrap_or_default();
            let line = format!("{result}{} {}", name(program, &instruction.op), operands(&instruction.arguments));
            let source = program.game.sources.text(program.locations[instruction.location].span);
            match instruction.location != LocationId::CALLER && !source.is_empty() {
                true => writeln!(text, "    {line:<50} # {source}").unwrap(),
                false => writeln!(text, "    {}", line.trim_end()).unwrap(),
            }
        }
        let edges: Vec<String> = block.exit.edges().iter().map(edge).collect();
        let kind = match &block.exit {
            Exit::Jump(_) => "Jump".to_owned(),
            Exit::Branch(test, ..) => format!("Branch {test:?}"),
            Exit::Switch(_, cases, _) => format!("Switch {cases:?}"),
            Exit::Return(_) => "Return".to_owned(),
            Exit::GameOver => "GameOver".to_owned(),
        };
        let words = [kind, operands(block.exit.operands()), edges.join(" ")];
        writeln!(text, "    {}", words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "))
            .unwrap();
    }
    text
}

fn operands(operands: &[Operand]) -> String {
    let operand = |operand: &Operand| match operand {
        Operand::Register(register) => format!("r{}", register.0),
        Operand::Constant(value) => value.to_string(),
    };
    operands.iter().map(operand).collect::<Vec<_>>().join(", ")
}

fn edge(edge: &Edge) -> String {
    format!("b{}({})", edge.to.0, operands(&edge.arguments))
}

fn name(program: &Program, op: &Op) -> String {
    let cell = |cell: &Cell| {
        let variable = cell.slot().and_then(|slot| program.game.variable(&crate::lang::ir::Place::Slot(slot)));
        variable.map_or(format!("cell{}", cell.0), |variable| format!("game.{}", variable.name))
    };
    match op {
        Op::Pure(pure) => format!("{pure:?}"),
        Op::Lookup(table, bounds) => format!("Lookup {bounds:?} {:?}", table.entries),
        Op::Guard(_) => "Guard".to_owned(),
        Op::Get(from) => format!("Get {}", cell(from)),
        Op::Set(into) => format!("Set {}", cell(into)),
        Op::Load(table, column, bounds) => format!("Load {bounds:?} {}", program.game.columns(*table)[*column].name),
        Op::Store(table, column, bounds) => format!("Store {bounds:?} {}", program.game.columns(*table)[*column].name),
        Op::Call(_) => "Call".to_owned(),
        _ => format!("{op:?}"),
    }
}
