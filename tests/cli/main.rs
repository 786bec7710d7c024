//! Tests of the `houserules` command, as its users meet it.

mod agents;
mod authoring;
mod bundled;
mod cards;
mod check;
mod choices;
mod comparing;
mod coverage;
mod eggy;
mod engine;
mod extending;
mod forecast;
#[cfg(unix)]
mod formats;
mod generate;
mod harness;
mod inputs;
#[cfg(unix)]
mod keeping;
mod knowledge;
mod language;
mod layouts;
mod learning;
mod limits;
mod listeners;
mod logs;
mod lsp;
#[cfg(unix)]
mod manual;
mod mistakes;
mod models;
mod names;
mod odds;
mod packages;
mod pictures;
mod play;
mod playouts;
mod problems;
mod published;
mod release;
mod resuming;
mod run;
mod schema;
mod search;
mod secrets;
mod seen_by;
mod serve;
#[cfg(unix)]
mod shrinking;
#[cfg(target_os = "linux")]
mod signals;
mod simulate;
mod solve;
mod stored;
mod threads;
mod traps;
mod variants;
#[cfg(target_os = "linux")]
mod writing;
mod zips;
