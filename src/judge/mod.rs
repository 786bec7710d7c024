//! Test data for contests: making it, checking it, shrinking a failure, and the reports on that.

pub mod check;
pub mod coverage;
pub mod generate;
mod outlines;
pub mod report;
