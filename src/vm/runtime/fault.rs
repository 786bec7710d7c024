//! What has gone wrong in play, and its wording.

use super::{Machine, option_as_json};
use crate::lang::diagnostics::{Diagnostic, Span, plural, shorten};
use crate::lang::ir::{Arithmetic, EnumId, ListId, NONE, SiteId, Slot, Table, Type, Value};
use crate::limits;
use crate::vm::flat::{Cause, Location};

/// The fault is boxed so that results stay small.
pub type Fallible<T> = Result<T, Box<Fault>>;

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub cause: Cause,
    values: [Value; 3],
    pub location: Option<Location>,
}

impl Fault {
    #[cold]
    pub fn of(cause: Cause) -> Box<Self> {
        Self::with(cause, &[])
    }

    #[cold]
    #[inline(never)]
    pub fn with(cause: Cause, values: &[Value]) -> Box<Self> {
        let values = std::array::from_fn(|index| values.get(index).copied().unwrap_or(0));
        Box::new(Self { cause, values, location: None })
    }

    #[cold]
    pub fn no_item(index: Value, length: usize) -> Box<Self> {
        Self::with(Cause::NoItem, &[index, 0, length as Value - 1])
    }

    pub fn unless_within(what: &'static str, value: Value, lowest: Value, highest: Value) -> Fallible<()> {
        match (lowest..=highest).contains(&value) {
            true => Ok(()),
            false => Err(Self::with(Cause::OutOfRange(what), &[value, lowest, highest])),
        }
    }

    /// Gives it this place, unless it has one.
    pub fn in_site(mut self: Box<Self>, site: SiteId) -> Box<Self> {
        self.location.get_or_insert(Location { site, span: Span::default() });
        self
    }
}

impl Machine {
    /// The fault, with its rule, round and player.
    pub fn diagnostic(&self, fault: &Fault) -> Diagnostic {
        let is_in_a_loop = fault.location.is_some_and(|location| location.span != Span::default());
        let is_deserted = self.state.player_count() > 0 && self.state.list(ListId::LIVING.handle()).is_empty();
        if fault.cause == Cause::NobodyLeft || (fault.cause == Cause::Steps && is_deserted && !is_in_a_loop) {
            return self.nobody_left(fault);
        }
        let (message, help) = self.word(fault);
        let site = fault.location.map(|location| &self.game.sites[location.site]);
        let mut context: Vec<String> = site.iter().map(|site| format!("in `{}`", site.name)).collect();
        context.push(self.round());
        if self.state.get(Slot::ACTOR) != NONE {
            context.push(format!("on player {}'s turn", self.state.get(Slot::ACTOR)));
        }
        let spans = fault.location.iter().map(|location| location.span).chain(site.map(|site| site.span));
        let place = spans.filter_map(|span| self.game.sources.place(span)).next();
        let diagnostic = Diagnostic::error(message).at(place).note(context.join(", "));
        help.into_iter().fold(diagnostic, Diagnostic::help)
    }

    fn round(&self) -> String {
        match self.state.get(Slot::ROUND) {
            0 => "before round 1".to_owned(),
            round => format!("in round {round}"),
        }
    }

    /// No rule is to blame for this.
    fn nobody_left(&self, fault: &Fault) -> Diagnostic {
        let outcome = match fault.cause {
            Cause::Steps => format!("so the game did not end within the limit of {} steps", self.step_limit),
            _ => "so the game cannot go on".to_owned(),
        };
        Diagnostic::error(format!("every player is eliminated and no ending holds, {outcome}"))
            .note(self.round())
            .help("add an ending for that, such as one with `when = \"count(living) == 0\"`")
    }

