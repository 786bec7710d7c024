//! A position in words: as the rule file shows it, or else from the state.

use super::View;
use crate::agents::sight::Part;
use crate::game::formats::write_lines;
use crate::lang::ir::{Column, Table, Type, Value};
use crate::vm::flat::Place;
use crate::vm::runtime::Fallible;

/// Of players, and of squares. More would scroll the question away.
const MOST_LINES: usize = 30;
const MOST_ITEMS: usize = 60;

impl View<'_> {
    /// Beside a drawing in which the squares show their own text, their state is not listed again.
    pub fn position(&mut self, is_beside_a_drawing: bool) -> Fallible<String> {
        let executable = self.executable;
        if let Some(lines) = &executable.game().position {
            write_lines(&mut self.machine, executable, lines)?;
            return Ok(std::mem::take(&mut self.machine.observer.output));
        }
        let mut parts = self.shown_parts();
        if is_beside_a_drawing && executable.program.square_text.is_some() {
            parts.retain(|part| !matches!(part.place, Place::Column(Table::Squares, _)));
        }
        self.describe_all(&parts)
    }

    /// What was secret, for when the game is over.
    pub fn secrets(&mut self) -> Fallible<String> {
        let mut parts = self.shown_parts();
        parts.retain(|part| part.variable.is_secret && !matches!(part.place, Place::Column(Table::Pairs, _)));
        self.describe_all(&parts)
    }

    fn describe_all(&mut self, parts: &[Part<'_>]) -> Fallible<String> {
        let (executable, mut lines) = (self.executable, Vec::new());
        let of_game = self.describe(&self.row(parts, None, 0), |_, _| true)?;
        lines.extend((!of_game.is_empty()).then(|| format!("The game: {of_game}")));

        let pairs = self.player * (self.machine.state.player_count() + 1);
        let mut players = Vec::new();
        for seat in self
            .machine
            .rows(Table::Players)
            .filter(|seat| *seat <= MOST_LINES as Value || *seat == self.player)
            .collect::<Vec<_>>()
        {
            let seen = [self.row(parts, Some(Table::Players), seat), self.row(parts, Some(Table::Pairs), pairs + seat)]
                .concat();
            let described = self.describe(&seen, |part, value| match part.place {
                Place::Column(Table::Players, Column::ALIVE) => value == 0,
                Place::Column(Table::Players, Column::TURNS_TO_MISS | Column::EXTRA_TURNS) => value != 0,
                Place::Column(Table::Pairs, _) => {
                    executable.game().fixed_start(part.variable).unwrap_or(part.variable.of.blank()) != value
                }
                _ => true,
            })?;
            let name = executable.show(&mut self.machine, seat, &Type::Player)?
                + if seat == self.player { " (you)" } else { "" };
            players.extend((!described.is_empty()).then(|| format!("{name}: {described}")));
        }
        let left_out =
            self.machine.state.player_count() as usize - MOST_LINES.min(self.machine.state.player_count() as usize);
        lines.extend(players.into_iter().chain((left_out > 0).then(|| format!("and {left_out} more players"))));
        lines.extend(self.changed_squares(parts)?);
        Ok(lines.into_iter().map(|line| line + "\n").collect())
    }

    /// Only state that play can change is shown, and only where it isn't as it usually starts.
    fn changed_squares(&mut self, parts: &[Part<'_>]) -> Fallible<Vec<String>> {
        let (game, mut lines) = (self.executable.game(), Vec::new());
        let changing = (0..game.columns(Table::Squares).len())
            .filter(|column| game.changes_in_play(Table::Squares, (*column).into()));
        let changing: Vec<Place> = changing.map(|column| Place::Column(Table::Squares, column.into())).collect();
        let is_changed = |part: &Part<'_>, value| {
            changing.contains(&part.place)
                && game.fixed_start(part.variable).unwrap_or(part.variable.of.blank()) != value
        };
        for square in self.machine.rows(Table::Squares) {
            let described = self.describe(&self.row(parts, Some(Table::Squares), square), is_changed)?;
            if !described.is_empty() && lines.len() == MOST_LINES {
                lines.push("and more squares".to_owned());
                break;
            } else if !described.is_empty() {
                lines.push(format!("{}: {described}", self.executable.show(&mut self.machine, square, &Type::Square)?));
            }
        }
        Ok(lines)
    }

    fn is_face_down(&self, part: &Part<'_>, pile: Value) -> bool {
        self.executable.game().is_pile(part.variable)
            && self.machine.state.list(pile).iter().all(|card| *card == crate::lang::ir::NONE)
    }

    /// "cash 300, hand [2 5]"
    fn describe(
        &mut self,
        seen: &[(&Part<'_>, Value)],
        is_wanted: impl Fn(&Part<'_>, Value) -> bool,
    ) -> Fallible<String> {
        let mut words = Vec::new();
        for (part, value) in seen.iter().filter(|(part, value)| is_wanted(part, *value)) {
            let (name, of) = (part.variable.name.replace('_', " "), &part.variable.of);
            let items = of
                .item()
                .map(|_| crate::vm::runtime::parts(&self.machine.state, &self.machine.game.types, *value, of).count());
            words.push(match (part.place, items) {
                (Place::Column(Table::Players, Column::ALIVE), _) => "out".to_owned(),
                (Place::Column(Table::Players, Column::SQUARE), _) => {
                    format!("on {}", self.executable.show(&mut self.machine, *value, of)?)
                }
                (_, Some(cards @ 1..)) if self.is_face_down(part, *value) => {
                    format!("{name} of {}", crate::lang::diagnostics::plural(cards, "card"))
                }
                (_, Some(items)) if items > MOST_ITEMS => format!("{name} of {items} items"),
                (_, Some(_)) => format!("{name} [{}]", self.executable.show(&mut self.machine, *value, of)?),
                _ => format!("{name} {}", self.executable.show(&mut self.machine, *value, of)?),
            });
        }
        Ok(words.join(", "))
    }
}
