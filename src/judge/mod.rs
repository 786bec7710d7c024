//! Test data for contests: making it, checking it, shrinking a failure, and the reports on that.

pub mod check;
pub mod generate;
pub mod report;
