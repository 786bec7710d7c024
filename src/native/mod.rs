//! Native code for long runs, from Cranelift. It plays on the same state as the interpreter, and never pauses.

#[cfg(feature = "jit")]
mod arithmetic;
#[cfg(feature = "jit")]
mod call;
#[cfg(feature = "jit")]
mod compile;
#[cfg(feature = "jit")]
mod memory;
#[cfg(feature = "jit")]
mod translate;
#[cfg(not(feature = "jit"))]
mod unavailable;

#[cfg(feature = "jit")]
pub use call::Native;
#[cfg(not(feature = "jit"))]
pub use unavailable::Native;
