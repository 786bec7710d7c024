//! What happens in play, and what is shown and tested of it.

mod card_rules;
mod choices;
mod decisions;
mod endings;
mod measures;
mod options;
pub mod order;
mod output;
mod rules;
pub mod scenario;
mod strategies;
mod worths;
