//! From TOML files to one merged rule set.

pub mod bundled;
mod comments;
mod decode;
mod fields;
mod inside;
mod load;
mod merge;
pub mod model;
mod names;
mod pattern;
mod questions;
mod removal;
mod schema;
mod sheet;
mod tree;
mod value;

pub use comments::Comments;
pub use inside::is_within;
pub use load::{Location, RuleSet, Setting, Unsaved, has_toml_ending};
pub use merge::is_replaced_whole;
pub use names::{Kind as NameKind, declares_a_name};
pub use schema::schema;
pub use value::{At, Data, Named};
