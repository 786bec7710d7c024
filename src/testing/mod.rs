//! Random rule files, the properties that are tested on them, and the fuzzers' entries.

pub mod fuzz;
#[cfg(test)]
mod properties;
#[cfg(test)]
mod rooms;
