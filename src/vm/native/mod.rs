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

/// Answers the choices of code that was compiled for [`Answers::Open`](crate::vm::passes::Answers::Open), as it would answer
/// the interpreter's pauses. It may change chance, fuel and agents, but not the state.
pub type Guide<'g> =
    dyn FnMut(&mut crate::vm::runtime::Machine, &crate::vm::runtime::Pause) -> crate::vm::runtime::Fallible<Reply> + 'g;

#[derive(Clone, Copy)]
pub struct Reply {
    pub answer: u64,
    /// From here on the program answers by itself.
    pub is_last: bool,
}

/// How hard the compiler works.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// Somewhat slower code, which is ready in half the time. It is compiled on all threads, so no lock may be held meanwhile.
    Quick,
    Full,
}
