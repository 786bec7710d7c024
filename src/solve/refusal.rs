//! Why a game is not solved, and the words for that.

use super::Budget;
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::Value;
use crate::limits;

/// Why there is no answer.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    Interrupted,
    TooLarge(Excess, Option<Busiest>),
    /// With the best bound on the error that could be proved.
    Imprecise(f64),
    /// Likewise, where a smaller error than usual was asked for.
    BeyondRounding(f64),
    /// A shuffled list could hold this number, which the solver keeps for itself.
    Reserved(Value),
    /// This seat plays best, and would go by what it cannot see.
    Hidden(Value, Secret),
    /// Two seats that play best, whose payoffs are neither equal nor opposed.
    Payoffs([Value; 2]),
    /// Their payoffs have the same sum at every ending, but play may also fail to end, which has another.
    SumUnlessEndless([Value; 2]),
    /// Where something is hidden, these seats' payoffs have different sums.
    NoConstantSum([Value; 2]),
    /// More than two play best where something is hidden.
    ManySeats,
    EndlessAndHidden,
    /// No equilibrium was found in time. `error` is the bound that was reached.
    Unsettled {
        error: f64,
        precision: f64,
        is_interrupted: bool,
    },
    /// A real game has gone a way that the solver didn't follow, as a script for a die can make it.
    Unforeseen,
    /// Play goes on very long without a draw or a choice.
    Spinning(Option<Busiest>),
    /// Players who were taken to be independent are not. The solver deals with this itself, as with the next.
    Entangled,
    /// A sum that was cut out might overflow after all.
    LargeSum,
}

/// The state that takes the most values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Busiest {
    /// `None` for the variables of a rule.
    pub name: Option<String>,
    /// In a sample of the states.
    pub values: usize,
    /// The measures that read it.
    pub measures: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excess {
    States,
    Memory,
    Work,
    /// Of the outcomes of one draw.
    Draw(u64),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Secret {
    State(String),
    PeekedRoll,
    /// Play rests on a field of the input that no seat is shown.
    Input,
    /// The graph of states cannot show that nothing hidden matters.
    Unseen,
}

const CHEATING: &str = "`best` cannot play this game without cheating";

pub fn worded(refusal: &Refusal, budget: &Budget<'_>) -> Diagnostic {
    let only_one = "give `best` one seat, and the others `usual`, `random` or a strategy";
    match refusal {
        Refusal::Interrupted => Diagnostic::error("interrupted before the game was solved"),
        Refusal::TooLarge(excess, busiest) => {
            let why = match excess {
                Excess::States => format!("it has more states than the limit of {}", budget.states),
                Excess::Memory => format!("it needs more memory than the limit of {} MiB", budget.bytes >> 20),
                Excess::Work => format!("its states take more work than the limit of {}", budget.work),
                Excess::Draw(count) => format!("one draw has {count} outcomes, and the limit is {}", limits::SOLVE_OUTCOMES),
            };
            with_busiest(Diagnostic::error(format!("this game is too large to solve: {why}")), busiest.as_ref())
        }
        Refusal::Imprecise(error) => {
            let proved = if *error < 1.0 { format!("only to within {error:.1e}") } else { "to no digit".to_owned() };
            Diagnostic::error(format!("this game cannot be solved closely enough: its figures could be proved {proved}"))
                .note(format!("the limit is {:e}", limits::SOLVE_ERROR))
                .help("rounding adds up where play lasts for many millions of draws, or where payoffs are very large")
        }
        Refusal::BeyondRounding(error) => {
            Diagnostic::error(format!("this game cannot be solved closely enough: rounding alone may come to {error:.1e}"))
                .help("give `--precision` a larger number")
        }
        Refusal::Reserved(number) => {
            Diagnostic::error(format!("this game cannot be solved: it shuffles, and has the number {number} in a list"))
                .help("the solver marks unseen items with numbers near that one, so use another")
        }
        Refusal::Hidden(seat, secret) => {
            let why = match secret {
                Secret::State(name) => format!("the input gives `{name}`, which seat {seat} cannot see"),
                Secret::PeekedRoll => "a text peeks at a roll that is still to come".to_owned(),
                Secret::Input => format!("play goes by a part of the input that seat {seat} is not shown"),
                Secret::Unseen => format!("seat {seat} cannot see all that matters when it chooses"),
            };
            Diagnostic::error(format!("{CHEATING}: {why}"))
                .help("`search` plays games with secrets, and `solve` takes `usual`, `random` and strategies")
        }
        Refusal::NoConstantSum([a, b]) => Diagnostic::error(format!(
            "there is no one best play for seats {a} and {b}: something is hidden, and their payoffs don't have the same sum in every game"
        ))
        .help(only_one),
        Refusal::ManySeats => Diagnostic::error("there is no one best play for more than two seats where something is hidden").help(only_one),
        Refusal::EndlessAndHidden => {
            Diagnostic::error("this game cannot be solved: something is hidden, and play may go on for ever")
                .note(format!("the limit is {} draws and answers in one game", limits::SOLVE_DEPTH))
                .help("give the game a last round, or estimate its odds with `simulate --agent search`")
        }
        Refusal::Unsettled { error, precision, is_interrupted } => {
            let when = if *is_interrupted { "interrupted" } else { "the limit on work was reached" };
            Diagnostic::error(format!("{when} before an equilibrium was found: the error was still up to {error:.1e}"))
                .help(format!("`solve --precision` allows more than {precision:e}, and `--max-work` raises the limit"))
        }
        Refusal::Unforeseen => Diagnostic::error("`best` cannot answer: this game has gone a way that chance alone could not take")
            .help("play it with `--random`, so that no input scripts its dice"),
        Refusal::Payoffs([a, b]) => Diagnostic::error(format!(
            "there is no one best play for seats {a} and {b}: their payoffs are neither equal nor of the same sum in every game"
        ))
        .help(only_one),
        Refusal::SumUnlessEndless([a, b]) => Diagnostic::error(format!(
            "there is no one best play for seats {a} and {b}: their payoffs don't add up to 0, so they have another sum if play goes on for ever or has a fault"
        ))
        .help(format!("make the `payoff`s add up to 0, or {only_one}")),
        Refusal::Spinning(busiest) => {
            let error = Diagnostic::error("this game cannot be solved: it goes on too long without a draw or a choice");
            with_busiest(error, busiest.as_ref()).help("see that an ending can be reached, and that each `while` stops")
        }
        Refusal::Entangled => Diagnostic::error("`best` cannot answer a question that is asked outside the order of play"),
        Refusal::LargeSum => Diagnostic::error("this game cannot be solved: a sum that nothing reads may overflow"),
    }
}

fn with_busiest(mut error: Diagnostic, busiest: Option<&Busiest>) -> Diagnostic {
    let Some(Busiest { name, values, measures }) = busiest else { return error };
    let name = name.as_ref().map_or("the variables of a rule".to_owned(), |name| format!("`{name}`"));
    error = error.note(format!("the most values are taken by {name}: {values} in a sample of its states"));
    for measure in measures {
        error = error.help(format!("the measure `{measure}` reads that, so try without it"));
    }
    error
}
