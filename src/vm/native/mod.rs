//! Native code for long runs, from Cranelift. It plays on the same state as the interpreter, and never pauses.

#[cfg(feature = "jit")]
mod arithmetic;
#[cfg(feature = "jit")]
mod asking;
#[cfg(feature = "jit")]
mod call;
#[cfg(feature = "jit")]
mod compile;
#[cfg(feature = "jit")]
mod deferred;
#[cfg(feature = "jit")]
mod link;
#[cfg(feature = "jit")]
mod memory;
#[cfg(feature = "jit")]
mod plan;
#[cfg(feature = "jit")]
mod regions;
#[cfg(feature = "jit")]
mod translate;
#[cfg(not(feature = "jit"))]
mod unavailable;

#[cfg(feature = "jit")]
pub use call::Native;
#[cfg(not(feature = "jit"))]
pub use unavailable::Native;

use crate::vm::runtime::{Machine, Pause, Question, State};

/// Answers the choices of code that was compiled for [`Answers::Open`](crate::vm::passes::Answers::Open), as it would answer
/// the interpreter's pauses. It leads up to some point, and from there on only advises.
pub trait Guide {
    fn leads(&self) -> bool;

    /// While it leads. It may change chance, fuel and agents, but not the state.
    fn answer(&mut self, m: &mut Machine, pause: &Pause) -> u64;

    /// Later on, for the choices that [take advice](crate::vm::flat::Program::takes_advice). This costs far less, and
    /// the question comes without its values.
    fn advise(&mut self, state: &State, question: &Question) -> u64;
}

/// How hard the compiler works.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// Somewhat slower code, which is ready in half the time. It is compiled on all threads, so no lock may be held meanwhile.
    Quick,
    Full,
}
