//! The inputs that a package keeps because they break its format.

use std::path::PathBuf;

use super::{Case, CaseError, Judge};
use crate::game::loaded::Settings;
use crate::judge::generate::is_endless;
use crate::lang::diagnostics::Diagnostic;

pub struct Tried {
    pub input: PathBuf,
    pub reception: Reception,
}

/// What `--strict` made of an invalid input.
pub enum Reception {
    Refused(CaseError),
    Accepted,
    /// The file could not be read, or it was accepted and then its game failed.
    Error(CaseError),
}

impl Judge<'_> {
    pub fn try_invalid(&self, case: Case) -> Tried {
        let name = case.input.to_string_lossy();
        let of_error = |error: Diagnostic| match &error.place {
            Some(place) if place.source.name == name => Reception::Refused(error.into()),
            _ => Reception::Error(error.into()),
        };
        let settings = Settings { strict: true, ..self.settings };
        let reception = case.read_input().map_or_else(of_error, |input| {
            let played = self.loaded.run(Some(&input), &settings);
            match (is_endless(&played), played.into_output()) {
                (_, Ok(_)) => Reception::Accepted,
                (true, Err(error)) => Reception::Error(error.into()),
                (false, Err(error)) => of_error(error),
            }
        });
        Tried { input: case.input, reception }
    }
}
