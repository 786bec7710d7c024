//! From a checked game to a flat program, and the two engines that run that.

pub mod flat;
pub mod lower;
pub mod native;
pub mod passes;
pub mod picture;
pub mod runtime;
