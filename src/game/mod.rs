//! Playing whole games, with the interpreter or with native code. The results never depend on which.

mod brief;
pub mod commands;
mod finish;
pub mod forecast;
pub mod formats;
mod imagining;
mod lineup;
pub mod loaded;
mod long_runs;
pub mod moves;
mod playouts;
mod round;
pub mod saved;
mod seat;
mod seating;
mod series;
mod session;
mod spec;
mod view;

pub use brief::Brief;
#[cfg(any(test, fuzzing))]
pub use finish::finish;
pub use finish::{payoff, usual_payoff_of_all};
pub use lineup::Lineup;
pub use loaded::LoadedGame;
pub use long_runs::LongRuns;
pub use playouts::{Playout, Playouts};
pub use seat::Seat;
pub use seating::{lay_board, lay_pieces, seat_players};
pub use series::{GuidedRunner, Runner, Series};
pub use session::{Event, Responder, Session};
pub use spec::{Spec, Thinking, Way, split_at_commas};
pub use view::{Spot, Told, View, option_named};

/// What plays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Backend {
    /// Native code once a run is long enough to repay compiling, and until then the interpreter
    #[default]
    Auto,
    /// The interpreter
    Interpreter,
    /// Native code, where it is available
    Native,
}

/// The passes take about as long as the interpreter needs for this many steps, for each instruction of a program.
const STEPS_TO_OPTIMISE: u64 = 200;
/// From this many on, quick native code repays its compiling.
const STEPS_TO_COMPILE_QUICKLY: u64 = 250;
/// From this many on, so does the best.
const STEPS_TO_COMPILE: u64 = 2_000;
/// Likewise for the rounds alone, when they are not fitted to a start.
const STEPS_TO_COMPILE_ROUNDS: u64 = 500;