    fn word(&self, fault: &Fault) -> (String, Option<&'static str>) {
        let (game, [a, b, c]) = (&self.game, fault.values);
        let message = match &fault.cause {
            Cause::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder) if b == 0 => {
                format!("division by zero: {a} is divided by 0")
            }
            Cause::Arithmetic(operation) => {
                let sign = match operation {
                    Arithmetic::Add => '+',
                    Arithmetic::Subtract => '-',
                    Arithmetic::Multiply => '*',
                    _ => '/',
                };
                format!("overflow: {a} {sign} {b} doesn't fit in a 64-bit number")
            }
            Cause::Absent(of) => format!("{} is needed here, but it is `{}`", game.types.describe(of), absence(of)),
            Cause::NoRow(Table::Pieces, column) => {
                let message = format!("`none` has no `{}`", game.columns(Table::Pieces)[*column].name);
                return (message, Some("test first that there is a piece, with `!= none`"));
            }
            Cause::OffRoute => {
                let help = "put it on a square of its route, or `nowhere`, before it walks";
                return ("this player or piece stands on a square that is not on its route".into(), Some(help));
            }
            Cause::TooFewPieces => format!("`start` gives {} to {}", plural(a, "square"), plural(c, "piece")),
            Cause::NoRow(table, column) => {
                let holder = absence(if *table == Table::Squares { &Type::Square } else { &Type::Player });
                let message = format!("`{holder}` has no `{}`", game.columns(*table)[*column].name);
                return (message, Some("test first that there is one, with `!= nobody` or `!= nowhere`"));
            }
            Cause::NoSquare => {
                let message = format!("there is no square {a}; the board has {b} to {c}");
                return (message, Some("if the number comes from a parameter or the input, mend it there"));
            }
            Cause::NoSeat => format!("there is no seat {a} among {}", plural(c, "player")),
            Cause::NoItem if c < 0 => {
                return ("this list is empty".into(), Some("test for that first, with `any(list)`"));
            }
            Cause::NoItem => format!("there is no item {} in a list of {}", a.wrapping_add(1), c + 1),
            Cause::NoSuchTile => "no square ahead has that tile".into(),
            Cause::NoChoice => format!("there is no number to draw from {b} to {a}"),
            Cause::OutOfDice(die) => {
                format!("the scripted rolls of `{}` ran out before the game was over", game.dice[*die].name)
            }
            Cause::OutOfMoves(choice) => {
                let message =
                    format!("the moves for `{}` ran out before the game was over", game.choices[*choice].name);
                return (message, Some("if a log may stop early, add an ending with `on = \"out_of_dice\"`"));
            }
            Cause::OutOfRange(what) => format!("{what} must be from {b} to {c}, but is {a}"),
            Cause::SeatsDoNotAddUp => {
                format!("the camps and roles have {a} seats, but the game has {}", plural(c, "player"))
            }
            Cause::SeatsAreUnclear => {
                "the players cannot be dealt, because more than one camp leaves out `seats`".into()
            }
            Cause::TooFewSeats(camp) => {
                let name = game.types.enums[EnumId::CAMP].member(*camp).map_or("game", |camp| &camp.name);
                format!("the roles of `{name}` need {b} seats, but it has only {a}")
            }
            Cause::Declared(message) => message.clone(),
            Cause::TooEarly(field, reason) => {
                let message = format!("this is not known yet while `{}` is read: {reason}", game.sites[*field].name);
                return (message, Some("go by parameters and earlier fields, or test it in a rule on `setup`"));
            }
            Cause::NoTurns(count) => {
                let name = &game.columns(Table::Players)[*count].name;
                let help = "give one phase for players `turns = true`, or give them all `turns = false`";
                return (format!("a player is given `{name}`, but no phase is one of turns"), Some(help));
            }
            Cause::NoOptions(choice) => {
                let message = format!("`{}` has no option to choose from", game.choices[*choice].name);
                return (message, Some("call it only when there is one"));
            }
            Cause::NoSuchOption(choice) => {
                let choice = &game.choices[*choice];
                let answer = choice.called().map(|called| shorten(&option_as_json(self, a, called).to_string()));
                format!("the answer {} is not among the options of `{}`", answer.unwrap_or_default(), choice.name)
            }
            Cause::Steps | Cause::NobodyLeft => {
                let help = "see that an ending can be reached, and that each `while` stops; if the game is just long, raise `--max-steps`";
                return (format!("the game did not end within the limit of {} steps", self.step_limit), Some(help));
            }
            Cause::MeasureSteps => format!("the measure passes its limit of {} steps in a game", limits::MEASURE_STEPS),
            Cause::EventDepth => {
                let message = format!("an event was raised inside itself more than {c} times, which is the limit");
                return (message, Some("rules that raise each other need a condition that stops them"));
            }
            Cause::ForecastSteps(limit) => {
                format!("the playouts together pass the limit of {limit} steps; raise `--max-steps`")
            }
            Cause::ForecastOutputs => {
                format!("the playouts' different outputs together pass the limit of {} MiB", limits::OUTPUT_BYTES >> 20)
            }
            Cause::ListLength => format!("a list grew past the limit of {} items", limits::LIST_LENGTH),
            Cause::OutputLength => format!("the output grew past the limit of {} MiB", limits::OUTPUT_BYTES >> 20),
            Cause::StateSize => format!("the state would pass the limit of {} values", limits::STATE_VALUES),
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
