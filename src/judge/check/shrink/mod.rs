//! Reduces an input on which a program fails to a small one on which it fails in the same way.
//!
//! Edits are made to the input's outline, and the format writes it out again. So sizes and lists stay in step, and the
//! program only ever sees valid inputs.

mod passes;
mod trial;

use trial::{Failing, Trials};

use super::{Case, Failure, Judge, Program};
use crate::game::formats::outline_of;
use crate::judge::outlines::Format;
use crate::lang::diagnostics::Diagnostic;
use crate::limits;

pub struct Shrunk {
    pub input: String,
    /// The engine's output.
    pub expected: String,
    /// The program's, if it ended well.
    pub found: Option<String>,
    pub failure: Failure,
    /// Of the program.
    pub runs: usize,
    /// Whether the search came to its end, as opposed to a limit.
    pub is_complete: bool,
}

/// Is told of each smaller input that fails.
type OnProgress<'a> = dyn FnMut(&str) + 'a;

impl Judge<'_> {
    pub fn shrink(
        &self,
        program: &Program,
        case: &Case,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Shrunk, Diagnostic> {
        let input = case.read_input()?;
        if input.text.len() > limits::SHRINK_BYTES {
            return Err(Diagnostic::error(format!(
                "it is larger than the limit of {} MiB",
                limits::SHRINK_BYTES >> 20
            )));
        }
        let outline = outline_of(&self.loaded.executable, &input)?;
        let mut trials = Trials::start(self, program, &input.text, outline, on_progress)?;
        let is_complete = passes::shrink(&mut trials, &Format::of(self.loaded.game()))?;
        let (Failing { input, expected, found, failure }, runs) = trials.finish();
        Ok(Shrunk { input, expected, found, failure, runs, is_complete })
    }
}
