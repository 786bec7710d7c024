//! Playing whole games, with the interpreter or with native code. The results never depend on which.

mod finish;
mod seating;
mod series;
mod single;

#[cfg(any(test, fuzzing))]
pub use finish::finish;
pub use seating::{lay_board, seat_players};
pub use series::{Runner, Series};
pub use single::{LongRuns, Single};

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
/// Likewise, the passes and compiling together.
const STEPS_TO_COMPILE: u64 = 1_000;
