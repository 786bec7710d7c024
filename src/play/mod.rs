//! The order of play: setting up, rounds, phases, turns and timers.

mod deal;
mod moves;
mod replay;
mod rounds;
mod setup;

mod sprint;
mod timers;
mod turns;

pub use replay::Replayer;
pub use rounds::{conclude, play_once_phases, play_rounds};
pub use setup::{lay_board, seat_players, set_up};
