//! A game in play, and the interpreter that plays it. Nothing here knows a rule, a file, a thread or a clock.

mod bytecode;
mod chance;
mod executable;
mod facts;
mod fault;
mod filming;
mod interpreter;
mod list;
mod machine;
mod measuring;
mod observer;
mod packing;
mod pause;
mod pictures;
mod places;
mod routines;
mod show;
mod state;
mod story;
mod subsets;
mod trace;

pub use bytecode::Bytecode;
pub use chance::{Chance, Stream};
pub use executable::{Executable, Flow};
pub use facts::Digest;
pub use fault::{Fallible, Fault};
pub use interpreter::Progress;
pub use list::List;
pub use machine::{Agent, Bookmark, Machine};
pub use observer::{Audience, Observer};
pub use packing::{packed, parts};
pub use pause::{Pause, PausedCall, Pauses, Question};
pub use show::as_json;
pub use state::{Changing, Shapes, State, TableShape};
pub use trace::{Entry, Trace};
