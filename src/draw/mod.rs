//! A board as text and as SVG, the page that replays a game, and those of the table.

mod curve;
mod geometry;
mod replay;
pub mod story;
mod svg;
pub mod table;
#[cfg(test)]
mod tests;
mod text;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
pub use replay::replay_page;
use serde::Serialize;
pub use svg::{Heat, Svg};
pub use text::{board_as_text, state_as_text};

/// Fills in a page, which may use the board's macro and the styles that all pages have.
pub fn render_page(template: &str, page: &impl Serialize) -> Result<String, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.add_template("board.html", include_str!("board.html"))?;
    environment.add_template("base.css", include_str!("base.css"))?;
    // The name's ending turns on the escaping of every value.
    environment.render_named_str("page.html", template, Serde(page))
}
