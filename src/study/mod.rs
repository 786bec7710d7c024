//! What a game is like: simulating, solving and tuning it, and the reports on that.

pub mod forecast;
pub mod learn;
pub mod problem;
pub mod report;
pub mod simulate;
pub mod tune;
