//! The stages that declare names and components, and set a game up.

mod board;
pub mod camps;
mod card_slips;
mod cards;
mod dice;
mod enums;
mod events;
mod grid;
mod kinds;
mod maps;
mod params;
mod pieces;
mod routes;
mod sight;
pub mod state;
