//! Which fields of the input decide how large other things are.

use crate::lang::diagnostics::Problem;
use crate::lang::ir::{Field, FormulaId, Input, ItemForm, Repeat, Slot};
use crate::lang::typecheck::checker::{Checked, Checker};

/// The fields that the number of players and the board are still waiting for.
#[derive(Clone)]
pub struct Sizes {
    players: Vec<Slot>,
    board: Vec<Slot>,
}

impl Sizes {
    pub fn new(checker: &Checker<'_>) -> Self {
        let read_by = |formula: FormulaId| {
            checker
                .declared
                .input_slots
                .values()
                .copied()
                .filter(|slot| checker.game.formulas[formula].expr.reads(*slot))
                .collect()
        };
        let board = checker.game.board.as_ref().map(|board| read_by(board.extent));
        Self { players: read_by(checker.game.player_count), board: board.unwrap_or_default() }
    }

    /// Takes note of a field that has just been checked.
    pub fn after(&self, checker: &mut Checker<'_>, field: &mut Field) -> Checked<()> {
        let early = [
            (checker.usage.uses_players, &self.players, "players"),
            (checker.usage.uses_board, &self.board, "squares"),
        ];
        if let Some((_, _, what)) = early.iter().find(|(used, awaited, _)| *used && !awaited.is_empty()) {
            let message = format!("`{}` refers to {what} before the input has said which there are", field.name);
            return checker.fail(
                Problem::error(checker.game.sites[field.site].span, message)
                    .help("read it as a plain number, and use it in a rule on `setup`"),
            );
        }
        field.completes_players = self.players == [field.slot];
        field.completes_board = self.board == [field.slot];
        field.is_size = self.awaits(field.slot);
        Ok(())
    }

    pub fn awaits(&self, slot: Slot) -> bool {
        self.players.contains(&slot) || self.board.contains(&slot)
    }

    pub fn forget(&mut self, slot: Slot) {
        self.players.retain(|awaited| *awaited != slot);
        self.board.retain(|awaited| *awaited != slot);
    }
}

impl Checker<'_> {
    pub fn mark_sizes(&self, input: &mut Input) {
        let mut counts = Vec::new();
        visit_fields(input, &mut |field| {
            if let Some(Repeat::Count(count) | Repeat::Each(_, _, count)) = field.repeat {
                counts.push(&self.game.formulas[count].expr);
            }
        });
        visit_fields(input, &mut |field| {
            field.is_size |= field.repeat.is_none() && counts.iter().any(|count| count.reads(field.slot))
        });
    }
}

fn visit_fields(input: &mut Input, see: &mut impl FnMut(&mut Field)) {
    let games = input
        .games
        .iter_mut()
        .flat_map(|games| games.fields.iter_mut().chain(&mut games.after).chain([&mut games.list]));
    let mut pending: Vec<&mut Field> = input.fields.iter_mut().chain(games).collect();
    while let Some(field) = pending.pop() {
        see(field);
        if let ItemForm::Record(fields) = &mut field.shape {
            pending.extend(fields.iter_mut().map(|(field, _)| field));
        }
    }
}
