//! What can go wrong in play, and its wording.

use super::Machine;
use crate::diagnostics::{Diagnostic, plural};
use crate::ir::{Arithmetic, Column, DieId, NONE, SiteId, Slot, Table, Type, Value};
use crate::limits;

/// Play cannot go on: the game is over, or the machine holds a fault.
/// It carries nothing, so that results stay in registers.
#[derive(Clone, Copy, Debug)]
pub struct Halt;

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Arithmetic(Arithmetic, Value, Value),
    Absent(Type),
    NoRow(Table, Column),
    NoSquare(Value),
    NoSeat(Value),
    NoItem {
        position: Value,
        length: usize,
    },
    NoSuchTile,
    NoChoice(Value, Value),
    OutOfDice(DieId),
    OutOfRange {
        what: &'static str,
        value: Value,
        min: Value,
        max: Value,
    },
    Deal(String),
    /// An `error` ending, or `fail`.
    Declared(String),
    Steps,
    ForecastSteps(u64),
    EventDepth,
    ListLength,
    OutputLength,
    StateSize,
}

impl Machine {
    #[cold]
    #[inline(never)]
    pub fn fail(&mut self, fault: Fault) -> Halt {
        self.fault = Some(fault);
        self.blamed = None;
        Halt
    }

    /// The innermost rule that a fault passes through is the one to name.
    #[cold]
    #[inline(never)]
    pub fn blame(&mut self, site: SiteId) -> Halt {
        self.blamed.get_or_insert(site);
        Halt
    }

    pub fn within(&mut self, what: &'static str, value: Value, min: Value, max: Value) -> Result<Value, Halt> {
        if (min..=max).contains(&value) {
            Ok(value)
        } else {
            Err(self.fail(Fault::OutOfRange { what, value, min, max }))
        }
    }

    /// The fault, with its rule, round and player.
    pub fn diagnostic(&self) -> Diagnostic {
        let Some(fault) = &self.fault else {
            return Diagnostic::error("the game ended while its input was being read");
        };
        let (message, help) = self.word(fault);
        let site = self.blamed.map(|site| &self.game.sites[site]);
        let mut context: Vec<String> = site.iter().map(|site| format!("in `{}`", site.name)).collect();
        context.push(match self.get(Slot::ROUND) {
            0 => "before round 1".to_owned(),
            round => format!("in round {round}"),
        });
        if self.get(Slot::ACTOR) != NONE {
            context.push(format!("on player {}'s turn", self.get(Slot::ACTOR)));
        }
        let place = site.and_then(|site| self.game.sources.place(site.span));
        let diagnostic = Diagnostic::error(message).at(place).note(context.join(", "));
        help.into_iter().fold(diagnostic, Diagnostic::help)
    }

    fn word(&self, fault: &Fault) -> (String, Option<&'static str>) {
        let game = &self.game;
        let message = match fault {
            Fault::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder, a, 0) => {
                format!("division by zero: {a} is divided by 0")
            }
            Fault::Arithmetic(operation, a, b) => {
                let sign = match operation {
                    Arithmetic::Add => '+',
                    Arithmetic::Subtract => '-',
                    Arithmetic::Multiply => '*',
                    _ => '/',
                };
                format!("overflow: {a} {sign} {b} doesn't fit in a 64-bit number")
            }
            Fault::Absent(of) => format!("{} is needed here, but it is `{}`", game.types.describe(of), absence(of)),
            Fault::NoRow(table, column) => {
                let holder = absence(if *table == Table::Squares { &Type::Square } else { &Type::Player });
                let message = format!("`{holder}` has no `{}`", game.columns(*table)[*column].name);
                return (message, Some("test first that there is one, with `!= nobody` or `!= nowhere`"));
            }
            Fault::NoSquare(number) => {
                let message =
                    format!("there is no square {number}; the board has {} to {}", self.first_square, self.last_square);
                return (message, Some("if the number comes from a parameter or the input, mend it there"));
            }
            Fault::NoSeat(seat) => format!("there is no seat {seat} among {}", plural(self.player_count, "player")),
            Fault::NoItem { length: 0, .. } => {
                return ("this list is empty".into(), Some("test for that first, with `any(list)`"));
            }
            Fault::NoItem { position, length } => format!("there is no item {position} in a list of {length}"),
            Fault::NoSuchTile => "no square ahead has that tile".into(),
            Fault::NoChoice(low, high) => format!("there is no number to draw from {low} to {high}"),
            Fault::OutOfDice(die) => {
                format!("the scripted rolls of `{}` ran out before the game was over", game.dice[*die].name)
            }
            Fault::OutOfRange { what, value, min, max } => {
                format!("{what} must be from {min} to {max}, but is {value}")
            }
            Fault::Deal(message) | Fault::Declared(message) => message.clone(),
            Fault::Steps => {
                let message = format!("the game did not end within the limit of {} steps", self.step_limit);
                return (
                    message,
                    Some(
                        "see that an ending can be reached, and that each `while` stops; if the game is just long, raise `--max-steps`",
                    ),
                );
            }
            Fault::EventDepth => {
                let message = format!(
                    "an event was raised inside itself more than {} times, which is the limit",
                    limits::EVENT_DEPTH
                );
                return (message, Some("rules that raise each other need a condition that stops them"));
            }
            Fault::ForecastSteps(limit) => {
                format!("the playouts together pass the limit of {limit} steps; raise `--max-steps`")
            }
            Fault::ListLength => format!("a list grew past the limit of {} items", limits::LIST_LENGTH),
            Fault::OutputLength => format!("the output grew past the limit of {} MiB", limits::OUTPUT_BYTES >> 20),
            Fault::StateSize => format!("the state would pass the limit of {} values", limits::STATE_VALUES),
        };
        (message, None)
    }
}

fn absence(of: &Type) -> &'static str {
    match of {
        Type::Player => "nobody",
        Type::Square => "nowhere",
        _ => "none",
    }
}
