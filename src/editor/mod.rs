//! The language server.
//!
//! It knows no table, key or built-in by name. Keys come from the schema, their descriptions from the manual, and all
//! that is inside strings from the checker's [`Survey`](crate::lang::typecheck::Survey).

mod analysis;
mod colours;
mod completion;
mod cursor;
mod definition;
mod diagnostics;
mod fixes;
mod hover;
mod manual;
mod outline;
mod positions;
mod review;
mod schema;
mod server;
mod statements;
mod transport;
mod uris;
mod workspace;

pub use server::{Parting, serve};
